package io.tideline.tikv;

import java.time.Duration;

/** Paces the retries of one blocking call, and ends them at a deadline. */
public final class Backoff {
  private static final long FIRST_MILLIS = 10;
  private static final long LONGEST_MILLIS = 2_000;

  private final long deadlineNanos;
  private int failures;

  public Backoff(Duration patience) {
    deadlineNanos = System.nanoTime() + patience.toNanos();
  }

  public static long delayMillis(int failures) {
    return Math.min(LONGEST_MILLIS, FIRST_MILLIS << Math.min(failures, 16));
  }

  /** Waits before the next try, or returns false if it would start after the deadline. */
  public boolean pause() {
    long delay = delayMillis(failures++);
    if (Duration.ofNanos(deadlineNanos - System.nanoTime()).toMillis() < delay) {
      return false;
    }
    try {
      Thread.sleep(delay);
      return true;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new TikvException("Interrupted while waiting to retry.", e);
    }
  }
}
