package io.tideline.job.cli;

import io.tideline.core.destination.DestinationException;
import io.tideline.core.destination.Destinations;
import io.tideline.core.settings.BadInputException;
import io.tideline.job.cli.records.FeedRecord;
import io.tideline.job.cli.records.FeedSettings;
import io.tideline.job.config.FeedOutput;
import io.tideline.job.config.Flag;
import io.tideline.job.config.JobArguments;
import io.tideline.job.config.ParsedFlags;
import io.tideline.source.enumerator.CatalogScan;
import io.tideline.tikv.TikvException;
import io.tideline.tikv.cluster.TikvCluster;
import java.net.URI;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** What commands ask of a destination beside their work. An outage stops none of them. */
final class DestinationChores {
  private DestinationChores() {}

  /** The job warns of the same, but only in the JobManager's output. */
  static void warn(Invocation invocation, FeedSettings settings) throws InterruptedException {
    ParsedFlags flags = settings.asGiven();
    FeedOutput output = FeedOutput.of(flags);
    try {
      TikvCluster cluster = invocation.cluster(flags);
      output
          .destination()
          .warnings(
              () ->
                  CatalogScan.at(cluster.pd().timestamp(), cluster, output.config().tables())
                      .tables()
                      .values())
          .forEach(invocation.terminal::warn);
    } catch (TikvException e) {
      invocation.terminal.warn(
          "The tables were not held against the destination. " + e.getMessage());
    }
  }

  /** The jar that holds the feed's destination holds the whole job too. */
  static Path jobJar(FeedSettings settings) {
    // A test that runs the command line from its classes names the jar.
    String named = System.getProperty("tideline.jar");
    if (named != null) {
      return Path.of(named);
    }
    Class<?> factory = Destinations.of(settings.asGiven().required(Flag.SINK_URI)).getClass();
    return Path.of(
        URI.create(factory.getProtectionDomain().getCodeSource().getLocation().toString()));
  }

  /**
   * The command's own URI and config file come before the stored ones, which lack their literal
   * secrets.
   */
  static FeedOutput outputOf(ParsedFlags given, ParsedFlags stored) {
    return FeedOutput.of(
        SettingsEditor.sinkUri(given.has(Flag.SINK_URI) ? given : stored),
        JobArguments.config(given.has(Flag.CONFIG) ? given : stored));
  }

  /** For a first start that failed, and whose job has ended. */
  static void withdraw(Invocation invocation, FeedRecord record) throws InterruptedException {
    try {
      outputOf(invocation.given, record.settings().asGiven())
          .destination()
          .withdraw(record.id(), record.run().epoch());
    } catch (DestinationException | BadInputException e) {
      invocation.terminal.warn(
          e.getMessage()
              + " To clean up the destination, run tideline remove with --pd and --sink-uri.");
    }
  }

  /** For a removed feed whose job has ended. Returns whether there was anything to clean up. */
  static boolean remove(Invocation invocation, String id, @Nullable FeedSettings stored)
      throws InterruptedException {
    ParsedFlags given = invocation.given;
    ParsedFlags known = stored == null ? given : stored.asGiven();
    if (!given.has(Flag.SINK_URI) && !known.has(Flag.SINK_URI)) {
      return false;
    }
    try {
      return outputOf(given, known).destination().remove(id);
    } catch (DestinationException | BadInputException e) {
      invocation.terminal.warn(
          e.getMessage()
              + " To clean up the destination, run this again with --pd, --sink-uri and --config.");
      return false;
    }
  }
}
