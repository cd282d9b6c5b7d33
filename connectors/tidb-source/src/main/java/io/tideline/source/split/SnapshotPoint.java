package io.tideline.source.split;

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
}
