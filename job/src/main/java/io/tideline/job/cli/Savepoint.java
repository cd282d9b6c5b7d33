package io.tideline.job.cli;

import io.tideline.job.cli.flink.FlinkJob;
import io.tideline.job.cli.records.FeedRecord;
import io.tideline.job.cli.terminal.Exit;
import io.tideline.job.cli.terminal.Times;
import io.tideline.job.config.FeedConfig;
import io.tideline.job.config.Flag;
import io.tideline.job.config.FlagRemedies;
import io.tideline.job.config.JobArguments;
import io.tideline.source.gc.SafePointLease;
import io.tideline.tikv.TikvException;
import io.tideline.tikv.cluster.TikvCluster;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Map;

/** {@code savepoint}. */
final class Savepoint {
  /** A stock broker then forgets the transactions that a restore must ask it about. */
  private static final Duration KAFKA_MEMORY = Duration.ofDays(7);

  private Savepoint() {}

  static void run(Invocation invocation) throws IOException, InterruptedException {
    FeedStatus feed = Observer.of(invocation, JobArguments.feedId(invocation.given));
    FeedRecord record = feed.record();
    FeedConfig config =
        record == null ? FeedConfig.defaults() : JobArguments.config(record.settings().asGiven());
    Duration keep = invocation.duration(Flag.KEEP, config.limits().gcTtl());
    feed.require(LifecycleCommand.SAVEPOINT);
    TikvCluster cluster =
        invocation.cluster(
            record == null || invocation.given.has(Flag.PD)
                ? invocation.given
                : record.settings().asGiven());
    FlinkJob job = feed.job();
    if (job == null) {
      throw Exit.NOT_FOUND.because(
          "Feed %s runs, but Flink shows no job of it. Give --flink the cluster that it runs on."
              .formatted(feed.id()));
    }
    if (feed.entry() == null) {
      throw Exit.FAILED.because(
          "PD shows no safe point of feed %s to keep. Check PD and --pd, and try again."
              .formatted(feed.id()));
    }
    if (keep.compareTo(KAFKA_MEMORY) > 0) {
      invocation.terminal.warn(
          "The savepoint is restorable only for as long as the brokers' transactional.id.expiration.ms, too.");
    }
    long now = cluster.pd().timestamp();
    SafePointLease lease = new SafePointLease(cluster.pd(), feed.id(), now, FlagRemedies.INSTANCE);
    // The job's entry may have moved since. Whatever PD accepts is still at or below it.
    long safePoint =
        lease.keep(
            feed.entry().stored().safePoint(), now, invocation.waiter.timeout().multipliedBy(3));
    String path;
    try {
      String taken =
          job.savepoint(
              record == null ? null : invocation.store().keptSavepoints(feed.id()),
              invocation.waiter);
      invocation.waiter.require(
          "a checkpoint to commit the savepoint's rows", () -> job.hasCheckpointAfter(taken));
      path = taken;
      lease.keep(safePoint, safePoint, keep);
    } catch (RuntimeException e) {
      try {
        lease.releaseKept();
      } catch (TikvException stays) {
        invocation.terminal.warn(
            "The savepoint's safe point is left to expire. " + stays.getMessage());
      }
      throw e;
    }
    Instant until = Instant.now().plus(keep).truncatedTo(ChronoUnit.SECONDS);
    invocation.report(
        "Savepoint %s is restorable until %s.".formatted(path, Times.withDistance(until)),
        Map.of("id", feed.id(), "savepoint", path, "restorable_until", until.toString()));
  }
}
