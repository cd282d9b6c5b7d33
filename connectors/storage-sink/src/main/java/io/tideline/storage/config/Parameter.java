package io.tideline.storage.config;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** TiCDC's settings for storage. The last part of a key is also its name in the URI. */
public enum Parameter {
  PROTOCOL("sink.protocol", null),
  DATE_SEPARATOR("sink.date-separator", "day"),
  PARTITION_SEPARATOR("sink.enable-partition-separator", "true"),
  INDEX_DIGITS("sink.file-index-digit", "20"),
  TERMINATOR("sink.terminator", "\r\n"),
  WORKER_COUNT(In.STORAGE + "worker-count", "16"),
  FLUSH_INTERVAL(In.STORAGE + "flush-interval", null),
  FILE_SIZE(In.STORAGE + "file-size", "67108864"),
  TABLE_ID_AS_PATH(In.STORAGE + "use-table-id-as-path", "false"),
  SPOOL_QUOTA(In.STORAGE + "spool-disk-quota", "10737418240"),
  SPOOL_DIRECTORY(In.STORAGE + "spool-base-dir", null),
  COLUMN_IDS(In.STORAGE + "output-column-id", "false"),
  FLUSH_CONCURRENCY(In.STORAGE + "flush-concurrency", null),
  RAW_CHANGE_EVENT(In.STORAGE + "output-raw-change-event", "false"),
  EXPIRATION_DAYS(In.STORAGE + "file-expiration-days", "0"),
  CLEANUP_SCHEDULE(In.STORAGE + "file-cleanup-cron-spec", null),
  ATOMICITY("sink.transaction-atomicity", "none"),
  DELIMITER(In.CSV + "delimiter", ","),
  QUOTE(In.CSV + "quote", "\""),
  NULL(In.CSV + "null", "\\N"),
  BINARY_ENCODING(In.CSV + "binary-encoding-method", "base64"),
  COMMIT_TS(In.CSV + "include-commit-ts", "false"),
  OLD_VALUE(In.CSV + "output-old-value", "false"),
  HEADER(In.CSV + "output-field-header", "false"),
  HANDLE_KEY(In.CSV + "output-handle-key", "false"),
  TIDB_EXTENSION("sink.kafka-config.codec-config.enable-tidb-extension", "false"),
  ROW_KEY("sink.kafka-config.codec-config.output-row-key", "false"),
  CONTENT_COMPATIBLE("sink.content-compatible", "false"),
  ONLY_UPDATED_COLUMNS("sink.only-output-updated-columns", "false"),
  DELETE_ONLY_KEY("sink.delete-only-output-handle-key-columns", "false"),
  TICDC_COMPATIBLE("ticdc-compatible", "false");

  /** The config file's sections that only this destination reads. */
  public static final List<String> SECTIONS = List.of(In.STORAGE, In.CSV);

  private static final class In {
    static final String STORAGE = "sink.cloud-storage-config.";
    static final String CSV = "sink.csv.";
  }

  private final String key;
  private final @Nullable String fallback;

  Parameter(String key, @Nullable String fallback) {
    this.key = key;
    this.fallback = fallback;
  }

  public static @Nullable Parameter ofKey(String key) {
    return Stream.of(values()).filter(one -> one.key.equals(key)).findFirst().orElse(null);
  }

  static @Nullable Parameter ofName(String name) {
    return Stream.of(values()).filter(one -> one.uriName().equals(name)).findFirst().orElse(null);
  }

  public String key() {
    return key;
  }

  public @Nullable String fallback() {
    return fallback;
  }

  public String uriName() {
    return key.substring(key.lastIndexOf('.') + 1);
  }
}
