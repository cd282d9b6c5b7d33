package io.tideline.state;

import java.io.Serializable;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * A place in one table name's stream of changes, exact even inside a transaction.
 *
 * <p>Its bytes sort in delivery order: commit ts; start ts; deletes, updates, inserts; row key. A
 * schema change follows the rows of its own commit ts. Savepoints hold these bytes.
 */
public final class Position implements Comparable<Position>, Serializable {
  /** Below everything. */
  public static final Position NONE = new Position(new byte[2 * Long.BYTES]);

  private static final long serialVersionUID = 1L;
  static final int KEY_OFFSET = 2 * Long.BYTES + 1;

  private final byte[] bytes;

  /** A copy, so that most comparisons need not reach the bytes. */
  private final long commitTs;

  private Position(byte[] bytes) {
    this.bytes = bytes;
    commitTs = ByteBuffer.wrap(bytes).getLong(0);
  }

  static Position ofRow(long commitTs, long startTs, byte rank, byte[] key) {
    return new Position(
        ByteBuffer.allocate(KEY_OFFSET + key.length)
            .putLong(commitTs)
            .putLong(startTs)
            .put(rank)
            .put(key)
            .array());
  }

  /** Above every row committed at {@code commitTs}: where a schema change at that ts stands. */
  public static Position afterRowsAt(long commitTs) {
    return new Position(
        ByteBuffer.allocate(2 * Long.BYTES).putLong(commitTs).putLong(Long.MAX_VALUE).array());
  }

  public static Position fromBytes(byte[] bytes) {
    if (bytes.length < 2 * Long.BYTES) {
      throw new IllegalArgumentException("a position lacks its timestamps");
    }
    return new Position(bytes);
  }

  /** Not a copy. */
  public byte[] bytes() {
    return bytes;
  }

  public long commitTs() {
    return commitTs;
  }

  /** That of the row's transaction; zero for an existing row. */
  public long startTs() {
    return ByteBuffer.wrap(bytes).getLong(Long.BYTES);
  }

  /** Where a row's kind of change sorts within its transaction. */
  byte rank() {
    return bytes[KEY_OFFSET - 1];
  }

  public byte[] rowKey() {
    return Arrays.copyOfRange(bytes, KEY_OFFSET, bytes.length);
  }

  public boolean isAfter(Position other) {
    return compareTo(other) > 0;
  }

  @Override
  public int compareTo(Position other) {
    return commitTs == other.commitTs
        ? Arrays.compareUnsigned(bytes, other.bytes)
        : Long.compareUnsigned(commitTs, other.commitTs);
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof Position position && Arrays.equals(bytes, position.bytes);
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(bytes);
  }

  /** Leaves out the row key, which holds column values. */
  @Override
  public String toString() {
    return equals(NONE) ? "the beginning" : "commit ts " + commitTs();
  }
}
