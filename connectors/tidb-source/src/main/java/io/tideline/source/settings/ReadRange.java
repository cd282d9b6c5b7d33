package io.tideline.source.settings;

import io.tideline.source.split.SnapshotPoint;
import java.io.Serializable;

/**
 * The stretch of a cluster's history that a feed sends.
 *
 * @param startTs existing rows are read at it, and changes after it. It counts only when no state
 *     is restored
 * @param targetTs the last commit to send, or {@link #ENDLESS}
 */
public record ReadRange(Startup startup, long startTs, long targetTs) implements Serializable {
  public static final long ENDLESS = Long.MAX_VALUE;

  public enum Startup {
    /** Existing rows, then changes. */
    INITIAL,
    /** Changes only. */
    LATEST,
    /** Existing rows only. */
    SNAPSHOT
  }

  public boolean sendsExistingRows() {
    return startup != Startup.LATEST;
  }

  /** The first global checkpoint. Existing rows count as committed at the start ts. */
  public long firstPosition() {
    return sendsExistingRows() ? SnapshotPoint.at(startTs).completeThrough() : startTs;
  }

  /**
   * Where a feed ends that first started at {@code firstStartTs}, in this job or an earlier one.
   */
  public long endTs(long firstStartTs) {
    return startup == Startup.SNAPSHOT ? firstStartTs : targetTs;
  }
}
