package io.tideline.codec.catalog;

import java.util.Arrays;
import java.util.Map;
import java.util.stream.Collectors;

/** The kinds of DDL job, each with TiDB's number for it and the way that the catalog follows it. */
public enum DdlType {
  CREATE_DATABASE(1, Action.DATABASE),
  DROP_DATABASE(2, Action.DROP_DATABASE),
  CREATE_TABLE(3, Action.CREATE_TABLE),
  DROP_TABLE(4, Action.DROP_TABLE),
  ADD_COLUMN(5, Action.ADD_OR_DROP_COLUMN),
  DROP_COLUMN(6, Action.ADD_OR_DROP_COLUMN),
  ADD_INDEX(7, Action.ALTER_TABLE),
  DROP_INDEX(8, Action.ALTER_TABLE),
  ADD_FOREIGN_KEY(9, Action.ALTER_TABLE),
  DROP_FOREIGN_KEY(10, Action.ALTER_TABLE),
  TRUNCATE_TABLE(11, Action.ALTER_TABLE),
  MODIFY_COLUMN(12, Action.MODIFY_COLUMN),
  REBASE_AUTO_ID(13, Action.ALTER_TABLE),
  RENAME_TABLE(14, Action.RENAME_TABLE),
  SET_DEFAULT(15, Action.ALTER_TABLE),
  SHARD_ROW_ID(16, Action.ALTER_TABLE),
  MODIFY_TABLE_COMMENT(17, Action.ALTER_TABLE),
  RENAME_INDEX(18, Action.ALTER_TABLE),
  ADD_PARTITION(19, Action.ALTER_TABLE),
  DROP_PARTITION(20, Action.DROP_OR_TRUNCATE_PARTITION),
  CREATE_VIEW(21, Action.VIEW),
  MODIFY_TABLE_CHARSET(22, Action.ALTER_TABLE),
  TRUNCATE_PARTITION(23, Action.DROP_OR_TRUNCATE_PARTITION),
  DROP_VIEW(24, Action.VIEW),
  RECOVER_TABLE(25, Action.RECOVER_TABLE),
  MODIFY_DATABASE_CHARSET(26, Action.DATABASE),
  LOCK_TABLE(27, Action.UNANNOUNCED),
  UNLOCK_TABLE(28, Action.UNANNOUNCED),
  REPAIR_TABLE(29, Action.ALTER_TABLE),
  SET_TIFLASH_REPLICA(30, Action.ALTER_TABLE),
  UPDATE_TIFLASH_STATUS(31, Action.UNANNOUNCED),
  ADD_PRIMARY_KEY(32, Action.ALTER_TABLE),
  DROP_PRIMARY_KEY(33, Action.ALTER_TABLE),
  CREATE_SEQUENCE(34, Action.UNANNOUNCED),
  ALTER_SEQUENCE(35, Action.UNANNOUNCED),
  DROP_SEQUENCE(36, Action.UNANNOUNCED),
  MODIFY_AUTO_ID_CACHE(39, Action.ALTER_TABLE),
  REBASE_AUTO_RANDOM(40, Action.ALTER_TABLE),
  ALTER_INDEX_VISIBILITY(41, Action.ALTER_TABLE),
  EXCHANGE_PARTITION(42, Action.EXCHANGE_PARTITION),
  ADD_CHECK(43, Action.ALTER_TABLE),
  DROP_CHECK(44, Action.ALTER_TABLE),
  ALTER_CHECK(45, Action.ALTER_TABLE),
  RENAME_TABLES(47, Action.RENAME_TABLE),
  ALTER_TABLE_ATTRIBUTES(49, Action.ALTER_TABLE),
  ALTER_PARTITION_ATTRIBUTES(50, Action.ALTER_TABLE),
  CREATE_PLACEMENT_POLICY(51, Action.UNANNOUNCED),
  ALTER_PLACEMENT_POLICY(52, Action.UNANNOUNCED),
  DROP_PLACEMENT_POLICY(53, Action.UNANNOUNCED),
  ALTER_PARTITION_PLACEMENT(54, Action.ALTER_TABLE),
  MODIFY_DATABASE_PLACEMENT(55, Action.DATABASE),
  ALTER_TABLE_PLACEMENT(56, Action.ALTER_TABLE),
  CACHE_TABLE(57, Action.ALTER_TABLE),
  ALTER_STATS_OPTIONS(58, Action.ALTER_TABLE),
  UNCACHE_TABLE(59, Action.ALTER_TABLE),
  CREATE_TABLES(60, Action.CREATE_TABLE),
  MULTI_SCHEMA_CHANGE(61, Action.MULTI_SCHEMA_CHANGE),
  FLASHBACK_CLUSTER(62, Action.FLASHBACK_CLUSTER),
  RECOVER_DATABASE(63, Action.RECOVER_DATABASE),
  REORGANIZE_PARTITION(64, Action.ALTER_TABLE),
  ALTER_TTL(65, Action.ALTER_TABLE),
  REMOVE_TTL(67, Action.ALTER_TABLE),
  CREATE_RESOURCE_GROUP(68, Action.UNANNOUNCED),
  ALTER_RESOURCE_GROUP(69, Action.UNANNOUNCED),
  DROP_RESOURCE_GROUP(70, Action.UNANNOUNCED),
  ALTER_PARTITIONING(71, Action.ALTER_TABLE),
  REMOVE_PARTITIONING(72, Action.ALTER_TABLE),
  ADD_VECTOR_INDEX(73, Action.ALTER_TABLE),
  ALTER_TABLE_MODE(75, Action.UNANNOUNCED),
  REFRESH_META(76, Action.REFRESH),
  ALTER_TABLE_AFFINITY(78, Action.ALTER_TABLE),
  ADD_FULLTEXT_INDEX(230, Action.UNKNOWN),
  ADD_HYBRID_INDEX(231, Action.UNKNOWN),
  /** A number that this release does not know. {@link Ddl#code} keeps it. */
  UNKNOWN(0, Action.UNKNOWN);

  private static final Map<Integer, DdlType> BY_CODE =
      Arrays.stream(values()).collect(Collectors.toUnmodifiableMap(DdlType::code, type -> type));

  private final int code;
  private final Action action;

  DdlType(int code, Action action) {
    this.code = code;
    this.action = action;
  }

  public static DdlType of(int code) {
    return BY_CODE.getOrDefault(code, UNKNOWN);
  }

  public int code() {
    return code;
  }

  /** Whether it brings a table name into being. */
  public boolean namesTable() {
    return action == Action.CREATE_TABLE || action == Action.RENAME_TABLE || this == RECOVER_TABLE;
  }

  boolean addsIndex() {
    return this == ADD_INDEX || this == ADD_PRIMARY_KEY;
  }

  Action action() {
    return action;
  }
}
