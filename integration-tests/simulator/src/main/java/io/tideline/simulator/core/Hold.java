package io.tideline.simulator.core;

/** A condition that lasts until it is released. Releasing twice is harmless. */
public interface Hold extends AutoCloseable {
  void release();

  @Override
  default void close() {
    release();
  }
}
