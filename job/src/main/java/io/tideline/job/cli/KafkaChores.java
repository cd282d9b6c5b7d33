package io.tideline.job.cli;

import io.tideline.job.FeedOutput;
import io.tideline.job.cli.records.FeedSettings;
import io.tideline.job.config.BadInputException;
import io.tideline.job.config.FeedConfig;
import io.tideline.job.config.Flag;
import io.tideline.job.config.JobArguments;
import io.tideline.job.config.ParsedFlags;
import io.tideline.kafka.delivery.KafkaSetupException;
import io.tideline.source.enumerator.CatalogScan;
import io.tideline.tikv.TikvCluster;
import io.tideline.tikv.TikvException;
import org.jspecify.annotations.Nullable;

/** What commands ask of Kafka beside their work. An outage stops none of them. */
final class KafkaChores {
  private KafkaChores() {}

  /** The job warns of the same, but only in the JobManager's output. */
  static void warnOfCollisions(Invocation invocation, FeedSettings settings)
      throws InterruptedException {
    ParsedFlags flags = settings.asGiven();
    FeedConfig config = JobArguments.config(flags);
    FeedOutput output = new FeedOutput(flags.required(Flag.SINK_URI), config);
    if (!output.derivesTopics()) {
      return;
    }
    try {
      TikvCluster cluster = invocation.cluster(flags);
      output
          .planTopics(
              CatalogScan.at(cluster.pd().timestamp(), cluster, config.tables()).tables().values())
          .warnings()
          .forEach(invocation.terminal::warn);
    } catch (TikvException e) {
      invocation.terminal.warn("Topic names were not checked for collisions. " + e.getMessage());
    }
  }

  /**
   * For a removed feed whose job has ended. The command's own URI and config file come before the
   * stored ones, which lack their literal secrets. Returns whether a transaction was open.
   */
  static boolean abortTransactions(Invocation invocation, String id, @Nullable FeedSettings stored)
      throws InterruptedException {
    ParsedFlags given = invocation.given;
    ParsedFlags known = stored == null ? given : stored.asGiven();
    ParsedFlags uri = given.has(Flag.SINK_URI) ? given : known;
    if (!uri.has(Flag.SINK_URI)) {
      return false;
    }
    try {
      FeedConfig config = JobArguments.config(given.has(Flag.CONFIG) ? given : known);
      return new FeedOutput(SettingsEditor.sinkUri(uri), config).abortTransactions(id) > 0;
    } catch (KafkaSetupException | BadInputException e) {
      invocation.terminal.warn(
          "A Kafka transaction that the feed may have left open holds read_committed consumers up until its transaction-timeout. To end it sooner, run this again with --pd, --sink-uri and --config. "
              + e.getMessage());
      return false;
    }
  }
}
