package io.tideline.source.split;

import io.tideline.source.event.Progress;
import java.util.List;
import org.apache.flink.api.connector.source.SourceEvent;

/**
 * The events between the enumerator and its readers. A reader is started by an {@link EndTs}, a
 * {@link GlobalCheckpoint}, its {@link Splits}, its tables as {@link Changes}, and a {@link
 * SchemaResolved}, in that order. What the enumerator sends in one go is on the same side of every
 * checkpoint in all readers.
 */
public final class Messages {
  private Messages() {}

  /** Nothing above {@code ts} is wanted. */
  public record EndTs(long ts) implements SourceEvent {}

  /** The enumerator has stored this position. */
  public record GlobalCheckpoint(Progress progress) implements SourceEvent {}

  /** Flink's own assignment would register several metrics for each split. */
  public record Splits(List<FeedSplit> splits) implements SourceEvent {}

  /** Changes of the reader's own names, in commit order. */
  public record Changes(List<ScheduledChange> changes) implements SourceEvent {}

  /** Every change at or below {@code ts} has been sent. */
  public record SchemaResolved(long ts) implements SourceEvent {}

  /** Completed checkpoints hold these. */
  public record Reached(List<DdlBarrier> barriers) implements SourceEvent {}

  /** To a name's owner: its snapshot has been dealt out, or a checkpoint holds all of it. */
  public record SnapshotMoved(SnapshotId id, TableSplit.Snapshot phase) implements SourceEvent {}

  /**
   * From a reader that is about to fail, and back as the last event to it. One that met its task in
   * mid-failure would stand in Flink's history in place of the cause.
   */
  public record Failing() implements SourceEvent {}

  /** From a reader: it has been polled after this checkpoint, which therefore is no stop. */
  public record StillReading(long checkpointId) implements SourceEvent {}

  /**
   * From a reader: what a completed checkpoint holds of it.
   *
   * @param ts all its output up to here
   * @param barriers of its names that have a change above the global checkpoint
   * @param wanted the snapshots that its names wait for
   * @param finished the snapshots whose shares it has emitted since its last report
   * @param snapshotMoved whether it has emitted existing rows since the checkpoint before
   * @param slowestMoved whether a name that stands at {@code ts} has, inside a transaction
   */
  public record ReaderCheckpointed(
      long ts,
      List<DdlBarrier> barriers,
      List<SnapshotId> wanted,
      List<SnapshotId> finished,
      boolean snapshotMoved,
      boolean slowestMoved)
      implements SourceEvent {}
}
