package io.tideline.mysql.rows;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tideline.codec.row.Row;
import io.tideline.codec.schema.ColumnInfo;
import io.tideline.codec.schema.ColumnType;
import io.tideline.codec.schema.Names;
import io.tideline.codec.schema.SqlType;
import io.tideline.codec.sql.ColumnText;
import io.tideline.codec.text.TextBuffer;
import io.tideline.mysql.jdbc.Server;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Values as SQL. Unusual bytes are written in hex, so that no character set on the way changes one.
 */
public final class Literals {
  private static final byte[] HEX = "0123456789abcdef".getBytes(UTF_8);

  private Literals() {}

  /** TiDB does not convert latin1, so its bytes are copied as they are. */
  public static boolean isStoredAsBytes(ColumnType type) {
    return type.isBinaryString() || type.charset().equals("latin1");
  }

  static void append(Row row, int place, ColumnType type, TextBuffer out) {
    if (row.isNull(place)) {
      out.append("NULL");
      return;
    }
    switch (type.sqlType()) {
      // A FLOAT's shortest digits would not equal it in a WHERE, which compares doubles.
      case FLOAT -> appendDouble((float) row.getDouble(place), out);
      case DOUBLE -> appendDouble(row.getDouble(place), out);
      case DATE, DATETIME, TIMESTAMP, TIME, VECTOR -> {
        out.appendByte('\'');
        row.appendText(place, out);
        out.appendByte('\'');
      }
      case JSON -> appendJson(textOf(row, place), out);
      default -> {
        if (!type.sqlType().isString()) {
          row.appendText(place, out);
        } else if (type.charset().startsWith("gb")) {
          // TiDB stores these in UTF-8, but would read a hex literal in the column's character set.
          out.append(ColumnText.literal(new String(textOf(row, place), UTF_8)));
        } else {
          appendString(
              row.array(place),
              row.offset(place),
              row.length(place),
              type.isBinaryString() ? "" : isStoredAsBytes(type) ? "_latin1 " : "_utf8mb4 ",
              out);
        }
      }
    }
  }

  /** For an UPDATE, where TiDB looks a number up among the labels of an ENUM or a SET first. */
  static void appendAssigned(Row row, int place, ColumnType type, TextBuffer out) {
    List<String> labels = type.elements();
    if (row.isNull(place)
        || labels.isEmpty()
        || (type.sqlType() == SqlType.ENUM && row.getLong(place) == 0)
        || labels.stream().noneMatch(label -> label.strip().matches("\\d+"))) {
      append(row, place, type, out);
      return;
    }
    long value = row.getLong(place);
    boolean isSet = type.sqlType() == SqlType.SET;
    out.append(
        ColumnText.literal(
            IntStream.range(0, labels.size())
                .filter(i -> isSet ? (value >>> i & 1) == 1 : value == i + 1)
                .mapToObj(labels::get)
                .collect(Collectors.joining(","))));
  }

  /** A condition that only this very value meets, whatever the column's collation. */
  static void appendSame(Row row, int place, ColumnInfo column, Server server, TextBuffer out) {
    String name = Names.quoted(column.name());
    ColumnType type = column.type();
    if (row.isNull(place)) {
      out.append(name + " IS NULL");
    } else if (type.sqlType().isString()) {
      out.append(bytesOf(column) + " = ");
      appendHex(row.array(place), row.offset(place), row.length(place), out);
    } else if ((type.sqlType() == SqlType.FLOAT || type.sqlType() == SqlType.DOUBLE)
        && type.scale() >= 0) {
      // A column that declares the digits in MySQL has rounded the value again.
      out.append("ABS(" + name + " - (");
      append(row, place, type, out);
      out.append(")) < 5E-" + (type.scale() + 1));
    } else if (type.sqlType() == SqlType.JSON) {
      // As text, since 1 and 1.0 are equal as JSON. MariaDB's text need not be in TiDB's form.
      out.append(
          server.isMariadb()
              ? "JSON_EQUALS(" + name + ", "
              : "CAST(" + name + " AS BINARY) = CAST(CAST(");
      append(row, place, type, out);
      out.append(server.isMariadb() ? ")" : " AS JSON) AS BINARY)");
    } else {
      out.append((type.sqlType() == SqlType.SET ? "CAST(" + name + " AS UNSIGNED)" : name) + " = ");
      append(row, place, type, out);
    }
  }

  /** What to sort by, so that MariaDB's rows with this very JSON text come before equal ones. */
  static void appendOtherText(Row row, int place, ColumnInfo column, TextBuffer out) {
    byte[] text = textOf(row, place);
    out.append("CAST(" + Names.quoted(column.name()) + " AS BINARY) <> ");
    appendHex(text, 0, text.length, out);
  }

  /** An expression for the bytes that TiDB stores for a string column. */
  public static String bytesOf(ColumnInfo column) {
    String name = Names.quoted(column.name());
    return "CAST("
        + (isStoredAsBytes(column.type()) ? name : "CONVERT(" + name + " USING utf8mb4)")
        + " AS BINARY)";
  }

  public static byte[] textOf(Row row, int place) {
    TextBuffer text = new TextBuffer();
    row.appendText(place, text);
    return text.toByteArray();
  }

  private static void appendDouble(double value, TextBuffer out) {
    String digits = Double.toString(value);
    out.append(digits.contains("E") ? digits : digits + "E0");
  }

  /** MariaDB keeps the text itself, and skips the comments that set MySQL's doubles right. */
  private static void appendJson(byte[] text, TextBuffer out) {
    Map<String, Double> doubles = JsonDoubles.inexactIn(text);
    out.append(doubles.isEmpty() ? "" : "/*!80000 JSON_REPLACE( */ ");
    // TiDB takes no hex literal for JSON, whatever character set it is given.
    out.append("CONVERT(");
    appendString(text, 0, text.length, "", out);
    out.append(" USING utf8mb4)");
    if (!doubles.isEmpty()) {
      out.append(" /*!80000 ");
      doubles.forEach(
          (path, value) -> {
            // In hex, since a key could end the comment.
            byte[] bytes = path.getBytes(UTF_8);
            out.append(",_utf8mb4 ");
            appendHex(bytes, 0, bytes.length, out);
            out.appendByte(',');
            appendDouble(value, out);
          });
      out.append(") */");
    }
  }

  private static void appendString(
      byte[] bytes, int offset, int length, String charset, TextBuffer out) {
    int end = offset + length;
    int plain = offset;
    while (plain < end && bytes[plain] >= ' ' && bytes[plain] != '\\' && bytes[plain] != '\'') {
      plain++;
    }
    if (plain < end) {
      out.append(charset);
      appendHex(bytes, offset, length, out);
    } else {
      out.appendByte('\'');
      out.append(bytes, offset, length);
      out.appendByte('\'');
    }
  }

  private static void appendHex(byte[] bytes, int offset, int length, TextBuffer out) {
    out.appendByte('x');
    out.appendByte('\'');
    for (int i = offset; i < offset + length; i++) {
      out.appendByte(HEX[(bytes[i] >> 4) & 15]);
      out.appendByte(HEX[bytes[i] & 15]);
    }
    out.appendByte('\'');
  }
}
