package io.tideline.source.reader;

import io.tideline.source.split.SnapshotId;
import io.tideline.source.transport.Messages.ReaderCheckpointed;
import io.tideline.source.transport.Messages.Scanned;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Holds what a reader has to report of each checkpoint, until that or a later one completes. */
final class Reports {
  /**
   * How many checkpoints must complete after the feed has finished before a reader ends. Flink
   * never passes a job's last commit to the GC coordinator. With two, the commit that holds the end
   * is not the last.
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

  /**
   * Returns the report for a completed checkpoint, or null if a later one was reported already. It
   * includes the rows scanned before earlier checkpoints, which may have been aborted or never
   * notified.
   */
  @Nullable ReaderCheckpointed onComplete(long id) {
    NavigableMap<Long, ReaderCheckpointed> covered = byCheckpoint.headMap(id, true);
    if (covered.isEmpty()) {
      return null;
    }
    ReaderCheckpointed last = covered.lastEntry().getValue();
    Map<SnapshotId, Scanned> scanned = new HashMap<>();
    for (ReaderCheckpointed report : covered.values()) {
      report.scanned().forEach((snapshot, more) -> scanned.merge(snapshot, more, Scanned::plus));
    }
    covered.clear();
    if (id >= firstAfterEnd) {
      completedAfterEnd++;
    }
    return new ReaderCheckpointed(
        last.ts(), last.barriers(), last.loads(), scanned, last.slowestMoved());
  }

  boolean mayEnd() {
    return completedAfterEnd >= CHECKPOINTS_AFTER_END;
  }
}
