package io.tideline.formats.protocol;

import io.tideline.codec.catalog.DdlType;

/** The words by which canal-json and the simple protocol name statements. */
public final class StatementTypes {
  private StatementTypes() {}

  /** The {@code type} of a DDL message, from TiDB's action type. */
  public static String of(DdlType type) {
    return switch (type) {
      case CREATE_TABLE -> "CREATE";
      case DROP_TABLE -> "ERASE";
      case TRUNCATE_TABLE -> "TRUNCATE";
      case RENAME_TABLE, RENAME_TABLES -> "RENAME";
      case ADD_INDEX, ADD_FOREIGN_KEY, ADD_PRIMARY_KEY -> "CINDEX";
      case DROP_INDEX, DROP_FOREIGN_KEY, DROP_PRIMARY_KEY -> "DINDEX";
      case ADD_COLUMN,
          DROP_COLUMN,
          MODIFY_COLUMN,
          REBASE_AUTO_ID,
          SET_DEFAULT,
          MODIFY_TABLE_COMMENT,
          RENAME_INDEX,
          ADD_PARTITION,
          DROP_PARTITION,
          MODIFY_TABLE_CHARSET,
          TRUNCATE_PARTITION,
          ALTER_INDEX_VISIBILITY,
          MULTI_SCHEMA_CHANGE,
          REORGANIZE_PARTITION,
          ALTER_PARTITIONING,
          REMOVE_PARTITIONING ->
          "ALTER";
      default -> "QUERY";
    };
  }
}
