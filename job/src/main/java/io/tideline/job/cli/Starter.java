package io.tideline.job.cli;

import io.tideline.core.settings.BadInputException;
import io.tideline.job.cli.flink.FlinkCluster;
import io.tideline.job.cli.flink.FlinkFitness;
import io.tideline.job.cli.flink.FlinkJob;
import io.tideline.job.cli.records.FeedRecord;
import io.tideline.job.cli.records.FeedSettings;
import io.tideline.job.cli.records.RecordStore;
import io.tideline.job.cli.records.Run;
import io.tideline.job.cli.records.RunFiles;
import io.tideline.job.cli.terminal.CommandException;
import io.tideline.job.cli.terminal.Exit;
import io.tideline.job.config.Flag;
import io.tideline.job.config.FlagRemedies;
import io.tideline.job.config.ParsedFlags;
import io.tideline.source.gc.SafePointLease;
import io.tideline.source.lifecycle.FeedState;
import io.tideline.tikv.TikvException;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.ExternalizedCheckpointRetention;
import org.jspecify.annotations.Nullable;

/**
 * Takes a recorded run as far as its first checkpoint, or undoes it. Each step can be repeated, so
 * a command that was killed goes on from its record.
 */
final class Starter {
  private final Invocation invocation;
  private final RecordStore store;
  private final FeedRecord record;
  private final Run run;
  private final RunFiles files;
  private final FlinkJob job;
  private final SafePointLease lease;
  private FlinkJob.@Nullable Failure shown;

  Starter(Invocation invocation, FeedRecord record) throws IOException, InterruptedException {
    this.invocation = invocation;
    this.record = record;
    store = invocation.store();
    run = record.run();
    files = store.filesOf(record.id(), run);
    job = invocation.jobOf(record);
    lease =
        new SafePointLease(
            invocation.cluster(record.settings().asGiven()).pd(),
            record.id(),
            run.epoch(),
            FlagRemedies.INSTANCE);
  }

  /**
   * @param settings with their secrets
   * @param start the flags that say where this run begins
   */
  void start(FeedSettings settings, Map<Flag, List<String>> start)
      throws IOException, InterruptedException {
    try {
      submit(settings, start);
    } catch (IOException | CommandException | BadInputException e) {
      throw undoing(CommandException.of(e));
    }
    awaitCheckpoint();
  }

  /** For a job that Flink has already. */
  void awaitCheckpoint() throws IOException, InterruptedException {
    invocation.waiter.require("the feed's first checkpoint", this::hasSettled);
    requireCurrent();
    FeedStatus ended = job.phase().isActive() ? null : Observer.of(invocation, record);
    if (ended != null && ended.state() != FeedState.FINISHED) {
      throw undoing(
          Exit.FAILED.because(
              ended.error() == null
                  ? "The job was stopped as it started."
                  : ended.error().message()));
    }
    FeedRecord current = requireCurrent();
    store.write(current.with(current.run().withCheckpoint(), null));
    if (ended == null && files.newestState() == null && job.phase().isActive()) {
      invocation.terminal.warn(
          "The job's checkpoints do not show in %s, so resume will not find them. This machine and the cluster must share --records."
              .formatted(store.location()));
    }
    store.deleteRunsBefore(record.id(), Objects.requireNonNullElse(record.previous(), run));
  }

  /** Whether the run may have sent something, or taken the feed's safe point over. */
  boolean tookEffect() throws IOException, InterruptedException {
    return (run.restoredFrom() != null && job.phase() != FlinkJob.Phase.UNKNOWN)
        || files.hadCheckpoints()
        || lease.holdsPosition();
  }

  /** Returns the record as it was before this run; null if there was none. */
  @Nullable FeedRecord undo() throws IOException, InterruptedException {
    boolean submitted = job.phase() != FlinkJob.Phase.UNKNOWN;
    job.cancel(invocation.waiter);
    lease.withdrawStart();
    Run previous = record.previous();
    if (previous != null) {
      return store.write(record.with(previous, null));
    }
    if (submitted) {
      DestinationChores.withdraw(invocation, record);
    }
    store.withdraw(record.id());
    return null;
  }

  private void submit(FeedSettings settings, Map<Flag, List<String>> start)
      throws IOException, InterruptedException {
    Map<Flag, List<String>> flags = settings.jobFlags();
    flags.remove(Flag.STARTUP);
    flags.putAll(start);
    flags.put(Flag.CHANGEFEED_ID, List.of(record.id()));
    flags.put(Flag.RESNAPSHOT, run.resnapshots());
    flags.put(Flag.EPOCH, List.of(Long.toString(run.epoch())));
    flags.put(Flag.JOURNAL, List.of(files.directory().toString()));
    Map<String, String> flinkSettings = new HashMap<>(settings.flink());
    flinkSettings.put(CheckpointingOptions.CHECKPOINTS_DIRECTORY.key(), files.checkpoints());
    flinkSettings.put(CheckpointingOptions.CHECKPOINT_STORAGE.key(), "filesystem");
    flinkSettings.put(CheckpointingOptions.CREATE_CHECKPOINT_SUB_DIR.key(), "true");
    // Resume needs these checkpoints, and some clusters forbid the job itself to ask for them.
    flinkSettings.putIfAbsent(
        CheckpointingOptions.EXTERNALIZED_CHECKPOINT_RETENTION.key(),
        ExternalizedCheckpointRetention.RETAIN_ON_CANCELLATION.name());
    Run previous = record.previous();
    if (previous != null
        && !invocation.given.has(Flag.OVERWRITE_CHECKPOINT_TS)
        && !invocation.given.has(Flag.FROM_SAVEPOINT)) {
      files.reach(store.filesOf(record.id(), previous).reach(0));
    }

    FlinkCluster flink = invocation.flinkAt(record.flink());
    new FlinkFitness(flink, invocation.waiter).require(invocation.terminal::warn);
    DestinationChores.warn(invocation, settings);
    invocation.terminal.progress("Submitting job %s to %s".formatted(run.jobId(), flink.url()));
    String jar = flink.upload(DestinationChores.jobJar(settings));
    requireCurrent();
    try {
      flink.run(
          jar,
          new FlinkCluster.Request(
              run.jobId(), new ParsedFlags(flags).words(), run.restoredFrom(), flinkSettings));
    } catch (CommandException e) {
      // The request of a command that was killed may have got there first.
      if (!e.text().contains("DuplicateJobSubmission")) {
        throw e;
      }
    }
  }

  /** Returns the stored record. If that is no longer this run's, it ends the run and throws. */
  private FeedRecord requireCurrent() throws IOException, InterruptedException {
    FeedRecord current = store.read(record.id());
    if (current != null && !current.removing() && current.run().jobId().equals(run.jobId())) {
      return current;
    }
    job.cancel(invocation.waiter);
    if (current != null && current.createdTs() == record.createdTs()) {
      // The feed may have gone on from this run, and need its position and its files.
      lease.withdrawStart();
    } else {
      lease.releaseOwn();
      store.deleteRun(record.id(), run);
    }
    throw Exit.REFUSED.because(
        "Another command has taken feed %s over or removed it, so this start is withdrawn. See tideline query."
            .formatted(record.id()));
  }

  private boolean hasSettled() throws IOException, InterruptedException {
    requireCurrent();
    FlinkJob.Phase phase = job.phase();
    if (!phase.isActive()) {
      return true;
    }
    try {
      if (phase == FlinkJob.Phase.RUNNING && job.lastCheckpointId() > 0 && lease.holdsPosition()) {
        return true;
      }
    } catch (TikvException e) {
      invocation.terminal.warn(String.valueOf(e.getMessage()));
    }
    FlinkJob.Failure failure = job.failure(0);
    if (failure != null && !failure.equals(shown) && job.phase().isActive()) {
      shown = failure;
      invocation.terminal.warn("The job met an error: " + failure.message());
    }
    return false;
  }

  /** The clean-up's own failure is reported beside the cause, never in its place. */
  private CommandException undoing(CommandException cause) throws InterruptedException {
    try {
      requireCurrent();
      if (!tookEffect()) {
        undo();
      } else if (!job.phase().isActive() && (run.restoredFrom() != null || lease.holdsPosition())) {
        lease.withdrawStart();
      }
    } catch (IOException | CommandException | TikvException e) {
      if (e instanceof CommandException overtaken && overtaken.exit == Exit.REFUSED) {
        return overtaken;
      }
      invocation.terminal.warn(
          "The clean-up failed too. Run this command again, or tideline remove; a start's safe point expires within %d minutes. %s"
              .formatted(SafePointLease.START_TTL.toMinutes(), CommandException.of(e).text()));
    }
    return cause;
  }
}
