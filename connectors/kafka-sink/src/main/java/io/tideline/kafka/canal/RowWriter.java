package io.tideline.kafka.canal;

import static io.tideline.codec.text.JsonStrings.HTML_SAFE;
import static io.tideline.kafka.canal.Envelope.bytes;
import static io.tideline.kafka.canal.Envelope.quote;

import io.tideline.codec.row.Row;
import io.tideline.codec.schema.ColumnInfo;
import io.tideline.codec.schema.ColumnType;
import io.tideline.codec.schema.SqlType;
import io.tideline.codec.schema.TableInfo;
import io.tideline.codec.text.TextBuffer;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Writes the row messages of one schema version, from fragments prepared once. */
final class RowWriter {
  private static final byte[] INSERT = bytes("\"INSERT\"");
  private static final byte[] UPDATE = bytes("\"UPDATE\"");
  private static final byte[] DELETE = bytes("\"DELETE\"");
  private static final byte[] NO_SQL = bytes(",\"sql\":\"\"");
  private static final byte[] OLD = bytes(",\"old\":");
  private static final byte[] DATA = bytes(",\"data\":");
  private static final byte[] NULL = bytes("null");

  /** Working memory, shared by the writers of one thread so that idle tables hold none. */
  static final class Buffers {
    private final TextBuffer message = new TextBuffer();
    private final TextBuffer json = new TextBuffer();
  }

  private enum Escaping {
    NONE,
    TEXT,
    BINARY,
    JSON
  }

  private final boolean tidbExtension;
  private final Buffers buffers;
  private final byte[] head;
  private final TypeFields types;
  private final byte[][] keys;
  private final Escaping[] escapings;

  RowWriter(String database, TableInfo table, boolean tidbExtension, Buffers buffers) {
    this.tidbExtension = tidbExtension;
    this.buffers = buffers;
    List<ColumnInfo> columns = table.rowColumns();
    String pkNames =
        columns.stream()
            .filter(ColumnInfo::primaryKey)
            .map(column -> quote(column.name()))
            .collect(Collectors.joining(",", "[", "]"));
    head = Envelope.head(database, table.name(), pkNames, false);
    types = new TypeFields(columns);
    keys = new byte[columns.size()][];
    escapings = new Escaping[columns.size()];
    for (int i = 0; i < keys.length; i++) {
      keys[i] = bytes((i == 0 ? "" : ",") + quote(columns.get(i).name()) + ":");
      escapings[i] = escaping(columns.get(i).type());
    }
  }

  byte[] write(long commitTs, @Nullable Row before, @Nullable Row after) {
    Row data = after != null ? after : before;
    if (data == null) {
      throw new IllegalArgumentException("a change needs a row before it or after it");
    }
    TextBuffer out = buffers.message;
    out.clear();
    out.append(head);
    out.append(before == null ? INSERT : after == null ? DELETE : UPDATE);
    Envelope.appendTimes(commitTs, out);
    out.append(NO_SQL);
    types.append(data, out);
    out.append(OLD);
    if (before != null && after != null) {
      appendRow(before, out);
    } else {
      out.append(NULL);
    }
    out.append(DATA);
    appendRow(data, out);
    Envelope.appendEnd(tidbExtension, commitTs, out);
    return out.toByteArray();
  }

  private void appendRow(Row row, TextBuffer out) {
    out.appendByte('[');
    out.appendByte('{');
    for (int i = 0; i < keys.length; i++) {
      out.append(keys[i]);
      if (row.isNull(i)) {
        out.append(NULL);
      } else {
        appendValue(row, i, out);
      }
    }
    out.appendByte('}');
    out.appendByte(']');
  }

  private void appendValue(Row row, int i, TextBuffer out) {
    switch (escapings[i]) {
      case TEXT -> HTML_SAFE.appendUtf8(row.array(i), row.offset(i), row.length(i), out);
      case BINARY -> HTML_SAFE.appendLatin1(row.array(i), row.offset(i), row.length(i), out);
      case JSON -> {
        TextBuffer json = buffers.json;
        json.clear();
        row.appendText(i, json);
        HTML_SAFE.appendUtf8(json.array(), 0, json.length(), out);
      }
      case NONE -> {
        out.appendByte('"');
        row.appendText(i, out);
        out.appendByte('"');
      }
    }
  }

  private static Escaping escaping(ColumnType type) {
    if (type.sqlType().isString()) {
      return type.isBinaryString() ? Escaping.BINARY : Escaping.TEXT;
    }
    return type.sqlType() == SqlType.JSON ? Escaping.JSON : Escaping.NONE;
  }
}
