package io.tideline.core.rules;

import io.tideline.codec.catalog.DdlType;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** The words of {@code ignore-event}, and the types of DDL that they stand for. */
public final class EventKinds {
  static final String ALL_ROWS = "all dml";

  private static final String ALL_DDL = "all ddl";
  private static final Map<String, List<DdlType>> TYPES = new HashMap<>();

  /**
   * Table options, checks and attributes: announced here, but not by TiCDC, which has no word for
   * them.
   */
  private static final Set<DdlType> UNNAMED_ALTERATIONS =
      Set.of(
          DdlType.SHARD_ROW_ID,
          DdlType.REPAIR_TABLE,
          DdlType.SET_TIFLASH_REPLICA,
          DdlType.MODIFY_AUTO_ID_CACHE,
          DdlType.REBASE_AUTO_RANDOM,
          DdlType.ADD_CHECK,
          DdlType.DROP_CHECK,
          DdlType.ALTER_CHECK,
          DdlType.ALTER_TABLE_ATTRIBUTES,
          DdlType.ALTER_PARTITION_ATTRIBUTES,
          DdlType.ALTER_PARTITION_PLACEMENT,
          DdlType.ALTER_TABLE_PLACEMENT,
          DdlType.CACHE_TABLE,
          DdlType.ALTER_STATS_OPTIONS,
          DdlType.UNCACHE_TABLE,
          DdlType.ADD_VECTOR_INDEX);

  static {
    name("create schema", DdlType.CREATE_DATABASE);
    name("create database", DdlType.CREATE_DATABASE);
    name("drop schema", DdlType.DROP_DATABASE);
    name("drop database", DdlType.DROP_DATABASE);
    name("modify schema charset and collate", DdlType.MODIFY_DATABASE_CHARSET);
    name("create table", DdlType.CREATE_TABLE, DdlType.CREATE_TABLES);
    name("drop table", DdlType.DROP_TABLE);
    name("truncate table", DdlType.TRUNCATE_TABLE);
    name("rename table", DdlType.RENAME_TABLE, DdlType.RENAME_TABLES);
    name("recover table", DdlType.RECOVER_TABLE);
    name("create view", DdlType.CREATE_VIEW);
    name("drop view", DdlType.DROP_VIEW);
    name("add column", DdlType.ADD_COLUMN);
    name("drop column", DdlType.DROP_COLUMN);
    name("modify column", DdlType.MODIFY_COLUMN);
    name("set default value", DdlType.SET_DEFAULT);
    name("create index", DdlType.ADD_INDEX);
    name("drop index", DdlType.DROP_INDEX);
    name("rename index", DdlType.RENAME_INDEX);
    name("alter index visibility", DdlType.ALTER_INDEX_VISIBILITY);
    name("add fulltext index", DdlType.ADD_FULLTEXT_INDEX);
    name("create hybrid index", DdlType.ADD_HYBRID_INDEX);
    name("add primary key", DdlType.ADD_PRIMARY_KEY);
    name("drop primary key", DdlType.DROP_PRIMARY_KEY);
    name("add foreign key", DdlType.ADD_FOREIGN_KEY);
    name("drop foreign key", DdlType.DROP_FOREIGN_KEY);
    name("rebase auto id", DdlType.REBASE_AUTO_ID);
    name("modify table comment", DdlType.MODIFY_TABLE_COMMENT);
    name("modify table charset and collate", DdlType.MODIFY_TABLE_CHARSET);
    name("add table partition", DdlType.ADD_PARTITION);
    name("drop table partition", DdlType.DROP_PARTITION);
    name("truncate table partition", DdlType.TRUNCATE_PARTITION);
    name("exchange table partition", DdlType.EXCHANGE_PARTITION);
    name("reorganize table partition", DdlType.REORGANIZE_PARTITION);
    name("alter table partitioning", DdlType.ALTER_PARTITIONING);
    name("remove table partitioning", DdlType.REMOVE_PARTITIONING);
    name("alter ttl info", DdlType.ALTER_TTL);
    name("alter ttl remove", DdlType.REMOVE_TTL);
    name("multi schema change", DdlType.MULTI_SCHEMA_CHANGE);
    name(
        "alter table",
        DdlType.ADD_COLUMN,
        DdlType.DROP_COLUMN,
        DdlType.ADD_INDEX,
        DdlType.DROP_INDEX,
        DdlType.MODIFY_COLUMN,
        DdlType.REBASE_AUTO_ID,
        DdlType.RENAME_TABLE,
        DdlType.SET_DEFAULT,
        DdlType.MODIFY_TABLE_COMMENT,
        DdlType.RENAME_INDEX,
        DdlType.ADD_PARTITION,
        DdlType.DROP_PARTITION,
        DdlType.MODIFY_TABLE_CHARSET,
        DdlType.TRUNCATE_PARTITION,
        DdlType.ADD_PRIMARY_KEY,
        DdlType.DROP_PRIMARY_KEY,
        DdlType.ALTER_INDEX_VISIBILITY,
        DdlType.EXCHANGE_PARTITION,
        DdlType.RENAME_TABLES,
        DdlType.MULTI_SCHEMA_CHANGE,
        DdlType.REORGANIZE_PARTITION,
        DdlType.ALTER_TTL,
        DdlType.REMOVE_TTL,
        DdlType.ALTER_PARTITIONING,
        DdlType.REMOVE_PARTITIONING);
  }

  private EventKinds() {}

  public static Set<String> words() {
    Set<String> words = new TreeSet<>(TYPES.keySet());
    words.addAll(List.of(ALL_ROWS, ALL_DDL, "insert", "update", "delete"));
    return words;
  }

  public static boolean isSentByTicdc(DdlType type) {
    return TYPES.values().stream().anyMatch(types -> types.contains(type));
  }

  static boolean covers(String word, DdlType type) {
    return word.equals(ALL_DDL)
        || TYPES.getOrDefault(word, List.of()).contains(type)
        || (word.equals("alter table") && UNNAMED_ALTERATIONS.contains(type));
  }

  private static void name(String word, DdlType... types) {
    TYPES.put(word, Arrays.asList(types));
  }
}
