package io.tideline.job.coordinator;

import io.tideline.source.event.LoadProgress;
import io.tideline.source.event.Progress;
import io.tideline.source.lifecycle.FeedState;
import io.tideline.source.lifecycle.Lifecycle;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.MetricGroup;
import org.jspecify.annotations.Nullable;

/** Whether a running feed is normal or in warning, and why, as metrics. Thread-safe. */
final class FeedHealth implements ProgressListener {
  enum Trouble {
    PD,
    DESTINATION,
    STALL,
    RESTART
  }

  private final Lifecycle lifecycle;
  private final Duration stallLimit;
  private final Map<Trouble, Counter> errors = new EnumMap<>(Trouble.class);
  private Progress.Report report = new Progress.Report(Instant.EPOCH, 0, null, LoadProgress.NONE);
  private String problem = "";
  private boolean stalled;
  private @Nullable String destinationProblem;

  FeedHealth(
      String destination,
      long checkpoint,
      boolean retried,
      Duration stallLimit,
      InstantSource clock,
      MetricGroup metrics) {
    this.stallLimit = stallLimit;
    lifecycle =
        new Lifecycle(
            retried ? FeedState.PENDING : FeedState.NORMAL, checkpoint, clock.instant(), clock);
    for (Trouble kind : Trouble.values()) {
      String label = kind == Trouble.DESTINATION ? destination : kind.name();
      errors.put(kind, metrics.addGroup("kind", label.toLowerCase(Locale.ROOT)).counter("errors"));
    }
    if (retried) {
      lifecycle.onRetry();
      onProblem(Trouble.RESTART, "The job has restarted after an error.");
    }
    metrics.gauge("state", () -> state() == FeedState.NORMAL ? 0 : 1);
    metrics.gauge("problem", this::problem);
    metrics.gauge("resnapshots", this::resnapshots);
  }

  synchronized void onProblem(Trouble kind, String text) {
    Objects.requireNonNull(errors.get(kind)).inc();
    problem = text;
    lifecycle.onProblem();
  }

  /** Lasts until it is withdrawn with null, also while a snapshot holds the checkpoint. */
  synchronized void onDestination(@Nullable String text) {
    if (text != null && destinationProblem == null) {
      Objects.requireNonNull(errors.get(Trouble.DESTINATION)).inc();
    }
    destinationProblem = text;
  }

  @Override
  public void onSeen(Progress progress) {
    onReport(progress.report());
  }

  @Override
  public void onConfirmed(Confirmations.Confirmed confirmed) {
    onConfirmed(confirmed.ts());
  }

  synchronized void onReport(Progress.Report next) {
    if (next.movedAt().isAfter(report.movedAt())) {
      // The first report after a restart tells of a move from before the error.
      if (report.movedAt().equals(Instant.EPOCH)) {
        lifecycle.onMoved();
      } else {
        lifecycle.onMovedOn();
      }
    }
    report = next;
  }

  synchronized void onConfirmed(long ts) {
    lifecycle.onCheckpoint(ts);
  }

  /** Nothing calls a stalled operator, so a stall is noticed when someone looks. */
  synchronized FeedState state() {
    boolean was = stalled;
    stalled = lifecycle.standstill().compareTo(stallLimit) > 0;
    if (stalled && !was) {
      onProblem(Trouble.STALL, "The feed has made no progress since " + lifecycle.movedAt() + ".");
    }
    return destinationProblem != null ? FeedState.WARNING : lifecycle.state();
  }

  synchronized String problem() {
    if (state() == FeedState.NORMAL) {
      return "";
    }
    if (destinationProblem != null) {
      return destinationProblem;
    }
    return report.problem() == null ? problem : problem + " " + report.problem();
  }

  private synchronized int resnapshots() {
    return report.resnapshots();
  }
}
