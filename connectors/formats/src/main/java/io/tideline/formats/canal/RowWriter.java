package io.tideline.formats.canal;

import static io.tideline.codec.text.JsonStrings.HTML_SAFE;
import static io.tideline.formats.canal.Envelope.quote;
import static io.tideline.formats.protocol.Json.bytes;

import io.tideline.codec.row.Row;
import io.tideline.codec.schema.ColumnInfo;
import io.tideline.codec.schema.SqlType;
import io.tideline.codec.text.TextBuffer;
import io.tideline.core.rules.TableView;
import io.tideline.formats.protocol.Buffers;
import io.tideline.formats.protocol.FormatSettings;
import io.tideline.formats.protocol.Json;
import io.tideline.formats.protocol.MysqlTypes;
import io.tideline.formats.protocol.Payload;
import io.tideline.formats.protocol.RowEncoder;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Writes the row messages of one schema version, from fragments prepared once. */
final class RowWriter implements RowEncoder.Abridging {
  private static final byte[] INSERT = bytes("\"INSERT\"");
  private static final byte[] UPDATE = bytes("\"UPDATE\"");
  private static final byte[] DELETE = bytes("\"DELETE\"");
  private static final byte[] NO_SQL = bytes(",\"sql\":\"\"");
  private static final byte[] OLD = bytes(",\"old\":");
  private static final byte[] DATA = bytes(",\"data\":");
  private static final byte[] NULL = bytes("null");
  private static final byte[] COMMIT_TS = bytes(",\"_tidb\":{\"commitTs\":");
  private static final byte[] ROW_KEY = bytes(",\"rowkey\":");
  private static final byte[] NOTHING = {};

  private enum Escaping {
    NONE,
    TEXT,
    BINARY,
    JSON
  }

  /** Some of a row's columns, with their types. */
  private record Part(int[] columns, TypeFields types) {}

  private final FormatSettings settings;
  private final Buffers buffers;
  private final byte[] head;
  private final Part whole;
  private final Part key;
  private final Part deleted;
  private final byte[][] names;
  private final Escaping[] escapings;

  RowWriter(TableView view, FormatSettings settings, Buffers buffers) {
    this.settings = settings;
    this.buffers = buffers;
    List<ColumnInfo> columns = view.columns();
    String pkNames =
        columns.stream()
            .filter(ColumnInfo::primaryKey)
            .map(column -> quote(column.name()))
            .collect(Collectors.joining(",", "[", "]"));
    head = Envelope.head(view.database(), view.table().name(), pkNames, false);
    whole = new Part(view.shown(), new TypeFields(columns, view.shown(), settings));
    key = new Part(view.key(), new TypeFields(columns, view.key(), settings));
    deleted = settings.deleteOnlyKey() && view.key().length > 0 ? key : whole;
    names =
        columns.stream().map(column -> bytes(quote(column.name()) + ":")).toArray(byte[][]::new);
    escapings =
        columns.stream()
            .map(column -> escaping(column, settings.compatible()))
            .toArray(Escaping[]::new);
  }

  @Override
  public Payload encode(long commitTs, @Nullable Row before, @Nullable Row after) {
    return write(commitTs, before, after, after == null ? deleted : whole, NOTHING);
  }

  @Override
  public Payload encodeKey(
      long commitTs, @Nullable Row before, @Nullable Row after, @Nullable String location) {
    String mark =
        location == null ? ",\"onlyHandleKey\":true" : ",\"claimCheckLocation\":" + quote(location);
    return write(commitTs, before, after, key, bytes(mark));
  }

  private Payload write(
      long commitTs, @Nullable Row before, @Nullable Row after, Part part, byte[] mark) {
    Row data = RowEncoder.latest(before, after);
    TextBuffer out = buffers.message();
    out.append(head);
    out.append(before == null ? INSERT : after == null ? DELETE : UPDATE);
    Envelope.appendTimes(commitTs, out);
    out.append(NO_SQL);
    part.types.append(data, out);
    out.append(OLD);
    if (before != null && after != null) {
      appendRow(before, part.columns, settings.onlyUpdatedColumns() ? after : null, out);
    } else {
      out.append(NULL);
    }
    out.append(DATA);
    appendRow(data, part.columns, null, out);
    if (settings.tidbExtension()) {
      out.append(COMMIT_TS);
      out.appendUnsigned(commitTs);
      out.append(mark);
      if (settings.rowKey()) {
        out.append(ROW_KEY);
        Json.appendBase64(data.key(), 0, data.key().length, out);
      }
      out.appendByte('}');
    }
    out.appendByte('}');
    // TiCDC's rows have an empty key where they mean none.
    return new Payload(
        settings.compatible() ? NOTHING : null, settings.compression().apply(out.toByteArray()));
  }

  private void appendRow(Row row, int[] columns, @Nullable Row unlessSameIn, TextBuffer out) {
    out.appendByte('[');
    out.appendByte('{');
    int start = out.length();
    for (int i : columns) {
      if (unlessSameIn != null && row.hasSame(i, unlessSameIn)) {
        continue;
      }
      if (out.length() > start) {
        out.appendByte(',');
      }
      out.append(names[i]);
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
        TextBuffer json = buffers.value();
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

  private static Escaping escaping(ColumnInfo column, boolean compatible) {
    if (column.type().sqlType().isString()) {
      return MysqlTypes.isBytes(column, compatible) ? Escaping.BINARY : Escaping.TEXT;
    }
    return column.type().sqlType() == SqlType.JSON ? Escaping.JSON : Escaping.NONE;
  }
}
