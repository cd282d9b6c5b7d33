package io.tideline.mysql.rows;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tideline.codec.row.Row;
import io.tideline.codec.schema.ColumnInfo;
import io.tideline.codec.schema.ColumnType;
import io.tideline.codec.schema.Names;
import io.tideline.codec.schema.SqlType;
import io.tideline.codec.text.TextBuffer;
import io.tideline.mysql.jdbc.Server;

/** Values as SQL. All of it is ASCII, so no character set on the way can change a byte. */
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
      case FLOAT, DOUBLE -> {
        // A FLOAT's shortest digits would not equal it in a WHERE, which compares doubles.
        String digits =
            Double.toString(
                type.sqlType() == SqlType.FLOAT
                    ? (float) row.getDouble(place)
                    : row.getDouble(place));
        out.append(digits.contains("E") ? digits : digits + "E0");
      }
      case DATE, DATETIME, TIMESTAMP, TIME, VECTOR -> {
        out.appendByte('\'');
        row.appendText(place, out);
        out.appendByte('\'');
      }
      case JSON -> {
        byte[] text = textOf(row, place);
        appendString(text, 0, text.length, "_utf8mb4 ", out);
      }
      default -> {
        if (!type.sqlType().isString()) {
          row.appendText(place, out);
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

  /** A condition that only this very value meets, whatever the column's collation. */
  static void appendSame(Row row, int place, ColumnInfo column, Server server, TextBuffer out) {
    String name = Names.quoted(column.name());
    ColumnType type = column.type();
    if (row.isNull(place)) {
      out.append(name + " IS NULL");
    } else if (type.sqlType().isString()) {
      out.append(bytesOf(column) + " = ");
      appendHex(row.array(place), row.offset(place), row.length(place), out);
    } else if (type.sqlType() == SqlType.JSON) {
      out.append(server.isMariadb() ? "JSON_EQUALS(" + name + ", " : name + " = CAST(");
      append(row, place, type, out);
      out.append(server.isMariadb() ? ")" : " AS JSON)");
    } else {
      out.append((type.sqlType() == SqlType.SET ? "CAST(" + name + " AS UNSIGNED)" : name) + " = ");
      append(row, place, type, out);
    }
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
