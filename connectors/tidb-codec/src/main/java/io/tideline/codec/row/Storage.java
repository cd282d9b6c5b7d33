package io.tideline.codec.row;

import io.tideline.codec.CodecException;
import io.tideline.codec.schema.ColumnInfo;

/** How a column's values are stored. */
enum Storage {
  SIGNED,
  UNSIGNED,
  FLOATING,
  STRING,
  DECIMAL,
  JSON,
  VECTOR;

  static Storage of(ColumnInfo column) {
    return switch (column.type().sqlType()) {
      case TINYINT, SMALLINT, MEDIUMINT, INT, BIGINT ->
          column.type().unsigned() ? UNSIGNED : SIGNED;
      // YEAR is flagged unsigned, but stored signed.
      case YEAR, TIME -> SIGNED;
      case DATE, DATETIME, TIMESTAMP, BIT, ENUM, SET -> UNSIGNED;
      case FLOAT, DOUBLE -> FLOATING;
      case CHAR, VARCHAR, VAR_STRING, TINYTEXT, TEXT, MEDIUMTEXT, LONGTEXT -> STRING;
      case DECIMAL -> DECIMAL;
      case JSON -> JSON;
      case VECTOR -> VECTOR;
      case UNKNOWN ->
          throw new CodecException(
              "column `" + column.name() + "` has a type that TiDB 8.5 does not have");
    };
  }

  boolean isInteger() {
    return this == SIGNED || this == UNSIGNED;
  }
}
