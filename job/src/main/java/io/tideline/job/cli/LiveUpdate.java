package io.tideline.job.cli;

import io.tideline.codec.catalog.TableDefinition;
import io.tideline.core.destination.Finding;
import io.tideline.job.cli.records.FeedSettings;
import io.tideline.job.cli.terminal.Exit;
import io.tideline.job.config.FeedConfig;
import io.tideline.job.config.FeedOutput;
import io.tideline.job.config.Flag;
import io.tideline.job.config.JobArguments;
import io.tideline.job.config.ParsedFlags;
import io.tideline.source.enumerator.CatalogScan;
import io.tideline.source.request.Request;
import io.tideline.source.settings.Limits;
import io.tideline.tikv.Tso;
import io.tideline.tikv.cluster.TikvCluster;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** The part of {@code update} that a running job takes without a restart. */
final class LiveUpdate {
  private static final Set<String> KEYS = Set.of("filter.rules", Limits.SNAPSHOT_RATE);

  private LiveUpdate() {}

  static boolean covers(Set<String> changedKeys) {
    return KEYS.containsAll(changedKeys);
  }

  /**
   * Both, changed or not, which also mends what a command that was cut short has left. The filter
   * comes last, since the command prints where the last is placed.
   */
  static List<Request.Ask> asks(FeedConfig config) {
    return List.of(
        new Request.Rate(config.limits().snapshotBytesPerSecond()),
        new Request.Filter(config.tables().filter().written()));
  }

  /**
   * For a job that was submitted with Flink's own tools, whose other settings no one here knows.
   */
  static void withoutRecord(Invocation invocation, FeedStatus feed)
      throws IOException, InterruptedException {
    ParsedFlags given = invocation.given;
    if (!given.has(Flag.CONFIG)
        || Stream.of(
                Flag.SINK_URI,
                Flag.SCHEMA_REGISTRY,
                Flag.TARGET_TS,
                Flag.PARALLELISM,
                Flag.FLINK_SETTING)
            .anyMatch(given::has)) {
      throw Exit.BAD_INPUT.because(
          "Feed %s has no record, so update can change only filter.rules and snapshot-rate: give --config, and no other setting. For the rest, restart its job with other arguments."
              .formatted(feed.id()));
    }
    FeedConfig config = JobArguments.config(given);
    TikvCluster cluster = invocation.cluster(given);
    Requests requests = new Requests(invocation, feed, cluster);
    int tables = CatalogScan.at(cluster.pd().timestamp(), cluster, config.tables()).tables().size();
    List<String> changes =
        KEYS.stream().sorted().map(key -> key + ": " + config.effective().get(key)).toList();
    changes.forEach(invocation.terminal::progress);
    invocation.confirm(
        "That filter has %d table(s). The file's other settings stay as the job has them. Change feed %s so?"
            .formatted(tables, feed.id()));
    requests.submit(asks(config));
    report(invocation, feed.id(), changes, requests.awaitPlaced());
  }

  /** Says which tables come and go, and what the destination has against those that come. */
  static void review(Invocation invocation, FeedSettings before, FeedSettings after)
      throws InterruptedException {
    TikvCluster cluster = invocation.cluster(after.asGiven());
    long now = cluster.pd().timestamp();
    FeedOutput output = DestinationChores.outputOf(invocation.given, after.asGiven());
    Set<String> had =
        CatalogScan.at(now, cluster, JobArguments.config(before.asGiven()).tables())
            .tables()
            .keySet();
    Map<String, TableDefinition> added =
        CatalogScan.at(now, cluster, output.config().tables()).tables();
    long leaving = had.stream().filter(name -> !added.containsKey(name)).count();
    added.keySet().removeAll(had);
    if (!added.isEmpty() || leaving > 0) {
      boolean loads = !after.asGiven().required(Flag.STARTUP).equals("latest");
      invocation.terminal.progress(
          "%d table(s) join, %s their existing rows, and %d leave."
              .formatted(added.size(), loads ? "with" : "without", leaving));
    }
    if (!added.isEmpty()) {
      output
          .destination()
          .check(added.values(), output.config().limits().gcTtl())
          .findings()
          .stream()
          .filter(finding -> finding.level() == Finding.Level.ERROR)
          .forEach(
              finding -> invocation.terminal.warn("This may stop the feed. " + finding.text()));
    }
  }

  static void report(Invocation invocation, String id, List<String> changes, long ts) {
    invocation.report(
        "Updated feed %s. Its job has the settings from %s on.".formatted(id, Tso.describe(ts)),
        Map.of("id", id, "changes", changes, "ts", ts));
  }
}
