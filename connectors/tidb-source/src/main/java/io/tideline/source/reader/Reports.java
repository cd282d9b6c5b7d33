package io.tideline.source.reader;

import io.tideline.source.split.SnapshotId;
import io.tideline.source.transport.Messages.ReaderCheckpointed;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Holds what a reader has to report of each checkpoint, until that or a later one completes. */
final class Reports {
  /**
   * The second checkpoint follows the commit of the first, so the GC coordinator has then confirmed
   * the end. The last commit of a job never reaches it.
   */
  private static final int CHECKPOINTS_AFTER_END = 2;

  private final NavigableMap<Long, ReaderCheckpointed> byCheckpoint = new TreeMap<>();
  private long firstAfterEnd = Long.MAX_VALUE;
  private int completedAfterEnd;

  /**
   * @param afterEnd whether the news that the feed is finished went downstream ahead of it
   */
  void onCheckpoint(long id, ReaderCheckpointed report, boolean afterEnd) {
    byCheckpoint.put(id, report);
    if (afterEnd) {
      firstAfterEnd = Math.min(firstAfterEnd, id);
    }
  }

  @Nullable ReaderCheckpointed onComplete(long id) {
    NavigableMap<Long, ReaderCheckpointed> covered = byCheckpoint.headMap(id, true);
    if (covered.isEmpty()) {
      return null;
    }
    ReaderCheckpointed last = covered.lastEntry().getValue();
    List<SnapshotId> finished =
        covered.values().stream().flatMap(report -> report.finished().stream()).toList();
    boolean snapshotMoved = covered.values().stream().anyMatch(ReaderCheckpointed::snapshotMoved);
    covered.clear();
    if (id >= firstAfterEnd) {
      completedAfterEnd++;
    }
    return new ReaderCheckpointed(
        last.ts(), last.barriers(), last.wanted(), finished, snapshotMoved, last.slowestMoved());
  }

  boolean mayEnd() {
    return completedAfterEnd >= CHECKPOINTS_AFTER_END;
  }
}
