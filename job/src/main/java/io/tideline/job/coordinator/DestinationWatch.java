package io.tideline.job.coordinator;

import io.tideline.core.destination.DestinationControl;
import io.tideline.tikv.Threads;
import java.time.Duration;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Asks the destination while a confirmation is overdue, since a writer that waits for it may say
 * nothing for a minute. A feed that confirms on time asks nothing.
 */
final class DestinationWatch implements ProgressListener {
  private static final Duration PATIENCE = Duration.ofSeconds(3);
  private static final Duration GRACE = Duration.ofSeconds(1);
  private static final long LOOK_MILLIS = 500;

  private final DestinationControl control;
  private final FeedHealth health;
  private final Duration dueAfter;
  private final ScheduledExecutorService thread = Threads.single("destination-watch");
  private volatile long reportedAt = System.nanoTime();
  private long askedAt = reportedAt;

  @SuppressWarnings("FutureReturnValueIgnored") // It only reports.
  DestinationWatch(DestinationControl control, Duration checkpointInterval, FeedHealth health) {
    this.health = health;
    this.control = control;
    dueAfter = checkpointInterval.plus(GRACE);
    thread.scheduleWithFixedDelay(this::look, LOOK_MILLIS, LOOK_MILLIS, TimeUnit.MILLISECONDS);
  }

  @Override
  public synchronized void onReport() {
    reportedAt = System.nanoTime();
    health.onDestination(null);
  }

  @Override
  public void onClose(long confirmedTs, boolean cutShort) {
    Threads.stop(thread);
  }

  private void look() {
    long last = reportedAt;
    long now = System.nanoTime();
    if (Math.min(now - last, now - askedAt) < dueAfter.toNanos()) {
      return;
    }
    askedAt = now;
    try {
      report(control.problem(PATIENCE), last);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private synchronized void report(@Nullable String problem, long reportBefore) {
    if (reportedAt == reportBefore) {
      health.onDestination(problem);
    }
  }
}
