package io.tideline.storage.config;

import static io.tideline.storage.config.Parameter.ATOMICITY;
import static io.tideline.storage.config.Parameter.CLEANUP_SCHEDULE;
import static io.tideline.storage.config.Parameter.COLUMN_IDS;
import static io.tideline.storage.config.Parameter.DATE_SEPARATOR;
import static io.tideline.storage.config.Parameter.EXPIRATION_DAYS;
import static io.tideline.storage.config.Parameter.FILE_SIZE;
import static io.tideline.storage.config.Parameter.FLUSH_CONCURRENCY;
import static io.tideline.storage.config.Parameter.FLUSH_INTERVAL;
import static io.tideline.storage.config.Parameter.INDEX_DIGITS;
import static io.tideline.storage.config.Parameter.PARTITION_SEPARATOR;
import static io.tideline.storage.config.Parameter.RAW_CHANGE_EVENT;
import static io.tideline.storage.config.Parameter.SPOOL_DIRECTORY;
import static io.tideline.storage.config.Parameter.SPOOL_QUOTA;
import static io.tideline.storage.config.Parameter.TABLE_ID_AS_PATH;
import static io.tideline.storage.config.Parameter.WORKER_COUNT;

import io.tideline.core.destination.SinkConfig;
import io.tideline.core.rules.Dispatcher;
import io.tideline.core.rules.TableRules;
import io.tideline.core.settings.RawSetting;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Everything that the sink URI and the config file say to this destination.
 *
 * @param spoolDirectory null for Flink's directory for temporary files
 * @param effective the settings by key, without secrets
 */
public record StorageSettings(
    Location location,
    LineSettings lines,
    Paths paths,
    boolean columnIds,
    int workers,
    int fileBytes,
    long spoolBytes,
    @Nullable String spoolDirectory,
    TableRules rules,
    List<String> notes,
    Map<String, String> effective)
    implements Serializable {

  /**
   * The levels of a data file's path.
   *
   * @param datePattern empty for no date level
   */
  public record Paths(boolean byTableId, boolean byPartition, String datePattern, int digits)
      implements Serializable {}

  /**
   * @throws IllegalArgumentException with the cause and the fix
   */
  public static StorageSettings parse(String sinkUri, SinkConfig config) {
    StorageUri uri = StorageUri.parse(sinkUri);
    Options options = new Options(config.values(), uri.settings());
    refuseUnsupported(options);
    if (config.rules().dispatchers().stream().anyMatch(Dispatcher::isForKafka)) {
      options.notes.add("The topics and partitions in sink.dispatchers have no effect on files");
    }
    return new StorageSettings(
        Access.locationOf(uri, options),
        LineSettings.of(options),
        paths(options),
        options.get(COLUMN_IDS).flag(),
        (int) options.number(WORKER_COUNT, 1, 512),
        (int) options.number(FILE_SIZE, 1 << 10, 512 << 20),
        options.number(SPOOL_QUOTA, 1 << 20, 1L << 50),
        options.has(SPOOL_DIRECTORY) ? spoolDirectory(options.get(SPOOL_DIRECTORY)) : null,
        config.rules(),
        options.notes,
        options.effective);
  }

  private static Paths paths(Options options) {
    return new Paths(
        options.get(TABLE_ID_AS_PATH).flag(),
        options.get(PARTITION_SEPARATOR).flag(),
        switch (options.get(DATE_SEPARATOR).oneOf("none", "year", "month", "day")) {
          case "year" -> "uuuu";
          case "month" -> "uuuu-MM";
          case "day" -> "uuuu-MM-dd";
          default -> "";
        },
        (int) options.number(INDEX_DIGITS, 6, 20));
  }

  private static @Nullable String spoolDirectory(RawSetting given) {
    if (!given.value().isEmpty() && !given.value().startsWith("/")) {
      throw given.error("must be an absolute path");
    }
    return given.value().isEmpty() ? null : given.value();
  }

  private static void refuseUnsupported(Options options) {
    if (options.peek(RAW_CHANGE_EVENT).flag()) {
      throw options
          .peek(RAW_CHANGE_EVENT)
          .error(
              "is not supported: an update of a unique key is always a delete and an insert; remove it");
    }
    if (!options.peek(EXPIRATION_DAYS).value().equals("0")) {
      throw options
          .peek(EXPIRATION_DAYS)
          .error(
              "is not supported: a feed deletes no file that it has published; remove it, and expire the data files with a lifecycle rule of the bucket");
    }
    if (!List.of("", "none").contains(options.peek(ATOMICITY).value())) {
      throw options
          .peek(ATOMICITY)
          .error(
              "must be none: a transaction can span files; remove it, and load up to the checkpoint-ts in the file metadata");
    }
    options.ignore(
        "here: each Flink checkpoint publishes files, so set execution.checkpointing.interval",
        FLUSH_INTERVAL);
    options.ignore("without file-expiration-days", CLEANUP_SCHEDULE);
    options.ignore("here; worker-count says how many files are sent at once", FLUSH_CONCURRENCY);
  }
}
