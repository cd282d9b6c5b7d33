package io.tideline.formats.simple;

import static io.tideline.formats.protocol.AvroBinary.appendBoolean;
import static io.tideline.formats.protocol.AvroBinary.appendBytes;
import static io.tideline.formats.protocol.AvroBinary.appendLong;
import static io.tideline.formats.protocol.AvroBinary.appendOptional;
import static io.tideline.formats.protocol.AvroBinary.appendString;

import io.tideline.codec.row.Row;
import io.tideline.codec.schema.ColumnInfo;
import io.tideline.codec.schema.ColumnType;
import io.tideline.codec.text.TextBuffer;
import io.tideline.core.rules.TableView;
import io.tideline.formats.protocol.Buffers;
import io.tideline.formats.protocol.MysqlTypes;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Spells the row messages of one version of a table in Avro. */
final class BinaryRows implements Encoding.Rows {
  private static final int NULL_BRANCH = 0;

  /** How a value is written, and its branch in the union of values. */
  private enum Form {
    LONG(1),
    ENUM(1),
    FLOAT(2),
    DOUBLE(3),
    TEXT(4),
    PRINTED(4),
    BYTES(5),
    TIMESTAMP(6),
    UNSIGNED_BIGINT(7);

    private final int branch;

    Form(int branch) {
      this.branch = branch;
    }
  }

  /** A column, with its encoded name, and the number of its labels if it has any. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Field(int place, byte[] name, Form form, int labels) {}

  private final Buffers buffers;
  private final byte[] head;
  private final long schemaVersion;
  private final byte[] location;
  private final List<Field> whole = new ArrayList<>();
  private final List<Field> key;

  BinaryRows(TableView view, String location, boolean compatible, Buffers buffers) {
    this.buffers = buffers;
    this.location = encoded(location);
    TextBuffer start = new TextBuffer();
    AvroEncoding.start(AvroEncoding.Kind.DML, start);
    appendString(view.database(), start);
    appendString(view.table().name(), start);
    head = start.toByteArray();
    schemaVersion = view.table().updateTs();
    for (int place : view.shown()) {
      ColumnInfo column = view.column(place);
      whole.add(
          new Field(
              place,
              encoded(column.name()),
              formOf(column, compatible),
              column.type().elements().size()));
    }
    key = whole.stream().filter(field -> view.isKey(field.place)).toList();
  }

  @Override
  public void append(Change change, TextBuffer out) {
    out.append(head);
    appendLong(change.tableId(), out);
    appendLong(
        switch (change.type()) {
          case INSERT -> 0;
          case UPDATE -> 1;
          case DELETE -> 2;
        },
        out);
    appendLong(change.commitTs(), out);
    appendLong(System.currentTimeMillis(), out);
    appendLong(schemaVersion, out);
    appendOptional(change.location() != null, out);
    if (change.location() != null) {
      appendString(change.location(), out);
    }
    appendOptional(change.keyOnly(), out);
    if (change.keyOnly()) {
      appendBoolean(true, out);
    }
    Change.Checksum sum = change.checksum();
    appendOptional(sum != null, out);
    if (sum != null) {
      appendLong(sum.version(), out);
      appendBoolean(sum.corrupted(), out);
      appendLong(sum.current(), out);
      appendLong(sum.previous(), out);
    }
    List<Field> fields = change.keyOnly() ? key : whole;
    appendRow(change.after(), fields, out);
    appendRow(change.before(), fields, out);
  }

  private void appendRow(@Nullable Row row, List<Field> fields, TextBuffer out) {
    appendOptional(row != null, out);
    if (row == null) {
      return;
    }
    if (!fields.isEmpty()) {
      appendLong(fields.size(), out);
    }
    for (int i = 0; i < fields.size(); i++) {
      out.append(fields.get(i).name);
      appendValue(row, fields.get(i), out);
    }
    appendLong(0, out);
  }

  private void appendValue(Row row, Field field, TextBuffer out) {
    int place = field.place;
    if (row.isNull(place)) {
      appendLong(NULL_BRANCH, out);
      return;
    }
    appendLong(field.form.branch, out);
    switch (field.form) {
      case LONG, UNSIGNED_BIGINT -> appendLong(row.getLong(place), out);
      case ENUM -> {
        // TiDB reads a position past the last label as the empty value.
        long position = row.getLong(place);
        appendLong(position < 0 || position > field.labels ? 0 : position, out);
      }
      case FLOAT ->
          out.appendLittleEndian(Float.floatToIntBits((float) row.getDouble(place)), Float.BYTES);
      case DOUBLE ->
          out.appendLittleEndian(Double.doubleToLongBits(row.getDouble(place)), Double.BYTES);
      case TEXT, BYTES -> appendBytes(row.array(place), row.offset(place), row.length(place), out);
      case PRINTED -> appendPrinted(row, place, out);
      case TIMESTAMP -> {
        out.append(location);
        appendPrinted(row, place, out);
      }
    }
  }

  private void appendPrinted(Row row, int place, TextBuffer out) {
    TextBuffer text = buffers.value();
    row.appendText(place, text);
    appendBytes(text, out);
  }

  private static Form formOf(ColumnInfo column, boolean compatible) {
    ColumnType type = column.type();
    if (type.sqlType().isString()) {
      return MysqlTypes.isBytes(column, compatible) ? Form.BYTES : Form.TEXT;
    }
    return switch (type.sqlType()) {
      case TINYINT, SMALLINT, MEDIUMINT, INT, YEAR, SET -> Form.LONG;
      case BIGINT -> type.unsigned() ? Form.UNSIGNED_BIGINT : Form.LONG;
      case ENUM -> Form.ENUM;
      case FLOAT -> Form.FLOAT;
      case DOUBLE -> Form.DOUBLE;
      case TIMESTAMP -> Form.TIMESTAMP;
      default -> Form.PRINTED;
    };
  }

  private static byte[] encoded(String text) {
    TextBuffer out = new TextBuffer();
    appendString(text, out);
    return out.toByteArray();
  }
}
