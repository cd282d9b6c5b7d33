package io.tideline.source.transport;

import io.tideline.source.event.Progress;
import io.tideline.source.split.DdlBarrier;
import io.tideline.source.split.FeedSplit;
import io.tideline.source.split.ScheduledChange;
import io.tideline.source.split.SnapshotId;
import io.tideline.source.split.TableSplit;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.connector.source.SourceEvent;

/**
 * The events between the enumerator and its readers. None is stored.
 *
 * <p>A reader's first message is a {@link Start}. Its {@link Splits} and its tables, as {@link
 * Changes}, follow as they do later on, since together they can exceed one RPC frame. It releases
 * no table's rows before the {@link SchemaResolved} that comes after them.
 *
 * <p>Flink checkpoints the enumerator between two of its calls. So the messages that one call sends
 * reach all readers before a checkpoint's barrier, or all after it.
 */
public final class Messages {
  private Messages() {}

  /**
   * Starts a reader, once GC is held back from the global checkpoint.
   *
   * @param endTs no commit above this is wanted
   */
  public record Start(long endTs, Progress progress) implements SourceEvent {}

  /** The global checkpoint, or what is reported with it, has changed. */
  public record GlobalCheckpoint(Progress progress) implements SourceEvent {}

  /**
   * Work for a reader. It replaces Flink's own split assignment, which would register several
   * metrics for each split.
   */
  public record Splits(List<FeedSplit> splits) implements SourceEvent {}

  /** From a reader that starts: one of the splits that Flink has restored to it. */
  public record Restored(FeedSplit split) implements SourceEvent {}

  /** Schema changes of the reader's own names, in commit order within each name. */
  public record Changes(List<ScheduledChange> changes) implements SourceEvent {}

  /** Every schema change at or below {@code ts} has been sent, so rows up to there may go out. */
  public record SchemaResolved(long ts) implements SourceEvent {}

  /** A completed checkpoint holds these barriers, so the changes that wait for them may go out. */
  public record Reached(List<DdlBarrier> barriers) implements SourceEvent {}

  /** To a name's owner: its snapshot has been dealt out, or a checkpoint holds all of it. */
  public record SnapshotMoved(SnapshotId id, TableSplit.Snapshot phase) implements SourceEvent {}

  /** So many readers have shares of snapshots, and divide the rate among them. */
  public record Scanners(int count) implements SourceEvent {}

  /**
   * Existing rows that a reader has emitted.
   *
   * @param regions those that it has read to their end
   */
  public record Scanned(long rows, int regions) implements Serializable {
    public Scanned plus(Scanned more) {
      return new Scanned(rows + more.rows, regions + more.regions);
    }
  }

  /**
   * From a reader: what a completed checkpoint holds of it.
   *
   * @param ts the checkpoint holds all of the reader's changes up to here
   * @param barriers how far its names with a schema change above the global checkpoint have come
   * @param wanted the snapshots that its names wait for
   * @param finished the snapshots whose shares it has emitted since its last report
   * @param scanned what it has emitted of each snapshot since its last report
   * @param slowestMoved whether a name that stands at {@code ts} has emitted new rows since the
   *     checkpoint before, as one does inside a huge transaction
   */
  public record ReaderCheckpointed(
      long ts,
      List<DdlBarrier> barriers,
      List<SnapshotId> wanted,
      List<SnapshotId> finished,
      Map<SnapshotId, Scanned> scanned,
      boolean slowestMoved)
      implements SourceEvent {}
}
