package io.tideline.kafka.format;

import org.jspecify.annotations.Nullable;

/**
 * An encoded message and where it goes.
 *
 * @param value null for a tombstone
 */
public record KafkaMessage(
    String topic, int partition, byte @Nullable [] key, byte @Nullable [] value) {}
