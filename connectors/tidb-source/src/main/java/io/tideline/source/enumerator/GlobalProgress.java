package io.tideline.source.enumerator;

import io.tideline.core.Failures;
import io.tideline.core.destination.Coverage;
import io.tideline.source.event.LoadProgress;
import io.tideline.source.event.Progress;
import io.tideline.source.lifecycle.FeedState;
import io.tideline.source.lifecycle.Lifecycle;
import io.tideline.source.settings.SourceSettings;
import io.tideline.source.transport.Messages.ReaderCheckpointed;
import java.time.InstantSource;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Derives the global checkpoint from the readers' reports, and tells when the feed is stuck. */
final class GlobalProgress {
  private final long endTs;
  private final SourceSettings settings;
  private final List<Resnapshot> resnapshots;
  private final Lifecycle lifecycle;

  /** Each reader's position in a completed checkpoint, which no task failure takes it below. */
  private final Map<Integer, ReaderCheckpointed> checkpointed = new HashMap<>();

  private final CoverageTracker coverage;

  private LoadProgress load = LoadProgress.NONE;
  private Progress current;

  GlobalProgress(EnumeratorState from, SourceSettings settings, List<Resnapshot> resnapshots) {
    this.resnapshots = resnapshots;
    coverage = new CoverageTracker(from.loads());
    endTs = settings.range().endTs(from.startTs());
    this.settings = settings;
    lifecycle =
        new Lifecycle(
            FeedState.NORMAL,
            from.globalCheckpoint(),
            Collections.max(List.of(from.movedAt(), settings.start().submittedAt())),
            InstantSource.system());
    current = at(from.globalCheckpoint(), null, null);
  }

  long endTs() {
    return endTs;
  }

  Progress current() {
    return current;
  }

  LoadMarks marks(long sliceSteps) {
    return coverage.marks(sliceSteps);
  }

  /**
   * Ends the feed if it keeps restarting without progress. Flink does not say why it starts a task,
   * so every start counts as an error; a first start has had no time to be stuck.
   */
  void onRestart() {
    checkpointed.clear();
    lifecycle.onError(settings.start().stuckAfter());
    if (lifecycle.state() == FeedState.FAILED) {
      throw settings
          .listener()
          .noting(
              Failures.permanent(
                  "The feed has met errors and made no progress since %s, %s"
                      .formatted(lifecycle.movedAt(), settings.remedies().stuck())));
    }
    lifecycle.onRetry();
  }

  /** Shows in {@link #current} from the next report on. */
  void onLoad(LoadProgress next) {
    load = next;
  }

  /**
   * Returns whether {@link #current} has changed.
   *
   * @param problem what holds the schema feed back
   */
  boolean onReport(
      int subtask,
      ReaderCheckpointed report,
      int readers,
      SchemaTracker.Update schema,
      @Nullable String problem) {
    checkpointed.put(subtask, report);
    if (checkpointed.size() < readers) {
      return false;
    }
    long ts = checkpointed.values().stream().mapToLong(ReaderCheckpointed::ts).min().orElseThrow();
    // Only existing rows and the slowest table count as progress. If any table did, one that flows
    // would renew gc-ttl for ever while another stands still and holds GC back.
    if (!report.scanned().isEmpty() || (report.slowestMoved() && report.ts() == ts)) {
      lifecycle.onMoved();
    }
    String stopReason = ts >= schema.resolvedTs() ? schema.stopReason() : null;
    // A feed that stops at a statement stays just below it, so that a restore meets the statement
    // again instead of skipping it.
    long reached = stopReason == null ? ts : schema.resolvedTs() - 1;
    // A table that joins at the global checkpoint reports a position just below it until its
    // existing rows are sent. The global checkpoint must not go back for that.
    reached = Math.max(reached, current.globalCheckpoint());
    lifecycle.onCheckpoint(reached);
    coverage.onReports(
        checkpointed.values().stream().map(ReaderCheckpointed::loads).toList(),
        reached,
        schema.resolvedTs() - (schema.stopReason() == null ? 0 : 1));
    Progress before = current;
    current = at(reached, stopReason, problem);
    return !current.equals(before);
  }

  private Progress at(long ts, @Nullable String stopReason, @Nullable String problem) {
    int sent = (int) resnapshots.stream().filter(resnapshot -> resnapshot.ts() <= ts).count();
    boolean finished = stopReason == null && ts >= endTs;
    return new Progress(
        ts,
        stopReason,
        finished,
        finished ? new Coverage(0, ts, List.of()) : coverage.current(),
        new Progress.Report(lifecycle.movedAt(), sent, problem, load));
  }
}
