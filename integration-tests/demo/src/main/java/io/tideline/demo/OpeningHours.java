package io.tideline.demo;

import io.tideline.simulator.core.Hold;
import io.tideline.simulator.workload.ShopWorkload;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Runs the workload for a fixed time, whatever the feed is going through. */
final class OpeningHours implements AutoCloseable {
  private final CompletableFuture<Boolean> closingTime = new CompletableFuture<>();
  private final CompletableFuture<Void> closed;

  OpeningHours(ShopWorkload shop, int transactionsPerSecond, Duration length) {
    Hold orders = shop.runInBackground(transactionsPerSecond);
    closed =
        closingTime
            .completeOnTimeout(true, length.toNanos(), TimeUnit.NANOSECONDS)
            .thenRun(orders::close);
  }

  /** Throws what the workload threw. */
  @Override
  public void close() {
    closingTime.complete(true);
    closed.join();
  }
}
