package io.tideline.formats.open;

import static io.tideline.codec.text.JsonStrings.PLAIN;

import io.tideline.codec.row.Row;
import io.tideline.codec.schema.ColumnInfo;
import io.tideline.codec.schema.IndexInfo;
import io.tideline.codec.text.TextBuffer;
import io.tideline.core.rules.TableView;
import io.tideline.formats.protocol.Buffers;
import io.tideline.formats.protocol.Json;
import io.tideline.formats.protocol.MysqlTypes;

/** One column as {@code "name":{"t":type,"h":true,"f":flags,"v":value}}. */
final class OpenColumn {
  private static final byte[] NULL = Json.bytes("null");
  private static final int BINARY = 1;
  private static final int HANDLE_KEY = 2;
  private static final int GENERATED = 4;
  private static final int PRIMARY_KEY = 8;
  private static final int UNIQUE_KEY = 16;
  private static final int MULTIPLE_KEY = 32;
  private static final int NULLABLE = 64;
  private static final int UNSIGNED = 128;

  private enum Form {
    NUMBER,
    TEXT,
    BASE64,
    GO_ESCAPES
  }

  final int place;
  private final byte[] head;
  private final Form form;

  OpenColumn(TableView view, int place, boolean compatible) {
    this.place = place;
    ColumnInfo column = view.column(place);
    boolean key = view.isKey(place);
    head =
        Json.bytes(
            Json.quote(column.name())
                + ":{\"t\":"
                + column.type().sqlType().code()
                + (key ? ",\"h\":true" : "")
                + ",\"f\":"
                + flags(view, column, key)
                + ",\"v\":");
    form =
        switch (column.type().sqlType()) {
          case TINYINT, SMALLINT, MEDIUMINT, INT, BIGINT, FLOAT, DOUBLE, YEAR, BIT, ENUM, SET ->
              Form.NUMBER;
          case TINYTEXT, TEXT, MEDIUMTEXT, LONGTEXT -> Form.BASE64;
          default -> MysqlTypes.isBytes(column, compatible) ? Form.GO_ESCAPES : Form.TEXT;
        };
  }

  void append(Row row, Buffers buffers, TextBuffer out) {
    out.append(head);
    if (row.isNull(place)) {
      out.append(NULL);
    } else if (form == Form.NUMBER) {
      row.appendText(place, out);
    } else if (form == Form.BASE64) {
      Json.appendBase64(row.array(place), row.offset(place), row.length(place), out);
    } else {
      TextBuffer text = buffers.value();
      if (form == Form.GO_ESCAPES) {
        GoEscapes.append(row.array(place), row.offset(place), row.length(place), text);
      } else {
        row.appendText(place, text);
      }
      PLAIN.appendUtf8(text.array(), 0, text.length(), out);
    }
    out.appendByte('}');
  }

  /** Unlike MySQL's flags, these mark every column of an index and not only its first. */
  private static int flags(TableView view, ColumnInfo column, boolean key) {
    ColumnInfo.Declared declared = column.declared();
    int flags =
        (column.type().charset().equals("binary") ? BINARY : 0)
            | (key ? HANDLE_KEY : 0)
            | (declared.generated() ? GENERATED : 0)
            | (column.primaryKey() ? PRIMARY_KEY : 0)
            | (declared.uniqueKey() ? UNIQUE_KEY : 0)
            | (declared.multipleKey() ? MULTIPLE_KEY : 0)
            | (column.notNull() ? 0 : NULLABLE)
            | (column.type().unsigned() ? UNSIGNED : 0);
    for (IndexInfo index : view.table().indexes()) {
      if (index.columns().contains(column)) {
        flags |=
            (index.unique() && !index.primary() ? UNIQUE_KEY : 0)
                | (index.columns().size() > 1 ? MULTIPLE_KEY : 0);
      }
    }
    return flags;
  }
}
