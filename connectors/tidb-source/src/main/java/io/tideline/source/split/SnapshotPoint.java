package io.tideline.source.split;

import io.tideline.tikv.Tso;

/**
 * Where a snapshot stands among a table's changes. The changes up to {@code completeThrough} come
 * before it. It is read at the next timestamp, and its rows replace the commits at that timestamp.
 * The table's changes go on above {@link #snapshotTs}.
 *
 * <p>Savepoints hold both numbers: a {@link TableSplit} the first, a {@link SnapshotId} the second.
 */
public record SnapshotPoint(long completeThrough) {
  /** The snapshot that follows the changes up to {@code completeThrough}. */
  public static SnapshotPoint after(long completeThrough) {
    return new SnapshotPoint(completeThrough);
  }

  /** The snapshot that is read at {@code snapshotTs}. */
  public static SnapshotPoint at(long snapshotTs) {
    return new SnapshotPoint(snapshotTs - 1);
  }

  public long snapshotTs() {
    return completeThrough + 1;
  }

  /**
   * The point of a snapshot soon after {@code ts} that replaces no commit. It is read at the last
   * ts of a millisecond, which PD gives to none.
   */
  public static SnapshotPoint freeAfter(long ts) {
    return at(Tso.of(Tso.millis(ts + 2) + 1, 0) - 1);
  }
}
