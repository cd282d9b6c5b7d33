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
  /** What {@link #getEpochMicros} gives for a zero or invalid date. */
  public static final long NO_INSTANT = Long.MIN_VALUE;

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

  private final byte[] key;
  private final byte[] value;

  Row(Layout layout) {
    this.layout = layout;
    key = UNSET;
    value = UNSET;
    sources = new byte[layout.columns.length][];
    slots = new long[sources.length];
    Arrays.fill(sources, UNSET);
  }

  Row(Row template, byte[] key, byte[] value) {
    this.key = key;
    this.value = value;
    layout = template.layout;
    sources = template.sources.clone();
    slots = template.slots.clone();
  }

  /** TiKV's key of the row. Not a copy. */
  public byte[] key() {
    return key;
  }

  /** Whether a column, NULL or not, is the same in another row of this decoder. */
  public boolean hasSame(int column, Row other) {
    byte[] mine = sources[column];
    byte[] theirs = other.sources[column];
    if (mine == NULL || theirs == NULL) {
      return mine == theirs;
    }
    boolean storedAlike =
        mine == NUMBER
            ? slots[column] == other.slots[column]
            : Arrays.equals(
                mine,
                offset(column),
                offset(column) + length(column),
                theirs,
                other.offset(column),
                other.offset(column) + other.length(column));
    Storage storage = layout.storage[column];
    if (storedAlike || storage.isInteger() || storage == Storage.STRING) {
      return storedAlike;
    }
    // A default and a stored value, or two decimals, can spell one value in two ways.
    return Arrays.equals(text(column), other.text(column));
  }

  /** A DATE, DATETIME or TIMESTAMP read as UTC, or {@link #NO_INSTANT}. */
  public long getEpochMicros(int column) {
    return TimeText.epochMicros(slots[column]);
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
    long number = slots[column];
    switch (type.sqlType()) {
      case FLOAT -> FloatText.appendFloat((float) getDouble(column), out);
      case DOUBLE -> FloatText.appendDouble(getDouble(column), out);
      case DATE -> TimeText.appendDate(number, out);
      case DATETIME -> TimeText.appendDateTime(number, type.scale(), out);
      case TIMESTAMP ->
          TimeText.appendDateTime(TimeText.fromUtc(number, layout.zone), type.scale(), out);
      case TIME -> TimeText.appendTime(number, type.scale(), out);
      // TiDB reads a position past the last element as the empty value.
      case ENUM -> out.appendSigned(number < 0 || number > type.elements().size() ? 0 : number);
      default -> {
        if (layout.storage[column] == Storage.UNSIGNED) {
          out.appendUnsigned(number);
        } else {
          out.appendSigned(number);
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

  byte[] value() {
    return value;
  }

  Layout layout() {
    return layout;
  }

  private byte[] text(int column) {
    TextBuffer out = new TextBuffer();
    appendText(column, out);
    return out.toByteArray();
  }

  boolean isUnset(int column) {
    return sources[column] == UNSET;
  }

  void setNull(int column) {
    sources[column] = NULL;
  }

  void setAs(int column, Row other) {
    sources[column] = other.sources[column];
    slots[column] = other.slots[column];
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
