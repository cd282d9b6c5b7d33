package io.tideline.kafka.delivery;

import io.tideline.kafka.KafkaMessage;
import java.io.IOException;
import java.util.Collection;
import java.util.function.Consumer;
import org.apache.flink.api.connector.sink2.Committer;
import org.apache.flink.api.connector.sink2.CommitterInitContext;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.api.connector.sink2.StatefulSinkWriter;
import org.apache.flink.api.connector.sink2.SupportsCommitter;
import org.apache.flink.api.connector.sink2.SupportsWriterState;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.connector.base.DeliveryGuarantee;
import org.apache.flink.connector.kafka.sink.KafkaCommittable;
import org.apache.flink.connector.kafka.sink.KafkaRecordSerializationSchema;
import org.apache.flink.connector.kafka.sink.KafkaSink;
import org.apache.flink.connector.kafka.sink.KafkaWriterState;
import org.apache.flink.connector.kafka.sink.TransactionNamingStrategy;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.streaming.api.connector.sink2.CommittableMessage;
import org.apache.flink.streaming.api.connector.sink2.SupportsPostCommitTopology;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/** Flink's Kafka sink, with a committer that never drops a transaction and reports its commits. */
public final class ExactlyOnceSink
    implements Sink<KafkaMessage>,
        SupportsWriterState<KafkaMessage, KafkaWriterState>,
        SupportsCommitter<KafkaCommittable>,
        SupportsPostCommitTopology<KafkaCommittable> {
  private static final long serialVersionUID = 1L;

  private final KafkaTarget target;
  private final KafkaSink<KafkaMessage> delegate;
  private final transient Consumer<DataStream<CommittableMessage<KafkaCommittable>>> afterCommit;

  /**
   * @param afterCommit adds the operators that follow the committers, while the graph is built
   */
  public ExactlyOnceSink(
      KafkaTarget target, Consumer<DataStream<CommittableMessage<KafkaCommittable>>> afterCommit) {
    this.target = target;
    this.afterCommit = afterCommit;
    delegate =
        KafkaSink.<KafkaMessage>builder()
            .setKafkaProducerConfig(target.producerProperties())
            .setDeliveryGuarantee(DeliveryGuarantee.EXACTLY_ONCE)
            .setTransactionalIdPrefix(target.transactionalIdPrefix())
            // With pooled ids the broker could no longer tell what became of a transaction.
            .setTransactionNamingStrategy(TransactionNamingStrategy.INCREMENTING)
            .setRecordSerializer(new Records())
            .build();
  }

  @Override
  public SinkWriter<KafkaMessage> createWriter(WriterInitContext context) throws IOException {
    return delegate.createWriter(context);
  }

  @Override
  public StatefulSinkWriter<KafkaMessage, KafkaWriterState> restoreWriter(
      WriterInitContext context, Collection<KafkaWriterState> state) {
    return delegate.restoreWriter(context, state);
  }

  @Override
  public SimpleVersionedSerializer<KafkaWriterState> getWriterStateSerializer() {
    return delegate.getWriterStateSerializer();
  }

  @Override
  public Committer<KafkaCommittable> createCommitter(CommitterInitContext context) {
    return new StrictCommitter(delegate.createCommitter(context), target);
  }

  @Override
  public SimpleVersionedSerializer<KafkaCommittable> getCommittableSerializer() {
    return delegate.getCommittableSerializer();
  }

  @Override
  public void addPostCommitTopology(DataStream<CommittableMessage<KafkaCommittable>> committed) {
    delegate.addPostCommitTopology(committed);
    afterCommit.accept(committed);
  }

  private static final class Records implements KafkaRecordSerializationSchema<KafkaMessage> {
    private static final long serialVersionUID = 1L;

    @Override
    public ProducerRecord<byte[], byte[]> serialize(
        KafkaMessage message, KafkaSinkContext context, @Nullable Long timestamp) {
      return new ProducerRecord<>(message.topic(), message.partition(), null, message.value());
    }
  }
}
