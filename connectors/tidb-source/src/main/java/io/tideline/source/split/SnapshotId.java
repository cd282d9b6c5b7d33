package io.tideline.source.split;

import java.io.Serializable;

/** The rows that one name holds at one timestamp. */
public record SnapshotId(String name, long ts) implements Serializable {
  public SnapshotId(String name, SnapshotPoint point) {
    this(name, point.snapshotTs());
  }

  public SnapshotPoint point() {
    return SnapshotPoint.at(ts);
  }
}
