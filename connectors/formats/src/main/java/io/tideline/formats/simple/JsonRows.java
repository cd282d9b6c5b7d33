package io.tideline.formats.simple;

import static io.tideline.codec.text.JsonStrings.HTML_SAFE;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.tideline.codec.row.Row;
import io.tideline.codec.schema.ColumnInfo;
import io.tideline.codec.schema.SqlType;
import io.tideline.codec.text.TextBuffer;
import io.tideline.core.rules.TableView;
import io.tideline.formats.protocol.Buffers;
import io.tideline.formats.protocol.Json;
import io.tideline.formats.protocol.MysqlTypes;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Spells the row messages of one version of a table in JSON. */
final class JsonRows implements Encoding.Rows {
  private static final byte[] TYPE = Json.bytes(",\"type\":\"");
  private static final byte[] COMMIT_TS = Json.bytes("\",\"commitTs\":");
  private static final byte[] BUILD_TS = Json.bytes(",\"buildTs\":");
  private static final byte[] DATA = Json.bytes(",\"data\":{");
  private static final byte[] OLD = Json.bytes(",\"old\":{");
  private static final byte[] NULL = Json.bytes("null");

  private enum Form {
    BYTES,
    TEXT,
    TIMESTAMP,
    PRINTED
  }

  /** A column, with its quoted name and the colon. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Field(int place, byte[] label, Form form) {}

  private final Buffers buffers;
  private final byte[] head;
  private final byte[] schemaVersion;
  private final byte[] timestampHead;
  private final List<Field> whole;
  private final List<Field> key;

  JsonRows(TableView view, String location, boolean compatible, Buffers buffers) {
    this.buffers = buffers;
    head =
        Json.bytes(
            "{\"version\":"
                + Encoding.VERSION
                + ",\"database\":"
                + quote(view.database())
                + ",\"table\":"
                + quote(view.table().name())
                + ",\"tableID\":");
    schemaVersion = Json.bytes(",\"schemaVersion\":" + view.table().updateTs());
    timestampHead = Json.bytes("{\"location\":" + quote(location) + ",\"value\":");
    whole =
        IntStream.of(view.shown())
            .boxed()
            .sorted(
                Comparator.comparing(
                    place -> view.column(place).name().getBytes(UTF_8), Arrays::compareUnsigned))
            .map(
                place ->
                    new Field(
                        place,
                        Json.bytes(quote(view.column(place).name()) + ":"),
                        formOf(view.column(place), compatible)))
            .toList();
    key = whole.stream().filter(field -> view.isKey(field.place)).toList();
  }

  @Override
  public void append(Change change, TextBuffer out) {
    out.append(head);
    out.appendSigned(change.tableId());
    out.append(TYPE);
    out.append(change.type().name());
    out.append(COMMIT_TS);
    out.appendUnsigned(change.commitTs());
    out.append(BUILD_TS);
    out.appendSigned(System.currentTimeMillis());
    out.append(schemaVersion);
    if (change.location() != null) {
      out.append(",\"claimCheckLocation\":" + quote(change.location()));
    }
    if (change.keyOnly()) {
      out.append(",\"handleKeyOnly\":true");
    }
    Change.Checksum sum = change.checksum();
    if (sum != null) {
      out.append(
          ",\"checksum\":{\"version\":"
              + sum.version()
              + ",\"corrupted\":"
              + sum.corrupted()
              + ",\"current\":"
              + sum.current()
              + ",\"previous\":"
              + sum.previous()
              + "}");
    }
    List<Field> fields = change.keyOnly() ? key : whole;
    appendRow(DATA, change.after(), fields, out);
    appendRow(OLD, change.before(), fields, out);
    out.appendByte('}');
  }

  private void appendRow(byte[] opening, @Nullable Row row, List<Field> fields, TextBuffer out) {
    if (row == null) {
      return;
    }
    out.append(opening);
    for (int i = 0; i < fields.size(); i++) {
      if (i > 0) {
        out.appendByte(',');
      }
      out.append(fields.get(i).label);
      appendValue(row, fields.get(i), out);
    }
    out.appendByte('}');
  }

  private void appendValue(Row row, Field field, TextBuffer out) {
    int place = field.place;
    if (row.isNull(place)) {
      out.append(NULL);
      return;
    }
    switch (field.form) {
      case BYTES -> Json.appendBase64(row.array(place), row.offset(place), row.length(place), out);
      case TEXT ->
          HTML_SAFE.appendUtf8(row.array(place), row.offset(place), row.length(place), out);
      case PRINTED -> appendPrinted(row, place, out);
      case TIMESTAMP -> {
        out.append(timestampHead);
        appendPrinted(row, place, out);
        out.appendByte('}');
      }
    }
  }

  private void appendPrinted(Row row, int place, TextBuffer out) {
    TextBuffer text = buffers.value();
    row.appendText(place, text);
    HTML_SAFE.appendUtf8(text.array(), 0, text.length(), out);
  }

  private static Form formOf(ColumnInfo column, boolean compatible) {
    SqlType type = column.type().sqlType();
    if (type.isString()) {
      return MysqlTypes.isBytes(column, compatible) ? Form.BYTES : Form.TEXT;
    }
    return type == SqlType.TIMESTAMP ? Form.TIMESTAMP : Form.PRINTED;
  }

  private static String quote(String text) {
    TextBuffer out = new TextBuffer();
    HTML_SAFE.append(text, out);
    return out.toString();
  }
}
