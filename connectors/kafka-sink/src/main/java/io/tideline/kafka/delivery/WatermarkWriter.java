package io.tideline.kafka.delivery;

import io.tideline.kafka.config.SinkUri;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.PartitionInfo;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** Writes watermarks outside any transaction: they only speak of what is already committed. */
public final class WatermarkWriter implements AutoCloseable {
  private final SinkUri uri;
  private final Producer<byte[], byte[]> producer;

  public WatermarkWriter(KafkaTarget target) {
    uri = target.uri();
    producer =
        new KafkaProducer<>(
            target.producerProperties(), new ByteArraySerializer(), new ByteArraySerializer());
  }

  /** Blocks until every partition has the message. */
  public void write(byte[] message) throws ExecutionException, InterruptedException {
    List<Future<RecordMetadata>> writes = new ArrayList<>();
    for (PartitionInfo partition : producer.partitionsFor(uri.topic())) {
      writes.add(
          producer.send(new ProducerRecord<>(uri.topic(), partition.partition(), null, message)));
    }
    if (uri.sendDdl() && !uri.ddlTopic().equals(uri.topic())) {
      writes.add(producer.send(new ProducerRecord<>(uri.ddlTopic(), 0, null, message)));
    }
    for (Future<RecordMetadata> write : writes) {
      write.get();
    }
  }

  @Override
  public void close() {
    producer.close(Duration.ZERO);
  }
}
