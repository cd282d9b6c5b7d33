package io.tideline.source.transport;

import io.tideline.core.destination.Coverage;
import io.tideline.source.event.Progress;
import io.tideline.source.settings.ScanRate;
import io.tideline.source.split.DdlBarrier;
import io.tideline.source.split.FeedSplit;
import io.tideline.source.split.Handover;
import io.tideline.source.split.KeySpans;
import io.tideline.source.split.Need;
import io.tideline.source.split.ScheduledChange;
import io.tideline.source.split.SnapshotId;
import io.tideline.source.split.SnapshotShare;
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
  public record Reached(List<DdlBarrier> barriers, List<Handover> handovers)
      implements SourceEvent {}

  /** From a reader, at once: what its names wait for from now on. */
  public record Needs(List<Need> needs) implements SourceEvent {}

  /** To a name's owner: its next slice follows its changes up to {@code ts}. */
  public record Turn(String name, long ts) implements SourceEvent {}

  /**
   * To a name's owner: ranges of its slice have been dealt out or given back, or a checkpoint holds
   * all of the slice.
   *
   * @param closed whether no more will be dealt out
   */
  public record SnapshotMoved(
      SnapshotId id, TableSplit.Snapshot phase, KeySpans unread, boolean closed)
      implements SourceEvent {}

  /** Ranges that no reader has begun. They are read once a completed checkpoint holds them. */
  public record Dealt(SnapshotShare share) implements SourceEvent {}

  /** A slice's time is up: the reader is to give back what it need not read. */
  public record TimeUp(SnapshotId id) implements SourceEvent {}

  /** From a reader: it reads these ranges no further, and keeps them until {@link TakenBack}. */
  public record GivenBack(SnapshotId id, KeySpans ranges) implements SourceEvent {}

  /** The name's owner has the ranges that the reader has given back. */
  public record TakenBack(SnapshotId id) implements SourceEvent {}

  /** What each reader may scan from one store. Those that have shares divide the feed's rate. */
  public record Rate(ScanRate share) implements SourceEvent {}

  /**
   * Existing rows that a reader has emitted.
   *
   * @param regions those that it has read to their end
   * @param givenBack those that it has left to a later slice, wholly or in part
   */
  public record Scanned(long rows, int regions, int givenBack) implements Serializable {
    public Scanned plus(Scanned more) {
      return new Scanned(rows + more.rows, regions + more.regions, givenBack + more.givenBack);
    }
  }

  /**
   * What a checkpoint holds of the loads of one reader's names.
   *
   * @param allDealt the running slices that get no more ranges
   * @param partial whether a name lacks rows between two slices
   */
  public record Loads(
      List<SnapshotId> allDealt, List<Handover> handovers, boolean partial, Coverage coverage)
      implements Serializable {}

  /**
   * From a reader: what a completed checkpoint holds of it.
   *
   * @param ts the checkpoint holds all of the reader's changes up to here
   * @param barriers how far its names with a schema change above the global checkpoint have come
   * @param scanned what it has emitted of each snapshot since its last report
   * @param slowestMoved whether a name that stands at {@code ts} has emitted new rows since the
   *     checkpoint before, as one does inside a huge transaction
   */
  public record ReaderCheckpointed(
      long ts,
      List<DdlBarrier> barriers,
      Loads loads,
      Map<SnapshotId, Scanned> scanned,
      boolean slowestMoved)
      implements SourceEvent {}
}
