package io.tideline.formats.canal;

import io.tideline.codec.schema.ColumnInfo;
import io.tideline.codec.schema.ColumnType;
import io.tideline.formats.protocol.MysqlTypes;
import java.sql.Types;
import org.jspecify.annotations.Nullable;

/** The words and numbers by which canal-json names column types. */
final class CanalTypes {
  /** An unsigned value above {@code signedMax} is reported as the next wider JDBC type. */
  record Widening(long signedMax, int jdbcType) {}

  private CanalTypes() {}

  static int jdbcType(ColumnInfo column, boolean compatible) {
    if (MysqlTypes.isBytes(column, compatible)) {
      return Types.BLOB;
    }
    return switch (column.type().sqlType()) {
      case TINYINT -> Types.TINYINT;
      case SMALLINT -> Types.SMALLINT;
      case MEDIUMINT, INT, ENUM -> Types.INTEGER;
      case BIGINT -> Types.BIGINT;
      case FLOAT -> Types.REAL;
      case DOUBLE -> Types.DOUBLE;
      case DECIMAL -> Types.DECIMAL;
      case CHAR -> Types.CHAR;
      case TINYTEXT, TEXT, MEDIUMTEXT, LONGTEXT -> Types.CLOB;
      case DATE -> Types.DATE;
      case DATETIME, TIMESTAMP -> Types.TIMESTAMP;
      case TIME -> Types.TIME;
      case BIT, SET -> Types.BIT;
      case VARCHAR, VAR_STRING, YEAR, JSON, VECTOR, UNKNOWN -> Types.VARCHAR;
    };
  }

  static @Nullable Widening widening(ColumnType type) {
    if (!type.unsigned()) {
      return null;
    }
    return switch (type.sqlType()) {
      case TINYINT -> new Widening(Byte.MAX_VALUE, Types.SMALLINT);
      case SMALLINT -> new Widening(Short.MAX_VALUE, Types.INTEGER);
      case INT -> new Widening(Integer.MAX_VALUE, Types.BIGINT);
      case BIGINT -> new Widening(Long.MAX_VALUE, Types.DECIMAL);
      default -> null;
    };
  }

  static String mysqlType(ColumnType type, boolean full) {
    return MysqlTypes.name(type)
        + (full ? MysqlTypes.arguments(type) : "")
        + MysqlTypes.attributes(type);
  }
}
