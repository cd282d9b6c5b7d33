package io.tideline.job.cli;

import io.tideline.job.cli.flink.FlinkCluster;
import io.tideline.job.cli.records.FeedRecord;
import io.tideline.job.cli.records.FeedSettings;
import io.tideline.job.cli.records.UnusableRecordException;
import io.tideline.job.cli.terminal.Exit;
import io.tideline.job.config.Flag;
import io.tideline.job.config.FlagRemedies;
import io.tideline.job.config.JobArguments;
import io.tideline.job.config.ParsedFlags;
import io.tideline.job.journal.RunJournal;
import io.tideline.source.gc.SafePointLease;
import io.tideline.tikv.cluster.TikvCluster;
import java.io.IOException;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** {@code remove}. */
final class Remove {
  private static final String FLINK_NOT_ASKED =
      "Flink was not asked. A running job of the feed fails within seconds; cancel one that is restarting.";

  private Remove() {}

  static void run(Invocation invocation) throws IOException, InterruptedException {
    String id = JobArguments.feedId(invocation.given);
    FeedRecord record;
    try {
      record = invocation.recordIfAny(id);
    } catch (UnusableRecordException e) {
      removeUnread(invocation, id, e.settings);
      return;
    }
    TikvCluster cluster = invocation.clusterIfAny(record);
    if (cluster == null) {
      throw Exit.NOT_FOUND.because(
          "Feed %s has no record here. Give --pd to remove its safe points all the same."
              .formatted(id));
    }
    boolean found = record != null;
    if (record != null) {
      boolean ended = hasEnded(invocation.store().journalOf(record));
      // Ask first, so that a Flink that is away leaves the feed as it was.
      boolean active = !ended && invocation.jobOf(record).phase().isActive();
      invocation.store().write(record.beingRemoved());
      if (active) {
        invocation.jobOf(record).cancel(invocation.waiter);
      }
    }
    found |= cancelJobs(invocation, id);
    found |= releaseSafePoints(cluster, id);
    found |= DestinationChores.remove(invocation, id, record == null ? null : record.settings());
    if (!found) {
      throw Exit.NOT_FOUND.because(
          "There is no feed %s, and PD holds nothing for it. See tideline safepoints."
              .formatted(id));
    }
    if (record != null) {
      invocation.store().delete(id);
    } else if (!invocation.hasFlink()) {
      invocation.terminal.warn(FLINK_NOT_ASKED);
    }
    report(invocation, id, " and its safe points");
  }

  /** Goes by the feed's id, and by what is left of its settings. */
  private static void removeUnread(Invocation invocation, String id, @Nullable FeedSettings left)
      throws IOException, InterruptedException {
    invocation.terminal.warn("The record of feed %s cannot be read, and goes too.".formatted(id));
    ParsedFlags flags =
        invocation.given.has(Flag.PD) || left == null ? invocation.given : left.asGiven();
    cancelJobs(invocation, id);
    if (flags.has(Flag.PD)) {
      releaseSafePoints(invocation.cluster(flags), id);
    } else {
      invocation.terminal.warn(
          "Its safe points hold GC back for up to gc-ttl. To free it now, run this again with --pd.");
    }
    DestinationChores.remove(invocation, id, left);
    if (!invocation.hasFlink()) {
      invocation.terminal.warn(FLINK_NOT_ASKED);
    }
    invocation.store().delete(id);
    report(invocation, id, flags.has(Flag.PD) ? " and its safe points" : "");
  }

  /** Returns whether there were any. */
  private static boolean cancelJobs(Invocation invocation, String id)
      throws IOException, InterruptedException {
    boolean found = false;
    if (invocation.hasFlink()) {
      for (FlinkCluster.Listed job : invocation.flink().feeds()) {
        if (job.feedId().equals(id) && job.active()) {
          found = true;
          invocation.flink().job(job.jobId()).cancel(invocation.waiter);
        }
      }
    }
    return found;
  }

  /** Returns whether there were any. */
  private static boolean releaseSafePoints(TikvCluster cluster, String id) {
    return new SafePointLease(cluster.pd(), id, 0, FlagRemedies.INSTANCE).releaseAll();
  }

  private static void report(Invocation invocation, String id, String what) {
    invocation.report(
        "Removed feed %s%s.".formatted(id, what), Map.of("id", id, "state", "removed"));
  }

  private static boolean hasEnded(RunJournal journal) {
    try {
      return journal.has(RunJournal.Kind.STOPPED) || journal.has(RunJournal.Kind.FINISHED);
    } catch (IOException e) {
      // Flink is asked instead.
      return false;
    }
  }
}
