package io.tideline.simulator.core;

import java.time.Duration;
import java.time.Instant;

/** The timestamp oracle: the wall clock, plus any jumps. */
public final class Oracle {
  public static final int LOGICAL_BITS = 18;

  private long jumpedMillis;
  private long last;

  Oracle(Duration behind) {
    jumpedMillis = -behind.toMillis();
  }

  public static long millis(long ts) {
    return ts >>> LOGICAL_BITS;
  }

  public long next() {
    return next(1);
  }

  /** Allocates a batch and returns the largest of it. */
  public long next(int count) {
    last = Math.max(last, (System.currentTimeMillis() + jumpedMillis) << LOGICAL_BITS) + count;
    return last;
  }

  /** Counts on from a time that the clock has not reached, whatever the clock shows. */
  public void countFrom(Instant time) {
    long first = time.toEpochMilli() << LOGICAL_BITS;
    if (first <= next()) {
      throw new IllegalArgumentException("The clock has passed " + time);
    }
    last = first;
  }

  public void jump(Duration forward) {
    if (forward.isNegative()) {
      throw new IllegalArgumentException("The clock only jumps forward, not by " + forward);
    }
    jumpedMillis += forward.toMillis();
  }
}
