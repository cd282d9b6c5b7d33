package io.tideline.iceberg.config;

import org.jspecify.annotations.Nullable;

/** A setting of the feed's own, as opposed to a property of the catalog. */
public enum Parameter {
  COMMIT_INTERVAL("commit-interval", "1m"),
  COMPACT_AFTER_COMMITS("compact-after-commits", "10"),
  UPKEEP("upkeep", "true"),
  UPKEEP_INTERVAL("upkeep-interval", "10m"),
  SNAPSHOT_RETENTION("snapshot-retention", "24h"),
  ORPHAN_AGE("orphan-age", "72h"),
  SYNC_POINT(null, "enable-sync-point", "false"),
  SYNC_POINT_INTERVAL(null, "sync-point-interval", "10m"),
  SYNC_POINT_RETENTION(null, "sync-point-retention", "24h");

  /** The config file's list of partitionings and table properties. */
  public static final String TABLES = "sink.iceberg-config.tables";

  final @Nullable String inUri;
  final String fallback;
  private final String key;

  Parameter(String name, String fallback) {
    this(name, "sink.iceberg-config." + name, fallback);
  }

  Parameter(@Nullable String inUri, String key, String fallback) {
    this.inUri = inUri;
    this.key = key;
    this.fallback = fallback;
  }

  /** In the config file. */
  public String key() {
    return key;
  }
}
