package io.tideline.state;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A row change, still in TiKV's bytes.
 *
 * @param value null for a delete
 * @param oldValue null for an insert
 * @param halfOfUpdate whether it is the delete or the insert that an update was split into
 */
public record RawRow(
    Position position, byte @Nullable [] value, byte @Nullable [] oldValue, boolean halfOfUpdate) {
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
    return new RawRow(Position.ofRow(commitTs, startTs, rank, key), value, oldValue, false);
  }

  /** An update as a delete and an insert. */
  public static List<RawRow> split(
      long commitTs, long startTs, byte[] key, byte[] value, byte[] oldValue) {
    return List.of(
        new RawRow(Position.ofRow(commitTs, startTs, DELETE, key), null, oldValue, true),
        new RawRow(Position.ofRow(commitTs, startTs, INSERT, key), value, null, true));
  }

  /**
   * The whole update, at the position of each half. The halves can fall in different batches, so
   * this lets a filter judge both alike. {@link #narrowed} then makes each its half.
   */
  public static List<RawRow> splitWhole(
      long commitTs, long startTs, byte[] key, byte[] value, byte[] oldValue) {
    return List.of(
        new RawRow(Position.ofRow(commitTs, startTs, DELETE, key), value, oldValue, false),
        new RawRow(Position.ofRow(commitTs, startTs, INSERT, key), value, oldValue, false));
  }

  /** A row of {@link #splitWhole} as {@link #split} gives it, and any other as it is. */
  public RawRow narrowed() {
    if (value == null || oldValue == null || position.rank() == UPDATE) {
      return this;
    }
    return position.rank() == DELETE
        ? new RawRow(position, null, oldValue, true)
        : new RawRow(position, value, null, true);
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
