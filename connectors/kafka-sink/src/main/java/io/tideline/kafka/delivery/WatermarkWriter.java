package io.tideline.kafka.delivery;

import io.tideline.formats.Protocols;
import io.tideline.formats.protocol.Payload;
import io.tideline.formats.protocol.Protocol;
import io.tideline.kafka.config.SinkSettings;
import io.tideline.kafka.route.TopicRoute;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;

/** Writes watermarks outside any transaction: they only speak of what is already committed. */
public final class WatermarkWriter implements AutoCloseable {
  private final SinkSettings settings;
  private final Protocol protocol;
  private final KafkaTopics topics;
  private @Nullable Producer<byte[], byte[]> producer;
  private boolean closed;

  public WatermarkWriter(SinkSettings settings) {
    this.settings = settings;
    protocol = Protocols.of(settings.format(), ZoneOffset.UTC, settings.client().dialTimeout());
    topics = new KafkaTopics(settings);
  }

  /** Whether the feed's protocol has watermarks. */
  public boolean isWanted() {
    return protocol.watermark(0) != null;
  }

  /**
   * Blocks until every partition has the watermark: of the URI's topics, and of the tables'.
   *
   * @param withheld the topics of tables that are being loaded. Those tables' DDL is behind too
   */
  public void write(long ts, Set<TopicRoute> tables, Set<TopicRoute> withheld)
      throws InterruptedException {
    // Before the producer asks for them, or the broker would create them with its own defaults.
    Set<String> names = new TreeSet<>();
    topics.forgetAllBut(
        Stream.concat(tables.stream(), withheld.stream()).collect(Collectors.toSet()));
    Stream.concat(settings.topics().fixed().stream().map(TopicRoute::to), tables.stream())
        .forEach(route -> names.add(topics.get(route).name()));
    withheld.forEach(route -> names.remove(topics.get(route).name()));
    if (!withheld.isEmpty()) {
      names.removeIf(name -> name.equals(settings.topics().ddlTopic()));
    }
    boolean written = false;
    try {
      write(Objects.requireNonNull(protocol.watermark(ts)), names, connected());
      written = true;
    } catch (ExecutionException | KafkaException e) {
      throw KafkaErrors.explain(e, settings.client()).forFlink();
    } finally {
      if (!written) {
        // The next producer looks its secrets up again.
        disconnect();
      }
    }
  }

  /** Any thread may call this. */
  @Override
  public synchronized void close() {
    closed = true;
    disconnect();
  }

  private void write(Payload watermark, Set<String> names, Producer<byte[], byte[]> through)
      throws ExecutionException, InterruptedException {
    List<Future<RecordMetadata>> writes = new ArrayList<>();
    for (String topic : names) {
      int partitions =
          settings.topics().usesOnePartition(topic) ? 1 : through.partitionsFor(topic).size();
      for (int partition = 0; partition < partitions; partition++) {
        writes.add(
            through.send(
                new ProducerRecord<>(topic, partition, watermark.key(), watermark.value())));
      }
    }
    for (Future<RecordMetadata> write : writes) {
      write.get();
    }
  }

  private synchronized Producer<byte[], byte[]> connected() throws InterruptedException {
    if (closed) {
      throw new InterruptedException();
    }
    if (producer == null) {
      producer =
          new KafkaProducer<>(
              Clients.producer(settings.client(), BatchSize.USUAL_BYTES),
              new ByteArraySerializer(),
              new ByteArraySerializer());
    }
    return producer;
  }

  private synchronized void disconnect() {
    if (producer != null) {
      producer.close(Duration.ZERO);
      producer = null;
    }
  }
}
