package io.tideline.source.split;

import java.io.Serializable;

/**
 * A point in one name's output. Names go through different Kafka producers, so one is sure to
 * follow another only once a completed checkpoint holds the other's barrier.
 *
 * @param passed false for the rows up to {@code ts}; true for the change at {@code ts} too
 */
public record DdlBarrier(String name, long ts, boolean passed) implements Serializable {
  public boolean covers(DdlBarrier other) {
    return ts > other.ts || (ts == other.ts && (passed || !other.passed));
  }
}
