package io.tideline.kafka.format;

import java.util.function.Consumer;

/** Turns what a writer takes into messages. Belongs to one thread. */
public interface Encoder<T> {
  void encode(T input, Consumer<KafkaMessage> out);

  /** Sends what must not wait for more input. Precedes each of Flink's checkpoints. */
  default void flush(boolean endOfInput, Consumer<KafkaMessage> out) {}
}
