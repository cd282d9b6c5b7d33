package io.tideline.job.cli;

import io.tideline.job.cli.flink.FlinkJob;
import io.tideline.job.cli.records.FeedRecord;
import io.tideline.job.cli.records.FeedSettings;
import io.tideline.job.cli.records.Run;
import io.tideline.job.cli.terminal.Exit;
import io.tideline.job.config.FeedConfig;
import io.tideline.job.config.Flag;
import io.tideline.job.config.FlagRemedies;
import io.tideline.job.config.JobArguments;
import io.tideline.job.config.ParsedFlags;
import io.tideline.job.config.ReadRangeFlags;
import io.tideline.job.config.RuleReview;
import io.tideline.source.enumerator.CatalogScan;
import io.tideline.source.gc.SafePointLease;
import io.tideline.source.settings.ReadRange;
import io.tideline.tikv.TikvException;
import io.tideline.tikv.Tso;
import io.tideline.tikv.cluster.TikvCluster;
import io.tideline.tikv.pd.ClusterVersions;
import java.io.IOException;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;

/** {@code create}. */
final class Create {
  private Create() {}

  static void run(Invocation invocation) throws IOException, InterruptedException {
    ParsedFlags given = invocation.given;
    String id =
        given.has(Flag.CHANGEFEED_ID) ? JobArguments.feedId(given) : UUID.randomUUID().toString();
    FeedSettings settings = SettingsEditor.apply(SettingsEditor.EMPTY, invocation);
    FeedConfig config = JobArguments.config(given);
    ReadRangeFlags flags = ReadRangeFlags.parse(given);
    FeedRecord earlier = invocation.store().read(id);
    TikvCluster cluster = invocation.cluster(given);
    long now = cluster.pd().timestamp();
    ReadRange extent = flags.resolve(now, config.decoding().zone(), false);
    String startup = extent.startup().name().toLowerCase(Locale.ROOT);
    settings = SettingsEditor.with(settings, Flag.STARTUP, List.of(startup));
    Run run =
        new Run(now, Run.newJobId(), null, extent.startTs(), startup, List.of(), false, false);
    FeedRecord record =
        new FeedRecord(
            id, invocation.flink().url(), now, SettingsEditor.masked(settings), run, null, false);

    if (earlier != null) {
      if (earlier.run().checkpointed()
          || earlier.run().epoch() != earlier.createdTs()
          || earlier.removing()) {
        throw exists(id);
      }
      Starter cutShort = new Starter(invocation, earlier);
      boolean same =
          earlier.settings().equals(record.settings())
              && (flags.start() == null || earlier.run().startTs() == run.startTs());
      FlinkJob.Phase phase = invocation.jobOf(earlier).phase();
      if (phase.isActive() || cutShort.tookEffect()) {
        if (!same || !phase.isActive()) {
          throw exists(id);
        }
        cutShort.awaitCheckpoint();
        report(invocation, earlier);
        return;
      }
      if (phase == FlinkJob.Phase.UNKNOWN && earlier.run().mayBeOnItsWayAt(now)) {
        if (!same) {
          throw Exit.REFUSED.because(
              "Feed %s exists: a create with other settings has just begun it. If that one was killed, run tideline remove first."
                  .formatted(id));
        }
        cutShort.start(settings, startFlags(given));
        report(invocation, earlier);
        return;
      }
      cutShort.undo();
    }
    if (!flags.overwrites()) {
      requireUnused(new SafePointLease(cluster.pd(), id, now, FlagRemedies.INSTANCE));
    }
    ClusterVersions versions = ClusterVersions.of(cluster.pd());
    versions.requireSupported();
    versions.warnings().forEach(invocation.terminal::warn);
    CatalogScan.warnings(CatalogScan.at(now, cluster, config.tables()))
        .forEach(invocation.terminal::warn);
    RuleReview review = RuleReview.of(config, cluster, now);
    review.warnings().forEach(invocation.terminal::warn);
    if (!review.leaks().isEmpty()) {
      invocation.confirm(RuleReview.MAY_LEAK + " Go on?");
    }
    // A record that names a mistyped --flink could be neither undone nor gone on with.
    invocation.flink().overview();
    new Starter(invocation, invocation.store().write(record)).start(settings, startFlags(given));
    report(invocation, record);
  }

  /** As given, since the job treats a default differently. */
  private static Map<Flag, List<String>> startFlags(ParsedFlags given) {
    Map<Flag, List<String>> flags = new EnumMap<>(Flag.class);
    for (Flag flag : List.of(Flag.STARTUP, Flag.START_TS, Flag.OVERWRITE_CHECKPOINT_TS)) {
      flags.put(flag, given.all(flag));
    }
    return flags;
  }

  private static void requireUnused(SafePointLease lease) {
    var entries = lease.entries();
    try {
      lease.requireUnused(entries);
    } catch (TikvException.Permanent e) {
      throw Exit.REFUSED.because(String.valueOf(e.getMessage()));
    }
  }

  private static RuntimeException exists(String id) {
    return Exit.REFUSED.because(
        "Feed %s exists, and is unchanged. See tideline query; remove it, or choose another --changefeed-id."
            .formatted(id));
  }

  private static void report(Invocation invocation, FeedRecord record)
      throws IOException, InterruptedException {
    Run run = record.run();
    invocation.report(
        "Created feed %s, starting at %s.".formatted(record.id(), Tso.describe(run.startTs())),
        Map.of("id", record.id(), "job_id", run.jobId(), "start_ts", run.startTs()));
    if (invocation.given.has(Flag.WAIT)) {
      Following.untilLoaded(invocation, record.id(), record.run().startTs(), "Feed %s was created");
    }
  }
}
