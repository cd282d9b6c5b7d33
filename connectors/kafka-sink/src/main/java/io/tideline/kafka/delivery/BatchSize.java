package io.tideline.kafka.delivery;

import io.tideline.kafka.config.SinkSettings;
import io.tideline.kafka.format.Topic;
import java.util.Collection;
import org.apache.kafka.clients.producer.ProducerConfig;

/**
 * The producer's {@code batch.size}. Each batch costs a request and several thread switches, but
 * each partition in use also holds a whole batch of the producer's buffer.
 */
final class BatchSize {
  static final int USUAL_BYTES = 128 << 10;

  /** G1 treats an array of half a megabyte as huge. */
  private static final int MOST_BYTES = 500_000;

  /** One that fills, and some in flight. */
  private static final int BATCHES_PER_PARTITION = 4;

  private BatchSize() {}

  /**
   * @param known the topics that have been looked up
   */
  static int of(SinkSettings settings, Collection<Topic> known) {
    // Dispatchers can add topics at any time, and a compressed batch can exceed its estimate.
    if (known.isEmpty()
        || settings.routes().namesTopics()
        || !settings.client().compression().equals("none")
        || settings.client().properties().containsKey(ProducerConfig.BUFFER_MEMORY_CONFIG)) {
      return USUAL_BYTES;
    }
    long partitions = known.stream().mapToLong(Topic::partitions).sum();
    long bytes = Math.min(MOST_BYTES, Clients.BUFFER_BYTES / BATCHES_PER_PARTITION / partitions);
    int accepted =
        known.stream()
            .mapToInt(Topic::maxBatchBytes)
            .reduce(settings.client().maxMessageBytes(), Math::min);
    return (int) Math.max(USUAL_BYTES, Math.min(bytes, accepted));
  }
}
