package io.tideline.job.config;

import io.tideline.core.settings.BadInputException;
import io.tideline.job.journal.RunJournal;
import io.tideline.source.settings.SourceSettings;
import io.tideline.tikv.ClusterAccess;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The job's command line.
 *
 * @param epoch set when {@code tideline} submits the job, having fixed the epoch in its record
 */
public record JobArguments(
    ClusterAccess access,
    String sinkUri,
    String feedId,
    FeedConfig config,
    ReadRangeFlags range,
    Repairs repairs,
    @Nullable Long epoch,
    RunJournal journal) {
  public static final Syntax SYNTAX =
      new Syntax(
          "flink run tideline.jar --pd ADDRESSES --sink-uri URI --changefeed-id ID",
          "Sends a TiDB cluster's changes to a destination, exactly once.",
          List.of(
              Flag.PD,
              Flag.CA,
              Flag.CERT,
              Flag.KEY,
              Flag.SINK_URI,
              Flag.CHANGEFEED_ID,
              Flag.CONFIG,
              Flag.STARTUP,
              Flag.START_TS,
              Flag.TARGET_TS,
              Flag.OVERWRITE_CHECKPOINT_TS,
              Flag.RESNAPSHOT,
              Flag.SKIP_TXN,
              Flag.EPOCH,
              Flag.JOURNAL,
              Flag.CONFIG_TEXT),
          List.of());

  public static JobArguments parse(String... args) {
    return of(SYNTAX.parse(args));
  }

  public static JobArguments of(ParsedFlags given) {
    return new JobArguments(
        ClusterFlags.parse(given),
        given.required(Flag.SINK_URI),
        feedId(given),
        config(given),
        ReadRangeFlags.parse(given),
        Repairs.parse(given),
        given.has(Flag.EPOCH) ? Long.valueOf(given.required(Flag.EPOCH)) : null,
        new RunJournal(given.text(Flag.JOURNAL)));
  }

  public static String feedId(ParsedFlags given) {
    String id = given.required(Flag.CHANGEFEED_ID);
    if (!SourceSettings.isFeedId(id)) {
      throw new BadInputException(
          "--changefeed-id must be %s, such as shop-to-kafka."
              .formatted(SourceSettings.FEED_ID_RULE));
    }
    return id;
  }

  public static FeedConfig config(ParsedFlags given) {
    if (given.has(Flag.CONFIG_TEXT)) {
      return FeedConfig.stored(
          given.text(Flag.CONFIG, "The config"), given.text(Flag.CONFIG_TEXT, ""));
    }
    return given.has(Flag.CONFIG)
        ? FeedConfig.read(Path.of(given.text(Flag.CONFIG, "")))
        : FeedConfig.defaults();
  }
}
