package io.tideline.source.reader;

import io.tideline.source.settings.ScanRate;
import io.tideline.tikv.kv.SnapshotScanner;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/**
 * Holds the scans of each store to an average rate. That doubles with each half second's worth that
 * the store serves, and halves when it says that it is busy. Idle time earns no burst. Thread-safe.
 */
final class StorePace {
  private static final class Store {
    long paidUntil;
    double timesBase = 1;
    long bytesSinceStep;

    /** From then on its rate rises only by tenths. */
    boolean wasBusy;
  }

  private final Map<Long, Store> stores = new HashMap<>();
  private ScanRate rate;

  StorePace(ScanRate rate) {
    this.rate = rate;
  }

  synchronized void setRate(ScanRate next) {
    rate = next;
  }

  /**
   * Whether some store is read faster than the base rate, so that scans should ask if it is busy.
   */
  synchronized boolean isAboveBase() {
    return stores.values().stream().anyMatch(store -> bytesPerSecond(store) > rate.base());
  }

  /** Waits after a read, for as long as it takes to bring the store's average down to the rate. */
  void pay(SnapshotScanner.Page page, long beganNanos) throws InterruptedException {
    TimeUnit.NANOSECONDS.sleep(
        dueNanos(page.storeId(), page.bytes(), page.busy(), beganNanos) - System.nanoTime());
  }

  synchronized long dueNanos(long storeId, long bytes, boolean busy, long beganNanos) {
    Store store = stores.get(storeId);
    if (store == null) {
      store = new Store();
      stores.put(storeId, store);
    } else if (store.paidUntil - beganNanos > 0) {
      beganNanos = store.paidUntil;
    }
    store.paidUntil = beganNanos + (long) (bytes * 1e9 / bytesPerSecond(store));
    store.bytesSinceStep += bytes;
    if (busy || store.bytesSinceStep >= bytesPerSecond(store) / 2) {
      double step = busy ? 0.5 : store.wasBusy ? 1.1 : 2;
      store.timesBase = Math.max(1, Math.min(rate.cap() / rate.base(), store.timesBase * step));
      store.bytesSinceStep = 0;
      store.wasBusy |= busy;
    }
    return store.paidUntil;
  }

  private double bytesPerSecond(Store store) {
    return Math.min(rate.cap(), rate.base() * store.timesBase);
  }
}
