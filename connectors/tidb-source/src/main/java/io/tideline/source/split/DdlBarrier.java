package io.tideline.source.split;

import java.io.Serializable;

/**
 * A point in one name's output that another name's schema change waits for. Names reach the
 * destination through different writers, and only a completed checkpoint orders those. So the
 * change is emitted once a completed checkpoint holds this point.
 *
 * @param passed false for the point after the rows up to {@code ts}; true for the point after the
 *     schema change at {@code ts}
 */
public record DdlBarrier(String name, long ts, boolean passed) implements Serializable {
  public boolean covers(DdlBarrier other) {
    return ts > other.ts || (ts == other.ts && (passed || !other.passed));
  }
}
