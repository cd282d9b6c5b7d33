package io.tideline.job.coordinator;

import io.tideline.source.Failures;
import io.tideline.source.FeedSafePoints;
import io.tideline.source.SourceSettings;
import io.tideline.tikv.Threads;
import io.tideline.tikv.TikvCluster;
import io.tideline.tikv.TikvException;
import java.time.Duration;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps PD's entries in step with the confirmed position and renews them, on its own thread. */
final class SafePointKeeper implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(SafePointKeeper.class);
  private static final long RENEWAL_SECONDS = 15;

  /**
   * @param created whether this feed has ever committed a checkpoint. Until then only the
   *     short-lived entry is kept, so that a feed that never gets going does not hold GC for a day
   * @param started whether the enumerator is done writing the short-lived entry
   */
  record Target(CoordinatorState positions, boolean created, boolean started) {}

  private final TikvCluster cluster;
  private final FeedSafePoints safePoints;
  private final Duration gcTtl;
  private final Consumer<RuntimeException> onFailure;
  private final ScheduledExecutorService thread = Threads.single("safe-point");
  private volatile Target target;
  private volatile long safePoint;
  private long expiresNanos;
  private boolean startReleased;

  SafePointKeeper(SourceSettings settings, Target initial, Consumer<RuntimeException> onFailure) {
    cluster = settings.connect();
    safePoints = new FeedSafePoints(cluster.pd(), settings);
    gcTtl = settings.gcTtl();
    target = initial;
    this.onFailure = onFailure;
  }

  /** Blocks until the position is protected, so that no checkpoint can complete before. */
  @SuppressWarnings("FutureReturnValueIgnored") // renew reports its failures.
  void start() {
    try {
      store();
    } catch (TikvException e) {
      throw Failures.forFlink(e);
    }
    thread.scheduleWithFixedDelay(this::renew, RENEWAL_SECONDS, RENEWAL_SECONDS, TimeUnit.SECONDS);
  }

  void moveTo(Target next) {
    target = next;
    thread.execute(
        () -> {
          // During an outage, only the last of the queued moves need be tried.
          if (next.equals(target)) {
            renew();
          }
        });
  }

  /** Stops renewing, and removes both entries. Blocks. */
  void release() {
    Threads.stop(thread);
    safePoints.releaseAll();
  }

  long safePoint() {
    return safePoint;
  }

  @Override
  public void close() {
    Threads.stop(thread);
    cluster.close();
  }

  private void renew() {
    try {
      store();
    } catch (RuntimeException e) {
      if (thread.isShutdown()) {
        return;
      }
      boolean outage = e instanceof TikvException && !(e instanceof TikvException.Permanent);
      if (outage && System.nanoTime() - expiresNanos < 0) {
        LOG.warn("The GC safe point is not renewed yet. {}", e.getMessage());
      } else {
        onFailure.accept(Failures.forFlink(e));
      }
    }
  }

  private void store() {
    Target wanted = target;
    long before = System.nanoTime();
    if (!wanted.created) {
      safePoint = safePoints.protectStart(wanted.positions.restorable());
      expiresNanos = before + FeedSafePoints.START_TTL.toNanos();
      return;
    }
    safePoint = safePoints.follow(wanted.positions.confirmed(), wanted.positions.restorable());
    expiresNanos = before + gcTtl.toNanos();
    if (wanted.started && !startReleased) {
      safePoints.releaseStart();
      startReleased = true;
    }
  }
}
