package io.tideline.kafka.delivery;

/** Kafka cannot take a feed as it is set up. The message names the cause and the next step. */
public final class KafkaSetupException extends Exception {
  private static final long serialVersionUID = 1L;

  KafkaSetupException(String message) {
    super(message);
  }
}
