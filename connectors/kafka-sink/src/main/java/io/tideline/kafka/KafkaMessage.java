package io.tideline.kafka;

/** An encoded message and where it goes. */
public record KafkaMessage(String topic, int partition, byte[] value) {}
