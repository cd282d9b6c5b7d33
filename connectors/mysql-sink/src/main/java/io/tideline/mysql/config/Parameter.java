package io.tideline.mysql.config;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A setting, by its name in the sink URI and its key in the config file. Either may be missing. */
public enum Parameter {
  WORKER_COUNT("worker-count"),
  MAX_TXN_ROW("max-txn-row"),
  TIDB_TXN_MODE("tidb-txn-mode"),
  SSL_CA("ssl-ca"),
  SSL_CERT("ssl-cert"),
  SSL_KEY("ssl-key"),
  TIMEOUT("timeout"),
  READ_TIMEOUT("read-timeout"),
  WRITE_TIMEOUT("write-timeout"),
  SAFE_MODE("safe-mode", "sink.safe-mode"),
  TRANSACTION_ATOMICITY("transaction-atomicity", "sink.transaction-atomicity"),
  SYNC_POINT(null, "enable-sync-point"),
  SYNC_POINT_INTERVAL(null, "sync-point-interval"),
  SYNC_POINT_RETENTION(null, "sync-point-retention"),
  BDR_MODE(null, "bdr-mode");

  /** TiCDC's parameters that tune what is decided here without them. */
  static final List<String> WITHOUT_EFFECT =
      List.of(
          "max-multi-update-row",
          "max-multi-update-row-size",
          "time-zone",
          "batch-dml-enable",
          "multi-stmt-enable",
          "cache-prep-stmts",
          "has-vector-type",
          "enable-ddl-ts",
          "where-clause",
          "async-ddl-timeout");

  final @Nullable String inUri;
  private final String key;

  Parameter(String name) {
    this(name, "sink.mysql-config." + name);
  }

  Parameter(@Nullable String inUri, String key) {
    this.inUri = inUri;
    this.key = key;
  }

  public String key() {
    return key;
  }
}
