package io.tideline.tikv;

import java.time.Duration;
import java.time.Instant;

/** PD's timestamps: milliseconds since the epoch, above an 18-bit counter. */
public final class Tso {
  private static final int LOGICAL_BITS = 18;

  private Tso() {}

  public static long of(long physicalMillis, long logical) {
    return (physicalMillis << LOGICAL_BITS) + logical;
  }

  public static long millis(long ts) {
    return ts >>> LOGICAL_BITS;
  }

  /** Never below zero. */
  public static long minus(long ts, Duration duration) {
    return duration.toMillis() > millis(ts) ? 0 : ts - of(duration.toMillis(), 0);
  }

  /** The number and its date, for messages. */
  public static String describe(long ts) {
    return ts + " (" + Instant.ofEpochMilli(millis(ts)) + ")";
  }
}
