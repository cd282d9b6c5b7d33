package io.tideline.source.gc;

import io.tideline.core.Failures;
import io.tideline.source.settings.SourceSettings;
import io.tideline.tikv.Threads;
import io.tideline.tikv.TikvException;
import io.tideline.tikv.cluster.TikvCluster;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps PD's entries in step with the confirmed position and renews them, on its own thread. It
 * writes nothing before its first target, which must follow the enumerator's admission of the job.
 */
public final class SafePointKeeper implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(SafePointKeeper.class);
  private static final long RENEWAL_SECONDS = 15;

  /**
   * @param confirmed the sink has committed every change up to here
   * @param restorable no restore of the latest checkpoint starts below here
   * @param checkpointed whether the feed has a checkpoint. Until then only the short-lived entry is
   *     kept, so that a feed that never gets going does not hold GC for a day
   * @param movedAt the last progress, from which {@code gc-ttl} counts
   */
  public record Target(long confirmed, long restorable, boolean checkpointed, Instant movedAt) {}

  /** What PD last accepted. */
  public record Held(long safePoint, Instant until) {}

  private final SourceSettings settings;
  private final TikvCluster cluster;
  private final SafePointLease lease;
  private final Consumer<String> onProblem;
  private final Consumer<? super RuntimeException> onFailure;
  private final ScheduledExecutorService thread = Threads.single("safe-point");
  private volatile @Nullable Target target;
  private volatile @Nullable Held held;

  @SuppressWarnings("FutureReturnValueIgnored") // renew reports its failures.
  public SafePointKeeper(
      SourceSettings settings,
      Consumer<String> onProblem,
      Consumer<? super RuntimeException> onFailure) {
    this.settings = settings;
    this.onProblem = onProblem;
    this.onFailure = onFailure;
    cluster = settings.connect();
    lease = SafePointLease.of(settings, cluster.pd());
    thread.scheduleWithFixedDelay(this::renew, RENEWAL_SECONDS, RENEWAL_SECONDS, TimeUnit.SECONDS);
  }

  public void moveTo(Target next) {
    if (next.equals(target)) {
      return;
    }
    target = next;
    thread.execute(
        () -> {
          // During an outage, only the last of the queued moves need be tried.
          if (next.equals(target)) {
            renew();
          }
        });
  }

  /** For an entry that has just been written: renews it so often, beginning after one period. */
  @SuppressWarnings("FutureReturnValueIgnored") // renew reports its failures.
  public void renewEvery(Duration period, Target written) {
    target = written;
    thread.scheduleWithFixedDelay(
        this::renew, period.toMillis(), period.toMillis(), TimeUnit.MILLISECONDS);
  }

  /** Stops renewing, and writes the entry once more. Blocks, and throws if that fails. */
  public void renewLast() {
    Threads.stop(thread);
    held = store(Objects.requireNonNull(target));
  }

  /** Stops renewing, and removes the feed's entries. Blocks. */
  public void release() {
    Threads.stop(thread);
    lease.finish();
  }

  /** Null until the first entry is written. */
  public @Nullable Held held() {
    return held;
  }

  @Override
  public void close() {
    Threads.stop(thread);
    cluster.close();
  }

  private void renew() {
    Target wanted = target;
    if (wanted == null) {
      return;
    }
    try {
      held = store(wanted);
    } catch (RuntimeException e) {
      if (thread.isShutdown()) {
        return;
      }
      Held last = held;
      boolean outage = e instanceof TikvException && !(e instanceof TikvException.Permanent);
      if (outage && last != null && Instant.now().isBefore(last.until)) {
        String problem = "The GC safe point is not renewed yet. " + e.getMessage();
        LOG.warn(problem);
        onProblem.accept(problem);
      } else {
        onFailure.accept(Failures.forFlink(e));
      }
    }
  }

  private Held store(Target wanted) {
    Instant now = Instant.now();
    Instant until = wanted.movedAt.plus(settings.limits().gcTtl());
    if (!now.isBefore(until)) {
      // Reading on without protection could miss rows and show no error.
      throw Failures.permanent(
          "Feed %s has made no progress since %s, which is longer than gc-ttl, and no longer holds GC back. Mend what stalls it, and resume it before GC passes its checkpoint."
              .formatted(settings.feedId(), wanted.movedAt));
    }
    if (wanted.checkpointed) {
      return new Held(
          lease.advance(
              wanted.confirmed, wanted.restorable, settings.limits(), Duration.between(now, until)),
          until);
    }
    return new Held(
        lease.protectStart(wanted.restorable, settings.limits()),
        now.plus(SafePointLease.START_TTL));
  }
}
