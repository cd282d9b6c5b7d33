package io.tideline.codec.row;

import io.tideline.codec.CodecException;
import io.tideline.codec.key.ByteReader;
import io.tideline.codec.schema.ColumnType;
import io.tideline.codec.schema.TableInfo;
import io.tideline.codec.text.TextBuffer;
import java.util.Arrays;

/**
 * A decoded row: a view of the key and value it came from, which must not change while it is used.
 * Columns are numbered as in {@link TableInfo#rowColumns()}. Check {@link #isNull} before any other
 * accessor.
 */
public final class Row {
  // What stands in place of a column's bytes; told apart by identity.
  private static final byte[] UNSET = {};
  private static final byte[] NULL = {};
  private static final byte[] NUMBER = {};

  /** Marks a range as a value's finished text, which is how some defaults are held. */
  private static final long TEXT_FLAG = Long.MIN_VALUE;

  private final Layout layout;
  private final byte[][] sources;

  /** Per column, a number's 64 bits, or the offset and length of its bytes. */
  private final long[] slots;

  Row(Layout layout) {
    this.layout = layout;
    sources = new byte[layout.columns.length][];
    slots = new long[sources.length];
    Arrays.fill(sources, UNSET);
  }

  Row(Row template) {
    layout = template.layout;
    sources = template.sources.clone();
    slots = template.slots.clone();
  }

  public boolean isNull(int column) {
    return sources[column] == NULL;
  }

  /**
   * The 64 bits of an integer, YEAR, BIT, ENUM (position from 1) or SET (mask); nanoseconds for
   * TIME; TiDB's packed form for a date.
   */
  public long getLong(int column) {
    return slots[column];
  }

  /** A FLOAT or DOUBLE. */
  public double getDouble(int column) {
    return Double.longBitsToDouble(slots[column]);
  }

  /** The array that holds a string column, from {@link #offset} for {@link #length} bytes. */
  public byte[] array(int column) {
    return sources[column];
  }

  public int offset(int column) {
    return (int) (slots[column] >>> Integer.SIZE) & Integer.MAX_VALUE;
  }

  public int length(int column) {
    return (int) slots[column];
  }

  /**
   * Appends a value as text: numbers without an exponent, TIMESTAMP in the decoder's zone, BIT,
   * ENUM and SET as numbers, strings as stored.
   *
   * @throws CodecException if the inside of the value, which is first read here, is corrupt
   */
  public void appendText(int column, TextBuffer out) {
    try {
      if (sources[column] == NUMBER) {
        appendNumber(column, out);
      } else {
        appendBytes(column, out);
      }
    } catch (CodecException e) {
      throw layout.failure(column, e);
    }
  }

  private void appendNumber(int column, TextBuffer out) {
    ColumnType type = layout.columns[column].type();
    long value = slots[column];
    switch (type.sqlType()) {
      case FLOAT -> FloatText.appendFloat((float) getDouble(column), out);
      case DOUBLE -> FloatText.appendDouble(getDouble(column), out);
      case DATE -> TimeText.appendDate(value, out);
      case DATETIME -> TimeText.appendDateTime(value, type.scale(), out);
      case TIMESTAMP ->
          TimeText.appendDateTime(TimeText.fromUtc(value, layout.zone), type.scale(), out);
      case TIME -> TimeText.appendTime(value, type.scale(), out);
      // TiDB reads a position past the last element as the empty value.
      case ENUM -> out.appendSigned(value < 0 || value > type.elements().size() ? 0 : value);
      default -> {
        if (layout.storage[column] == Storage.UNSIGNED) {
          out.appendUnsigned(value);
        } else {
          out.appendSigned(value);
        }
      }
    }
  }

  private void appendBytes(int column, TextBuffer out) {
    Storage storage = layout.storage[column];
    if (storage == Storage.STRING || (slots[column] & TEXT_FLAG) != 0) {
      out.append(sources[column], offset(column), length(column));
      return;
    }
    ByteReader in =
        new ByteReader(sources[column], offset(column), offset(column) + length(column));
    switch (storage) {
      case DECIMAL -> Decimals.append(in, layout.columns[column].type().scale(), out);
      case JSON -> BinaryJson.append(in, out);
      case VECTOR -> Vectors.append(in, out);
      default -> throw new IllegalStateException("a NULL has no text");
    }
  }

  boolean isUnset(int column) {
    return sources[column] == UNSET;
  }

  void setNull(int column) {
    sources[column] = NULL;
  }

  void setNumber(int column, long bits) {
    sources[column] = NUMBER;
    slots[column] = bits;
  }

  /** Takes a double in the form that sorts like its value. */
  void setComparableDouble(int column, long stored) {
    setNumber(column, stored < 0 ? stored ^ Long.MIN_VALUE : ~stored);
  }

  void setBytes(int column, byte[] source, int offset, int length) {
    sources[column] = source;
    slots[column] = ((long) offset << Integer.SIZE) | length;
  }

  void setText(int column, byte[] text) {
    sources[column] = text;
    slots[column] = TEXT_FLAG | text.length;
  }
}
