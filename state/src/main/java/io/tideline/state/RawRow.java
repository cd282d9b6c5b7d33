package io.tideline.state;

import org.jspecify.annotations.Nullable;

/**
 * A row change, still in TiKV's bytes.
 *
 * @param value null for a delete
 * @param oldValue null for an insert
 */
public record RawRow(Position position, byte @Nullable [] value, byte @Nullable [] oldValue) {
  private static final byte DELETE = 0;
  private static final byte UPDATE = 1;
  private static final byte INSERT = 2;

  public static RawRow of(
      long commitTs,
      long startTs,
      byte[] key,
      byte @Nullable [] value,
      byte @Nullable [] oldValue) {
    byte rank = value == null ? DELETE : oldValue == null ? INSERT : UPDATE;
    return new RawRow(Position.ofRow(commitTs, startTs, rank, key), value, oldValue);
  }

  public byte[] key() {
    return position.rowKey();
  }

  public long bytes() {
    return (long) position.bytes().length
        + (value == null ? 0 : value.length)
        + (oldValue == null ? 0 : oldValue.length);
  }
}
