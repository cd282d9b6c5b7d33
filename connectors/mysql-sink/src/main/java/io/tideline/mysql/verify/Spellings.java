package io.tideline.mysql.verify;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.TextNode;
import io.tideline.codec.row.Row;
import io.tideline.codec.schema.ColumnInfo;
import io.tideline.codec.schema.ColumnType;
import io.tideline.codec.schema.Names;
import io.tideline.codec.schema.SqlType;
import io.tideline.codec.sql.CreateText;
import io.tideline.mysql.rows.Literals;
import java.io.IOException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One form for a value, whichever side it is read from. */
final class Spellings {
  private static final ObjectMapper JSON =
      new ObjectMapper().enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

  private Spellings() {}

  static byte[] of(Row row, int place, ColumnType type) {
    return switch (type.sqlType()) {
      case FLOAT -> ofDouble((float) row.getDouble(place));
      case DOUBLE -> ofDouble(row.getDouble(place));
      default -> normalized(Literals.textOf(row, place), type.sqlType());
    };
  }

  /** What to select for a column. */
  static String expression(ColumnInfo column) {
    String name = Names.quoted(column.name());
    return switch (column.type().sqlType()) {
      case FLOAT, DOUBLE -> name + " + 0E0";
      case BIT, ENUM, SET, YEAR -> "CAST(" + name + " AS UNSIGNED)";
      case DATE, DATETIME, TIMESTAMP, TIME -> "CAST(" + name + " AS CHAR)";
      case JSON, VECTOR -> "CAST(CONVERT(" + name + " USING utf8mb4) AS BINARY)";
      case TINYINT, SMALLINT, MEDIUMINT, INT, BIGINT, DECIMAL -> name + " + 0";
      default -> Literals.bytesOf(column);
    };
  }

  static byte @Nullable [] of(ResultSet row, int position, ColumnType type) throws SQLException {
    SqlType kind = type.sqlType();
    if (kind.isString() || kind == SqlType.JSON || kind == SqlType.VECTOR) {
      byte[] bytes = row.getBytes(position);
      return bytes == null ? null : normalized(bytes, kind);
    }
    String text = row.getString(position);
    if (text == null) {
      return null;
    }
    return kind == SqlType.FLOAT || kind == SqlType.DOUBLE
        ? ofDouble(Double.parseDouble(text))
        : normalized(text.getBytes(UTF_8), kind);
  }

  static byte[] normalized(byte[] text, SqlType type) {
    return switch (type) {
      case DECIMAL, DATETIME, TIMESTAMP, TIME -> withoutTrailingZeros(text);
      case JSON -> ofJson(text);
      default -> text;
    };
  }

  /** Adding zero turns -0 into 0, which SQL does not tell from it. */
  static byte[] ofDouble(double value) {
    return Double.toString(value + 0.0).getBytes(UTF_8);
  }

  /** The target's column may have more fractional digits than TiDB's. */
  private static byte[] withoutTrailingZeros(byte[] text) {
    int point = 0;
    while (point < text.length && text[point] != '.') {
      point++;
    }
    int end = text.length;
    while (end > point && (text[end - 1] == '0' || end - 1 == point)) {
      end--;
    }
    return Arrays.copyOf(text, end);
  }

  /** Servers differ in the order of keys, in spaces and in how they write numbers. */
  private static byte[] ofJson(byte[] text) {
    try {
      return sorted(JSON.readTree(text)).getBytes(UTF_8);
    } catch (IOException e) {
      return text;
    }
  }

  private static String sorted(JsonNode node) {
    if (node.isObject()) {
      return node.properties().stream()
          .sorted(Map.Entry.comparingByKey())
          .map(field -> TextNode.valueOf(field.getKey()) + ":" + sorted(field.getValue()))
          .collect(Collectors.joining(",", "{", "}"));
    }
    if (node.isArray()) {
      return CreateText.each(node)
          .map(Spellings::sorted)
          .collect(Collectors.joining(",", "[", "]"));
    }
    return node.isNumber() && Double.isFinite(node.doubleValue())
        ? node.decimalValue().stripTrailingZeros().toString()
        : node.toString();
  }
}
