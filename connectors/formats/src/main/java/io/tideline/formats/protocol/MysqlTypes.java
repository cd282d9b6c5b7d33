package io.tideline.formats.protocol;

import static java.util.stream.Collectors.joining;

import io.tideline.codec.schema.ColumnInfo;
import io.tideline.codec.schema.ColumnType;
import io.tideline.codec.schema.SqlType;
import java.util.Locale;

/** Column types as MySQL names them. */
public final class MysqlTypes {
  private MysqlTypes() {}

  /**
   * @param compatible whether to go by TiCDC's flag, and so take {@code VARCHAR(n) BINARY} for
   *     bytes
   */
  public static boolean isBytes(ColumnInfo column, boolean compatible) {
    return column.type().isBinaryString()
        || (compatible && column.type().sqlType().isString() && column.declared().binaryFlag());
  }

  /** Such as {@code varbinary}. */
  public static String name(ColumnType type) {
    String name = type.sqlType().name().toLowerCase(Locale.ROOT);
    return type.isBinaryString() ? name.replace("text", "blob").replace("char", "binary") : name;
  }

  /** Such as {@code (10,2)}, or nothing. */
  public static String arguments(ColumnType type) {
    String length = type.length() < 0 ? "" : "(" + type.length() + ")";
    String both = "(" + type.length() + "," + Math.max(0, type.scale()) + ")";
    return switch (type.sqlType()) {
      case ENUM, SET ->
          type.elements().stream()
              .map(label -> "'" + label.replace("'", "''") + "'")
              .collect(joining(",", "(", ")"));
      case DATETIME, TIMESTAMP, TIME -> type.scale() > 0 ? "(" + type.scale() + ")" : "";
      case FLOAT, DOUBLE -> type.scale() > 0 ? both : "";
      case DECIMAL -> both;
      case TINYINT,
          SMALLINT,
          MEDIUMINT,
          INT,
          BIGINT,
          BIT,
          YEAR,
          CHAR,
          VARCHAR,
          VAR_STRING,
          VECTOR ->
          length;
      default -> "";
    };
  }

  /** Such as {@code " unsigned zerofill"}, or nothing. */
  public static String attributes(ColumnType type) {
    if (type.isBinaryString() || type.sqlType() == SqlType.YEAR || type.sqlType() == SqlType.BIT) {
      return "";
    }
    return (type.unsigned() ? " unsigned" : "") + (type.zerofill() ? " zerofill" : "");
  }
}
