package io.tideline.codec.catalog;

/** How the catalog follows a {@link DdlType}. */
enum Action {
  CREATE_TABLE,
  DROP_TABLE,
  ADD_OR_DROP_COLUMN,
  MODIFY_COLUMN,
  MULTI_SCHEMA_CHANGE,
  DROP_OR_TRUNCATE_PARTITION,
  /** Any other change within one table name; announced when its job is done. */
  ALTER_TABLE,
  /** Create or alter. */
  DATABASE,
  /** Create or drop. */
  VIEW,
  /** Sequences, policies, resource groups, locks, table modes and TiFlash's progress. */
  UNANNOUNCED,
  RENAME_TABLE,
  EXCHANGE_PARTITION,
  DROP_DATABASE,
  RECOVER_TABLE,
  RECOVER_DATABASE,
  FLASHBACK_CLUSTER,
  /** BR has written a table's definition and rows past TiDB, and has TiDB read it. */
  REFRESH,
  /** Judged by what it does to the catalog. */
  UNKNOWN;

  boolean changesColumns() {
    return this == ADD_OR_DROP_COLUMN || this == MODIFY_COLUMN;
  }
}
