package io.tideline.job.cli;

import io.tideline.job.cli.flink.FlinkJob;
import io.tideline.job.cli.records.FeedRecord;
import io.tideline.job.cli.records.Run;
import io.tideline.job.cli.records.RunFiles;
import io.tideline.job.cli.terminal.CommandException;
import io.tideline.job.cli.terminal.Exit;
import io.tideline.job.config.FeedConfig;
import io.tideline.job.config.FlagRemedies;
import io.tideline.job.config.JobArguments;
import io.tideline.job.journal.RunJournal;
import io.tideline.source.gc.SafePointLease;
import io.tideline.source.lifecycle.FeedState;
import io.tideline.tikv.TikvException;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** {@code pause}. */
final class Pause {
  private Pause() {}

  /**
   * @param restoreFrom null if the feed has no state
   */
  record Paused(FeedRecord record, FeedState state, @Nullable String restoreFrom) {}

  static void run(Invocation invocation) throws IOException, InterruptedException {
    String id = JobArguments.feedId(invocation.given);
    Paused paused = pause(invocation, invocation.record(id));
    String state = paused.restoreFrom;
    Map<String, @Nullable Object> facts = new HashMap<>();
    facts.put("id", id);
    facts.put("state", paused.state.toString());
    facts.put("restore_from", state);
    invocation.report(
        "Feed %s is %s%s."
            .formatted(id, paused.state, state == null ? "" : ", with its state in " + state),
        facts);
  }

  static Paused pause(Invocation invocation, FeedRecord stored)
      throws IOException, InterruptedException {
    FeedRecord record = stored;
    FeedStatus status = Observer.of(invocation, record);
    RunFiles files = invocation.store().filesOf(record.id(), record.run());
    boolean cutShort = record.run().pausing() && status.state() == FeedState.STOPPED;
    if (!cutShort) {
      status.require(LifecycleCommand.PAUSE);
      record =
          invocation.store().write(record.with(record.run().beingPaused(true), record.previous()));
      stop(invocation, invocation.jobOf(record), files, status.state() != FeedState.PENDING);
      status = Observer.of(invocation, record);
    }
    String state = status.savepoint() != null ? status.savepoint() : files.newestState();
    if (state == null
        && record.run().restoredFrom() == null
        && status.state() == FeedState.STOPPED) {
      protectStart(invocation, record);
    }
    return new Paused(
        invocation.store().write(record.with(record.run().beingPaused(false), record.previous())),
        status.state(),
        state);
  }

  private static void stop(Invocation invocation, FlinkJob job, RunFiles files, boolean runs)
      throws IOException, InterruptedException {
    String obstacle = "The feed is not running, so no savepoint can be taken.";
    if (runs) {
      try {
        String savepoint = job.stop(files.savepoints(), invocation.waiter);
        job.awaitEnd(invocation.waiter);
        files.journal().write(RunJournal.Kind.STOPPED, savepoint);
        return;
      } catch (CommandException e) {
        if (e.exit == Exit.UNREACHABLE) {
          throw e;
        }
        obstacle = e.exit == Exit.TIMED_OUT ? "No savepoint came within --timeout." : e.text();
      }
    }
    invocation.terminal.warn(
        obstacle
            + " Keeping the last checkpoint. If the feed writes to Kafka, resume within transaction-timeout: Kafka may hold an open transaction, and consumers wait behind it.");
    job.cancel(invocation.waiter);
  }

  /** A job that never checkpointed leaves nothing in PD, but a stopped feed holds for gc-ttl. */
  private static void protectStart(Invocation invocation, FeedRecord record) {
    Run run = record.run();
    FeedConfig config = JobArguments.config(record.settings().asGiven());
    SafePointLease lease =
        new SafePointLease(
            invocation.cluster(record.settings().asGiven()).pd(),
            record.id(),
            run.epoch(),
            FlagRemedies.INSTANCE);
    try {
      lease.pause(run.startTs() - 1, config.limits());
    } catch (TikvException.Permanent e) {
      invocation.terminal.warn(String.valueOf(e.getMessage()));
    }
  }
}
