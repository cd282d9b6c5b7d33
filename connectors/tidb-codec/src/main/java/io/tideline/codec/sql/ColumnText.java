package io.tideline.codec.sql;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.tideline.codec.schema.ColumnInfo;
import io.tideline.codec.schema.ColumnType;
import io.tideline.codec.schema.MetaJson;
import io.tideline.codec.schema.Names;
import io.tideline.codec.schema.SqlType;
import java.math.BigInteger;
import java.util.Base64;
import org.jspecify.annotations.Nullable;

/** A column's definition in SQL, from the JSON that TiDB stores. */
public final class ColumnText {
  private static final int NO_DEFAULT_FLAG = 1 << 12;

  private ColumnText() {}

  /** A missing node if the table has no such public column. */
  public static JsonNode named(JsonNode table, @Nullable String name) {
    for (JsonNode column : table.path("cols")) {
      if (MetaJson.isPublic(column) && MetaJson.name(column, "name").equalsIgnoreCase(name)) {
        return column;
      }
    }
    return MissingNode.getInstance();
  }

  public static String literal(String text) {
    return "'"
        + text.replace("\\", "\\\\")
            .replace("'", "''")
            .replace("\0", "\\0")
            .replace("\n", "\\n")
            .replace("\r", "\\r")
        + "'";
  }

  /**
   * The column's definition. A TIMESTAMP's default is written in UTC without an offset; {@link
   * TimeZones} adds one where the reader needs it.
   */
  public static String of(JsonNode json, JsonNode table) {
    ColumnInfo column = ColumnInfo.parse(json);
    ColumnType type = column.type();
    ColumnInfo.Declared declared = column.declared();
    StringBuilder text = new StringBuilder(Names.quoted(column.name()) + " " + typeOf(type));
    String collation = json.path("type").path("Collate").asText("");
    if (hasCharset(type) && !collation.equals(table.path("collate").asText(""))) {
      text.append(" CHARACTER SET ").append(type.charset());
      text.append(collation.isEmpty() ? "" : " COLLATE " + collation);
    }
    if (declared.generated()) {
      text.append(" AS (").append(json.path("generated_expr_string").asText());
      text.append(column.virtual() ? ") VIRTUAL" : ") STORED");
    }
    text.append(
        column.notNull() ? " NOT NULL" : type.sqlType() == SqlType.TIMESTAMP ? " NULL" : "");
    // TiDB stores a default for a YEAR that has none.
    boolean hasNoDefault = (json.path("type").path("Flag").asInt() & NO_DEFAULT_FLAG) != 0;
    String value = hasNoDefault && type.sqlType() == SqlType.YEAR ? null : defaultOf(column);
    text.append(value == null ? "" : " DEFAULT " + value);
    text.append(declared.onUpdateNow() ? " ON UPDATE CURRENT_TIMESTAMP" + fraction(type) : "");
    text.append(declared.autoIncrement() ? " AUTO_INCREMENT" : "");
    text.append(declared.comment().isEmpty() ? "" : " COMMENT " + literal(declared.comment()));
    return text.toString();
  }

  static boolean defaultsToNow(ColumnInfo column) {
    SqlType type = column.type().sqlType();
    return (type == SqlType.TIMESTAMP || type == SqlType.DATETIME)
        && "CURRENT_TIMESTAMP".equalsIgnoreCase(column.declared().defaultValue());
  }

  private static @Nullable String defaultOf(ColumnInfo column) {
    ColumnInfo.Declared declared = column.declared();
    SqlType type = column.type().sqlType();
    String value = declared.defaultValue();
    if (type == SqlType.BIT && declared.defaultBits() != null) {
      byte[] bits = Base64.getDecoder().decode(declared.defaultBits());
      return bits.length == 0 ? "''" : "b'" + new BigInteger(1, bits).toString(2) + "'";
    }
    if (value == null || declared.generated() || declared.autoIncrement()) {
      return null;
    }
    if (defaultsToNow(column)) {
      return value + fraction(column.type());
    }
    boolean today = !hasCharset(column.type()) && value.equalsIgnoreCase("CURRENT_DATE");
    return today || declared.defaultIsExpression() ? "(" + value + ")" : literal(value);
  }

  private static String typeOf(ColumnType type) {
    boolean binary = type.isBinaryString();
    String name = type.sqlType().name();
    String length = type.length() < 0 ? "" : "(" + type.length() + ")";
    String digits =
        type.length() < 0 || type.scale() < 0 ? "" : "(" + type.length() + "," + type.scale() + ")";
    String sign = (type.unsigned() ? " UNSIGNED" : "") + (type.zerofill() ? " ZEROFILL" : "");
    return switch (type.sqlType()) {
      case TINYINT, SMALLINT, MEDIUMINT, INT, BIGINT -> name + length + sign;
      case FLOAT, DOUBLE, DECIMAL -> name + digits + sign;
      case TIME, DATETIME, TIMESTAMP -> name + fraction(type);
      case BIT, VECTOR -> name + length;
      case CHAR -> (binary ? "BINARY" : "CHAR") + length;
      case VARCHAR, VAR_STRING -> (binary ? "VARBINARY" : "VARCHAR") + length;
      case TINYTEXT, TEXT, MEDIUMTEXT, LONGTEXT -> binary ? name.replace("TEXT", "BLOB") : name;
      case ENUM, SET ->
          type.elements().stream().map(ColumnText::literal).collect(joining(",", name + "(", ")"));
      case DATE, YEAR, JSON, UNKNOWN -> name;
    };
  }

  private static String fraction(ColumnType type) {
    return type.scale() > 0 ? "(" + type.scale() + ")" : "";
  }

  private static boolean hasCharset(ColumnType type) {
    return (type.sqlType().isString() && !type.isBinaryString())
        || type.sqlType() == SqlType.ENUM
        || type.sqlType() == SqlType.SET;
  }
}
