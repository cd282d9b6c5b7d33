package io.tideline.harness.validate;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.PartitionInfo;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.serialization.StringDeserializer;

/**
 * A {@code read_committed} consumer of a whole canal-json topic, which need not exist yet and is
 * never created by reading it. Thread-safe.
 */
public final class TopicReader implements AutoCloseable {
  private static final Duration FETCH_WAIT = Duration.ofMillis(100);
  private static final Duration POLL_LIMIT = Duration.ofSeconds(1);
  private static final Duration STALL_LIMIT = Duration.ofMinutes(2);

  private final String topic;
  private final KafkaConsumer<String, String> consumer;
  private final Queue<ConsumerRecord<String, String>> unparsed = new ArrayDeque<>();
  private final List<Message> messages = new ArrayList<>();
  private final Map<Integer, Long> watermarks = new HashMap<>();

  public TopicReader(String bootstrapServers, String topic) {
    this.topic = topic;
    Map<String, Object> settings =
        Map.of(
            "bootstrap.servers",
            bootstrapServers,
            "isolation.level",
            "read_committed",
            "auto.offset.reset",
            "earliest",
            "allow.auto.create.topics",
            false,
            "enable.metrics.push",
            false,
            "fetch.max.wait.ms",
            (int) FETCH_WAIT.toMillis(),
            "max.poll.records",
            10_000);
    consumer = new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer());
  }

  /** Reads what is available, for about a second at most, and returns the new messages. */
  public synchronized List<Message> poll() {
    try {
      assign(consumer.partitionsFor(topic, POLL_LIMIT));
    } catch (TimeoutException brokerIsAway) {
      return List.of();
    }
    int known = messages.size();
    Instant deadline = Instant.now().plus(POLL_LIMIT);
    boolean more = !consumer.assignment().isEmpty() && fetch(FETCH_WAIT);
    while (more && Instant.now().isBefore(deadline)) {
      more = fetch(Duration.ZERO);
    }
    return List.copyOf(messages.subList(known, messages.size()));
  }

  /** Reads up to the current last stable offsets, and returns all messages so far. */
  public synchronized List<Message> readToEnd() {
    // Unlike partitionsFor, this never answers from a cache that lacks added partitions.
    assign(consumer.listTopics().getOrDefault(topic, List.of()));
    parseFetched();
    Map<TopicPartition, Long> ends = consumer.endOffsets(consumer.assignment());
    Instant deadline = Instant.now().plus(STALL_LIMIT);
    while (ends.entrySet().stream().anyMatch(e -> consumer.position(e.getKey()) < e.getValue())) {
      if (fetch(FETCH_WAIT)) {
        deadline = Instant.now().plus(STALL_LIMIT);
      } else if (Instant.now().isAfter(deadline)) {
        throw new IllegalStateException("Reading stalled before the offsets " + ends);
      }
    }
    return messages();
  }

  /** All messages so far, those of each partition in offset order. */
  public synchronized List<Message> messages() {
    return List.copyOf(messages);
  }

  /** The highest watermark that every partition has reached, or 0 while one has none. */
  public synchronized long watermark() {
    return consumer.assignment().stream()
        .mapToLong(partition -> watermarks.getOrDefault(partition.partition(), 0L))
        .min()
        .orElse(0);
  }

  @Override
  public synchronized void close() {
    consumer.close();
  }

  private void assign(List<PartitionInfo> partitions) {
    if (partitions.size() > consumer.assignment().size()) {
      consumer.assign(
          partitions.stream().map(info -> new TopicPartition(topic, info.partition())).toList());
    }
  }

  private boolean fetch(Duration wait) {
    ConsumerRecords<String, String> records = consumer.poll(wait);
    records.forEach(unparsed::add);
    parseFetched();
    return !records.isEmpty();
  }

  /** A malformed record stays first in line, so it fails every later read too. */
  private void parseFetched() {
    while (!unparsed.isEmpty()) {
      ConsumerRecord<String, String> next = unparsed.element();
      String raw = Objects.requireNonNullElse(next.value(), "");
      Message message = CanalJson.parse(next.partition(), next.offset(), raw);
      unparsed.remove();
      messages.add(message);
      if (message.kind() == Message.Kind.WATERMARK) {
        watermarks.merge(message.partition(), message.commitTs(), Math::max);
      }
    }
  }
}
