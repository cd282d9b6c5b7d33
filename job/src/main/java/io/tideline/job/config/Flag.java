package io.tideline.job.config;

import org.jspecify.annotations.Nullable;

/** The flags of the job and of the command line, under TiCDC's names where it has them. */
public enum Flag {
  PD("--pd", "ADDRESSES", "PD members, as host:port[,host:port]."),
  CA("--ca", "FILE", "The CA of PD and TiKV, as PEM. Turns TLS on."),
  CERT("--cert", "FILE", "The client certificate for PD and TiKV, as PEM."),
  KEY("--key", "FILE", "Its private key, as PEM."),
  SINK_URI(
      "--sink-uri",
      "URI",
      "kafka://host:port/topic?protocol=canal-json, or mysql://user:password@host:port/"),
  CHANGEFEED_ID("-c --changefeed-id", "ID", "The feed's name: letters, digits and hyphens."),
  CONFIG("--config", "FILE", "A TOML file with filter rules and other settings."),
  STARTUP(
      "--startup",
      "MODE",
      "initial: existing rows, then changes. latest: changes only. snapshot: existing rows only. Default initial, or latest with a given start."),
  START_TS("--start-ts", "TIME", "A TSO, or a date and time; default now. A restore ignores it."),
  TARGET_TS("--target-ts", "TIME", "Finish once everything up to here is delivered; 0 for never."),
  OVERWRITE_CHECKPOINT_TS(
      "--overwrite-checkpoint-ts",
      "TIME",
      "Go on from this TSO, date and time, or now, without the feed's state. It skips or repeats changes."),
  RESNAPSHOT("--resnapshot", "DB.TABLE", "Send this table's rows anew. May be repeated."),
  SKIP_TXN("--skip-txn", "START_TS", "Drop the rows of this transaction. May be repeated."),

  TABLE("--table", "DB.TABLE", "The table, by its name in the destination."),
  FROM_KEY(
      "--from", "KEY", "The lowest primary key to send, if that is one clustered integer column."),
  TO_KEY("--to", "KEY", "The highest."),
  REPAIR("--repair", null, "Have the feed send again what differs."),
  SERVE(
      "--serve",
      "HOST:PORT",
      "Keep running, and serve the feeds' safe points to Prometheus at /metrics."),
  FLINK("--flink", "URL", "Flink's REST address. Default $TIDELINE_FLINK."),
  RECORDS(
      "--records",
      "URI",
      "Where feed records, checkpoints and savepoints go. Default $TIDELINE_RECORDS, or tideline/ in the cluster's checkpoint directory."),
  SCHEMA_REGISTRY(
      "--schema-registry", "URL", "For avro: added to --sink-uri as its schema-registry."),
  PARALLELISM("-p --parallelism", "N", "The job's parallelism."),
  FLINK_SETTING(
      "-D",
      "KEY=VALUE",
      "A Flink setting for this job; an empty value unsets it. May be repeated."),
  FROM_SAVEPOINT(
      "--from-savepoint", "PATH", "Go on from here instead of the newest checkpoint or savepoint."),
  KEEP(
      "--keep",
      "DURATION",
      "How long the savepoint stays restorable, such as 6h. Default the feed's gc-ttl."),
  TIMEOUT("--timeout", "DURATION", "How long to wait for Flink at each step. Default 2m."),
  THREADS(
      "--threads",
      "N",
      "How many tables, and how many of TiKV's regions, are read at once. Default 4."),
  NO_CONFIRM("--no-confirm", null, "Do not ask before changing anything."),
  ALL("-a --all", null, "Show finished and removed feeds too."),
  SIMPLE("-s --simple", null, "Show only state, checkpoint and error."),
  WATCH("--watch", null, "Show it again every two seconds, for as long as the feed runs."),
  WAIT("--wait", null, "Follow the load until the destination has all existing rows."),
  PRINT_CONFIG("--print-config", null, "Print only the config file, for update --config."),
  OFFLINE("--offline", null, "Connect to nothing, and print the effective settings."),
  JSON("--json", null, "Print JSON, for scripts."),

  // Internal: how the command line speaks to the job jar of its own release.
  EPOCH("--internal-epoch", "TSO", ""),
  JOURNAL("--internal-journal", "URI", ""),
  CONFIG_TEXT("--internal-config", "TOML", "");

  private final String names;
  private final @Nullable String label;
  private final String description;

  Flag(String names, @Nullable String label, String description) {
    this.names = names;
    this.label = label;
    this.description = description;
  }

  String[] names() {
    return names.split(" ", -1);
  }

  /** Null for a switch. */
  @Nullable String label() {
    return label;
  }

  String description() {
    return description;
  }

  boolean repeats() {
    return this == RESNAPSHOT || this == SKIP_TXN || this == FLINK_SETTING;
  }

  /** The long name. */
  @Override
  public String toString() {
    return names.substring(names.indexOf(' ') + 1);
  }
}
