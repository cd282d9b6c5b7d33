package io.tideline.source.reader;

import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** Holds the scans of each store to an average rate. Idle time earns no burst. Thread-safe. */
final class StorePace {
  private double nanosPerByte;
  private final Map<Long, Long> paidUntil = new HashMap<>();

  StorePace(double bytesPerSecond) {
    nanosPerByte = 1e9 / bytesPerSecond;
  }

  synchronized void setRate(double bytesPerSecond) {
    nanosPerByte = 1e9 / bytesPerSecond;
  }

  /** Waits after a read, for as long as it takes to bring the store's average down to the rate. */
  void pay(long storeId, long bytes, long beganNanos) throws InterruptedException {
    TimeUnit.NANOSECONDS.sleep(dueNanos(storeId, bytes, beganNanos) - System.nanoTime());
  }

  synchronized long dueNanos(long storeId, long bytes, long beganNanos) {
    long free = paidUntil.getOrDefault(storeId, beganNanos);
    long due = (free - beganNanos > 0 ? free : beganNanos) + (long) (bytes * nanosPerByte);
    paidUntil.put(storeId, due);
    return due;
  }
}
