package io.tideline.state;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Reads a {@link RowBlock} in place, a row at a time. A row is three lengths, then the bytes of its
 * position, its value and its old value. Cursors compare as their rows' positions do.
 */
public final class RowCursor implements Comparable<RowCursor> {
  static final int HEADER_BYTES = 3 * Integer.BYTES;

  private static final int ABSENT = -1;

  /** In place of a length: the value went with the other half of a split update. */
  private static final int IN_OTHER_HALF = -2;

  private static final VarHandle INTS =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);
  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

  private final byte[] bytes;
  private int at;
  private int length;
  private long commitTs;

  RowCursor(byte[] bytes, int at) {
    this.bytes = bytes;
    moveTo(at);
  }

  private RowCursor(RowCursor other) {
    bytes = other.bytes;
    at = other.at;
    length = other.length;
    commitTs = other.commitTs;
  }

  static void pack(RawRow row, ByteBuffer out) {
    byte[] value = row.value();
    byte[] oldValue = row.oldValue();
    int absent = row.halfOfUpdate() ? IN_OTHER_HALF : ABSENT;
    out.putInt(row.position().bytes().length)
        .putInt(value == null ? absent : value.length)
        .putInt(oldValue == null ? absent : oldValue.length)
        .put(row.position().bytes());
    if (value != null) {
      out.put(value);
    }
    if (oldValue != null) {
      out.put(oldValue);
    }
  }

  public boolean hasRow() {
    return at < bytes.length;
  }

  public void advance() {
    moveTo(at + length);
  }

  /** One that moves on its own. */
  public RowCursor copy() {
    return new RowCursor(this);
  }

  /** This row and those after it. */
  public RowBlock rest() {
    return RowBlock.wrap(at == 0 ? bytes : Arrays.copyOfRange(bytes, at, bytes.length));
  }

  /** Of the whole block, which this keeps on the heap. */
  public int blockLength() {
    return bytes.length;
  }

  /** Of this row, in bytes. */
  public int length() {
    return length;
  }

  void copyTo(byte[] block, int offset) {
    System.arraycopy(bytes, at, block, offset, length);
  }

  public long commitTs() {
    return commitTs;
  }

  @Override
  public int compareTo(RowCursor other) {
    return commitTs == other.commitTs
        ? comparePosition(other.bytes, other.at + HEADER_BYTES, other.positionEnd())
        : Long.compareUnsigned(commitTs, other.commitTs);
  }

  public int compareTo(Position other) {
    return commitTs == other.commitTs()
        ? comparePosition(other.bytes(), 0, other.bytes().length)
        : Long.compareUnsigned(commitTs, other.commitTs());
  }

  int offset() {
    return at;
  }

  boolean passes(RowBlock.KeyTest test) {
    return test.test(bytes, at + HEADER_BYTES + Position.KEY_OFFSET, positionEnd(), commitTs);
  }

  public Position position() {
    return Position.fromBytes(Arrays.copyOfRange(bytes, at + HEADER_BYTES, positionEnd()));
  }

  RawRow row() {
    int valueAt = positionEnd();
    return new RawRow(
        position(),
        part(valueAt, field(1)),
        part(valueAt + Math.max(0, field(1)), field(2)),
        field(1) == IN_OTHER_HALF || field(2) == IN_OTHER_HALF);
  }

  private void moveTo(int offset) {
    at = offset;
    if (hasRow()) {
      length = HEADER_BYTES + field(0) + Math.max(0, field(1)) + Math.max(0, field(2));
      commitTs = (long) LONGS.get(bytes, at + HEADER_BYTES);
      // Copies would otherwise be padded with zeros.
      if (length < HEADER_BYTES + Position.KEY_OFFSET || length > bytes.length - at) {
        throw new IllegalArgumentException("A block of rows is damaged.");
      }
    }
  }

  private int comparePosition(byte[] other, int from, int to) {
    return Arrays.compareUnsigned(bytes, at + HEADER_BYTES, positionEnd(), other, from, to);
  }

  private int positionEnd() {
    return at + HEADER_BYTES + field(0);
  }

  private int field(int index) {
    return (int) INTS.get(bytes, at + index * Integer.BYTES);
  }

  private byte @Nullable [] part(int from, int count) {
    return count == ABSENT || count == IN_OTHER_HALF
        ? null
        : Arrays.copyOfRange(bytes, from, from + count);
  }
}
