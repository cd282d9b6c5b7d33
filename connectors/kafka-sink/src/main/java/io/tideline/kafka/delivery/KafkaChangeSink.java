package io.tideline.kafka.delivery;

import io.tideline.core.destination.Feed;
import io.tideline.kafka.format.Encoder;
import io.tideline.kafka.format.KafkaMessage;
import java.io.IOException;
import java.io.Serializable;
import java.util.Collection;
import java.util.List;
import java.util.Properties;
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
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/**
 * Flink's Kafka sink, with a committer that never drops a transaction and reports its commits.
 *
 * <p>At least once, the writer waits for Kafka's acknowledgements at each barrier and has nothing
 * to commit, so the committer's report of that checkpoint still means that Kafka has it all.
 */
public final class KafkaChangeSink<T>
    implements Sink<T>,
        SupportsWriterState<T, KafkaWriterState>,
        SupportsCommitter<KafkaCommittable>,
        SupportsPostCommitTopology<KafkaCommittable> {
  /** Makes each writer's encoder, on the TaskManager. */
  public interface Encoders<T> extends Serializable {
    Encoder<T> forWriter(WriterInitContext context);
  }

  private static final long serialVersionUID = 1L;

  private final KafkaTarget target;
  private final Feed feed;
  private final Encoders<T> encoders;
  private final transient Consumer<DataStream<CommittableMessage<KafkaCommittable>>> afterCommit;

  /**
   * @param afterCommit adds the operators that follow the committers, while the graph is built
   */
  public KafkaChangeSink(
      KafkaTarget target,
      Feed feed,
      Encoders<T> encoders,
      Consumer<DataStream<CommittableMessage<KafkaCommittable>>> afterCommit) {
    this.target = target;
    this.feed = feed;
    this.encoders = encoders;
    this.afterCommit = afterCommit;
  }

  @Override
  public SinkWriter<T> createWriter(WriterInitContext context) throws IOException {
    return restoreWriter(context, List.of());
  }

  @Override
  public StatefulSinkWriter<T, KafkaWriterState> restoreWriter(
      WriterInitContext context, Collection<KafkaWriterState> state) throws IOException {
    DeliveryGuarantee guarantee =
        target.settings().client().exactlyOnce()
            ? DeliveryGuarantee.EXACTLY_ONCE
            : DeliveryGuarantee.AT_LEAST_ONCE;
    return new FailFastWriter<>(
        target.settings().client(),
        feed.listener(),
        encoders.forWriter(context),
        context,
        judged -> connected(guarantee).restoreWriter(judged, state));
  }

  @Override
  public SimpleVersionedSerializer<KafkaWriterState> getWriterStateSerializer() {
    return unconnected().getWriterStateSerializer();
  }

  /** Always one for transactions: a feed that is switched to at least once may restore some. */
  @Override
  public Committer<KafkaCommittable> createCommitter(CommitterInitContext context) {
    PendingGauge.keepFirst(context.metricGroup());
    return new StrictCommitter(
        connected(DeliveryGuarantee.EXACTLY_ONCE).createCommitter(context), target, feed);
  }

  @Override
  public SimpleVersionedSerializer<KafkaCommittable> getCommittableSerializer() {
    return unconnected().getCommittableSerializer();
  }

  @Override
  public void addPostCommitTopology(DataStream<CommittableMessage<KafkaCommittable>> committed) {
    unconnected().addPostCommitTopology(committed);
    afterCommit.accept(committed);
  }

  /** Holds the secrets, so it is made on the TaskManager and never kept in the job's graph. */
  private KafkaSink<KafkaMessage> connected(DeliveryGuarantee guarantee) {
    return delegate(guarantee, Clients.producer(target.settings().client(), target.batchBytes()));
  }

  private KafkaSink<KafkaMessage> unconnected() {
    Properties properties = new Properties();
    properties.put(ProducerConfig.BOOTSTRAP_SERVERS_CONFIG, target.settings().client().brokers());
    return delegate(DeliveryGuarantee.EXACTLY_ONCE, properties);
  }

  private KafkaSink<KafkaMessage> delegate(DeliveryGuarantee guarantee, Properties producer) {
    return KafkaSink.<KafkaMessage>builder()
        .setKafkaProducerConfig(producer)
        .setDeliveryGuarantee(guarantee)
        .setTransactionalIdPrefix(target.transactionalIdPrefix())
        // With pooled ids the broker could no longer tell what became of a transaction.
        .setTransactionNamingStrategy(TransactionNamingStrategy.INCREMENTING)
        .setRecordSerializer(new Records())
        .build();
  }

  private static final class Records implements KafkaRecordSerializationSchema<KafkaMessage> {
    private static final long serialVersionUID = 1L;

    @Override
    public ProducerRecord<byte[], byte[]> serialize(
        KafkaMessage message, KafkaSinkContext context, @Nullable Long timestamp) {
      return new ProducerRecord<>(
          message.topic(), message.partition(), message.key(), message.value(), message.headers());
    }
  }
}
