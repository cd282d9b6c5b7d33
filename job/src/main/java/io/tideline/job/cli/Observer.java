package io.tideline.job.cli;

import io.tideline.job.cli.flink.EmbeddedFeed;
import io.tideline.job.cli.flink.FeedGauges;
import io.tideline.job.cli.flink.FlinkCluster;
import io.tideline.job.cli.flink.FlinkJob;
import io.tideline.job.cli.flink.FlinkJob.Failure;
import io.tideline.job.cli.records.FeedRecord;
import io.tideline.job.cli.records.Run;
import io.tideline.job.cli.terminal.Exit;
import io.tideline.job.config.Flag;
import io.tideline.job.config.FlagRemedies;
import io.tideline.job.journal.RunJournal;
import io.tideline.job.journal.RunJournal.Kind;
import io.tideline.job.journal.RunJournal.Note;
import io.tideline.source.event.LoadProgress;
import io.tideline.source.event.TableFigures;
import io.tideline.source.gc.FeedEntry;
import io.tideline.source.lifecycle.FeedState;
import io.tideline.source.lifecycle.Lifecycle;
import io.tideline.tikv.TikvException;
import io.tideline.tikv.cluster.TikvCluster;
import io.tideline.tikv.pd.BehindGcException;
import io.tideline.tikv.pd.ServiceSafePoint;
import java.io.IOException;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Works out one feed's state from Flink's job, the job's journal and PD. */
final class Observer {
  private static final String FORGOTTEN =
      "Flink no longer knows the feed's job, which recorded no end. It was cancelled, or its cluster was lost.";

  private final Invocation invocation;
  private final String id;
  private final @Nullable FeedRecord record;
  private FeedState state = FeedState.STOPPED;
  private long checkpointTs;
  private @Nullable Instant measuredAt;
  private @Nullable Failure error;
  private List<String> stalls = List.of();
  private LoadProgress load = LoadProgress.NONE;
  private List<TableFigures> tables = List.of();
  private @Nullable String savepoint;
  private @Nullable String sourceVertex;

  private Observer(Invocation invocation, String id, @Nullable FeedRecord record) {
    this.invocation = invocation;
    this.id = id;
    this.record = record;
  }

  /** Of the record's own job. */
  static FeedStatus of(Invocation invocation, FeedRecord record)
      throws IOException, InterruptedException {
    return new Observer(invocation, record.id(), record).observe(invocation.jobOf(record));
  }

  /** Prefers an active job to the record's: someone may have used Flink's own tools. */
  static FeedStatus of(Invocation invocation, String id) throws IOException, InterruptedException {
    FeedRecord record = invocation.recordIfAny(id);
    if (record != null && !invocation.hasFlink()) {
      return of(invocation, record);
    }
    if (!invocation.hasFlink() && invocation.given.has(Flag.PD)) {
      return new Observer(invocation, id, null).observe(null);
    }
    Optional<FlinkCluster.Listed> listed =
        invocation.flink().feeds().stream().filter(job -> job.feedId().equals(id)).findFirst();
    if (record != null
        && listed
            .filter(job -> job.active() && !job.jobId().equals(record.run().jobId()))
            .isEmpty()) {
      return of(invocation, record);
    }
    Observer observer = new Observer(invocation, id, null);
    EmbeddedFeed embedded =
        listed.filter(FlinkCluster.Listed::active).isPresent()
            ? null
            : invocation.unrecorded.inOtherJobs().get(id);
    if (embedded != null) {
      observer.sourceVertex = embedded.vertex();
      return observer.observe(invocation.flink().job(embedded.jobId()));
    }
    return observer.observe(
        listed.map(found -> invocation.flink().job(found.jobId())).orElse(null));
  }

  private FeedStatus observe(@Nullable FlinkJob job) throws IOException, InterruptedException {
    RunJournal journal = record == null ? RunJournal.NONE : invocation.store().journalOf(record);
    if (record != null
        ? record.removing()
        : job != null && job.id().startsWith(Run.JOB_ID_PREFIX) && !job.phase().isActive()) {
      state = FeedState.REMOVED;
    } else if (job != null && !readEnd(journal.read())) {
      askFlink(job, journal);
    }
    if (record != null && state != FeedState.REMOVED && state != FeedState.FINISHED) {
      // Killed tasks note nothing, and restarted ones begin a checkpoint earlier.
      checkpointTs = invocation.store().filesOf(id, record.run()).reach(checkpointTs);
    }
    FeedEntry entry = askPd(job);
    if (job == null
        && entry != null
        && invocation.unrecorded.isMoving(id, invocation.cluster(invocation.given).pd())) {
      state = FeedState.NORMAL;
    }
    // Without a record, the safe point could be behind a checkpoint that was shown before.
    if (entry != null
        && (record != null || !state.isActive())
        && entry.kind() == FeedEntry.Kind.POSITION
        && entry.stored().safePoint() > checkpointTs) {
      // Tasks that were killed noted nothing, and the entry will be gone when GC is to be judged.
      checkpointTs = entry.stored().safePoint();
      if (!state.isActive() && state != FeedState.REMOVED) {
        journal.tryWrite(Kind.CLOSED, Long.toString(checkpointTs));
      }
    }
    return new FeedStatus(
        id,
        state,
        record,
        job,
        checkpointTs,
        Objects.requireNonNullElseGet(measuredAt, Instant::now),
        error,
        stalls,
        load,
        tables,
        savepoint,
        entry);
  }

  /** Returns whether the notes settle the state. A failure is noted before the job has ended. */
  private boolean readEnd(List<Note> notes) {
    for (Note note : notes) {
      switch (note.kind()) {
        case CHECKPOINTED, CLOSED, FINISHED ->
            checkpointTs = Math.max(checkpointTs, Long.parseLong(note.text()));
        case FAILED -> error = error != null ? error : new Failure(note.at(), note.text());
        case STOPPED -> savepoint = note.text().isEmpty() ? savepoint : note.text();
      }
    }
    boolean stopped = notes.stream().anyMatch(note -> note.kind() == Kind.STOPPED);
    state =
        notes.stream().anyMatch(note -> note.kind() == Kind.FINISHED)
            ? FeedState.FINISHED
            : FeedState.STOPPED;
    error = stopped ? null : error;
    return stopped;
  }

  private void askFlink(FlinkJob job, RunJournal journal) throws IOException, InterruptedException {
    FlinkJob.Phase phase = job.phase();
    if (phase.isActive()) {
      askRunning(job, phase);
      return;
    }
    // The job may have ended since the notes were read.
    if (readEnd(journal.read()) || state == FeedState.FINISHED) {
      return;
    }
    boolean paused = record != null && record.run().pausing() && error == null;
    if (phase == FlinkJob.Phase.FINISHED || phase == FlinkJob.Phase.CANCELED || paused) {
      savepoint = job.stopSavepoint();
      boolean reachedTarget =
          record == null && phase == FlinkJob.Phase.FINISHED && savepoint == null;
      state = reachedTarget ? FeedState.FINISHED : FeedState.STOPPED;
      error = null;
      if (savepoint != null || phase != FlinkJob.Phase.FINISHED) {
        journal.tryWrite(Kind.STOPPED, Objects.requireNonNullElse(savepoint, ""));
      }
      return;
    }
    state = FeedState.FAILED;
    job.awaitFinalAccount(invocation.waiter);
    Failure last = job.failure(0);
    if (error == null && last != null) {
      journal.tryWrite(Kind.FAILED, last.message());
    }
    error = error != null ? error : last != null ? last : new Failure(Instant.now(), FORGOTTEN);
    Failure earlier = job.failure(1);
    if (earlier != null && !earlier.message().equals(error.message())) {
      error = new Failure(error.at(), error.message() + " The error before: " + earlier.message());
    }
  }

  private void askRunning(FlinkJob job, FlinkJob.Phase phase)
      throws IOException, InterruptedException {
    FeedGauges gauges =
        phase == FlinkJob.Phase.RUNNING ? job.gauges(sourceVertex, invocation.waiter) : null;
    error = job.failure(0);
    if (gauges == null) {
      state = FeedState.PENDING;
      return;
    }
    state = gauges.warning() ? FeedState.WARNING : FeedState.NORMAL;
    checkpointTs = Math.max(checkpointTs, gauges.checkpointTs());
    measuredAt = gauges.at();
    stalls = gauges.stalls();
    load = gauges.load();
    tables = gauges.tables();
    if (gauges.warning()) {
      String before =
          error == null ? "" : " Last error, at %s: %s".formatted(error.at(), error.message());
      error = new Failure(gauges.at(), gauges.problem() + before);
    }
  }

  private @Nullable FeedEntry askPd(@Nullable FlinkJob job) {
    TikvCluster cluster = invocation.clusterIfAny(record);
    FeedEntry entry = null;
    if (cluster != null) {
      try {
        entry = entryIn(cluster);
      } catch (TikvException e) {
        if (job == null) {
          throw e;
        }
        invocation.terminal.warn(
            "The safe point of %s is not known. %s".formatted(id, e.getMessage()));
        return null;
      }
    }
    if (record == null && entry == null && job == null) {
      throw Exit.NOT_FOUND.because(
          "There is no feed %s: no record, no job in Flink, and %s. See tideline list."
              .formatted(id, cluster == null ? "no --pd to ask" : "nothing in PD"));
    }
    if (record == null && entry == null && cluster != null && state == FeedState.STOPPED) {
      state = FeedState.REMOVED;
    }
    return entry;
  }

  private @Nullable FeedEntry entryIn(TikvCluster cluster) {
    FeedEntry entry =
        FeedEntry.of(cluster.pd(), id).stream()
            .filter(found -> found.kind() != FeedEntry.Kind.KEPT)
            .max(
                Comparator.comparing((FeedEntry found) -> found.kind() == FeedEntry.Kind.POSITION)
                    .thenComparingLong(FeedEntry::epoch))
            .orElse(null);
    if (entry == null && checkpointTs > 0) {
      long oldest = ServiceSafePoint.oldestReadable(cluster.pd());
      if (oldest > checkpointTs && !state.isActive()) {
        Lifecycle lifecycle =
            new Lifecycle(state, checkpointTs, Instant.now(), InstantSource.system());
        lifecycle.onOvertakenByGc();
        state = lifecycle.state();
        if (state == FeedState.FAILED) {
          error =
              new Failure(
                  Instant.now(),
                  new BehindGcException(checkpointTs, oldest).getMessage()
                      + " "
                      + FlagRemedies.INSTANCE.behindGc());
        }
      }
    }
    return entry;
  }
}
