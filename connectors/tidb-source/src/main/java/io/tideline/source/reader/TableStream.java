package io.tideline.source.reader;

import io.tideline.codec.catalog.SchemaChange;
import io.tideline.codec.catalog.TableDefinition;
import io.tideline.source.event.TableBatch;
import io.tideline.source.split.DdlBarrier;
import io.tideline.source.split.ScheduledChange;
import io.tideline.source.split.SnapshotId;
import io.tideline.source.split.SnapshotPoint;
import io.tideline.source.split.TableSplit;
import io.tideline.source.split.TableSplit.Snapshot;
import io.tideline.state.Position;
import io.tideline.state.RowBlock;
import io.tideline.state.store.TableLog;
import io.tideline.tikv.Tso;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One name's timeline: rows up to the next schema change, that change, and so on. It stands still
 * while a snapshot of it runs, and at a change that must follow other names. Runs on the task
 * thread.
 */
final class TableStream {
  /** Small enough for a checkpoint to fall inside a huge transaction. */
  private static final long BATCH_BYTES = 256 << 10;

  private static final long NO_TRANSACTION = Long.MAX_VALUE;

  private final TablePuller feeds;
  private final DdlBarriers milestones;
  private final Consumer<TableStream> wake;

  private final Deque<ScheduledChange> changes = new ArrayDeque<>(1);

  private Position lastTaken;
  private long lastChangeTs;

  /** The commit ts of the transaction that the last batch ended inside. */
  private long openTransactionTs = NO_TRANSACTION;

  // Metrics read these on their own threads.
  private volatile TableSplit split;
  private volatile @Nullable TableDefinition definition;
  private volatile long releasedTs;
  private volatile boolean opened;

  /** Open, with no change or snapshot ahead. */
  private volatile boolean settled;

  /** What the next change waits for, once all rows before it are out. */
  private volatile @Nullable DdlBarrier awaited;

  /**
   * @param wake called, on any thread, when there may be more to release
   */
  TableStream(
      TableSplit split,
      DdlBarriers milestones,
      Puller puller,
      TableLog log,
      Consumer<TableStream> wake) {
    this.split = split;
    lastTaken = split.lastEmitted();

    this.milestones = milestones;
    this.wake = wake;
    feeds = new TablePuller(puller, log, this::onResolved);
    releasedTs = Math.max(split.startTs(), milestones.globalCheckpoint());
  }

  TableSplit split() {
    return split;
  }

  /** Everything up to here has been emitted. A table's arrival counts only with its rows. */
  long position(long schemaResolvedTs) {
    // In this order: rows come before the resolved ts that covers them.
    long resolvedTs = Math.min(schemaResolvedTs, feeds.resolvedTs());
    if (isQuiet()) {
      return Math.max(releasedTs, resolvedTs);
    }
    boolean rowsOwed = opened ? awaitsSnapshot() : split.isSnapshotPending();
    return rowsOwed ? releasedTs - 1 : releasedTs;
  }

  /** Keeps a quiet table's position, which would otherwise fall back when its next row comes. */
  long checkpoint(long schemaResolvedTs) {
    long position = position(schemaResolvedTs);
    releasedTs = Math.max(releasedTs, position);
    return position;
  }

  /** With nothing to release, its position follows the resolved ts without any polls. */
  boolean isQuiet() {
    return settled && feeds.log.isEmpty();
  }

  /** Whether something new has been emitted since the last call. A replay is not. */
  boolean takeMoved() {
    Position before = lastTaken;
    lastTaken = split.lastEmitted();
    return lastTaken.isAfter(before);
  }

  long resolvedTs() {
    return feeds.resolvedTs();
  }

  /** Why {@link #position} is no further. Those two and {@link #resolvedTs} suit any thread. */
  String holder(long schemaResolvedTs) {
    DdlBarrier other = awaited;
    if (other != null) {
      return "its DDL at %d waits until a checkpoint has %s there"
          .formatted(releasedTs + 1, other.name());
    }
    if (split.isSnapshotPending()) {
      return split.snapshot() == Snapshot.WANTED
          ? "its snapshot starts after the next checkpoint"
          : "its snapshot is being read and sent";
    }
    long pulledTs = feeds.resolvedTs();
    if (Math.min(pulledTs, schemaResolvedTs) > position(schemaResolvedTs)) {
      return "its rows are here, and wait for the operators after the source or for the destination";
    }
    return pulledTs <= schemaResolvedTs
        ? feeds.holder()
        : "the schema feed is resolved up to " + Tso.describe(schemaResolvedTs);
  }

  /** Null unless another name may be waiting for this one. */
  @Nullable DdlBarrier milestone() {
    if (lastChangeTs <= milestones.globalCheckpoint()) {
      return null;
    }
    boolean heldAtChange = awaited != null;
    return new DdlBarrier(split.name(), heldAtChange ? releasedTs + 1 : releasedTs, !heldAtChange);
  }

  @Nullable SnapshotId wantedSnapshot() {
    return awaitsSnapshot() && split.snapshot() == Snapshot.WANTED
        ? new SnapshotId(split.name(), SnapshotPoint.after(releasedTs))
        : null;
  }

  void add(ScheduledChange change) {
    settled = false;
    changes.add(change);
    lastChangeTs = change.ts();
  }

  void onSnapshot(SnapshotId id, Snapshot phase) {
    settled = false;
    split = new TableSplit(split.name(), id.point().completeThrough(), split.lastEmitted(), phase);
    if (opened) {
      pull();
    }
  }

  /** Whether the name has no table, and no restore from here on would replay its last batch. */
  boolean canRetire() {
    long globalCheckpoint = milestones.globalCheckpoint();
    return opened
        && definition == null
        && changes.isEmpty()
        && split.lastEmitted().commitTs() <= globalCheckpoint;
  }

  /** Returns the next batch, if one is ready. */
  @Nullable TableBatch poll(long schemaResolvedTs) {
    TableBatch batch = release(schemaResolvedTs);
    settled = opened && changes.isEmpty() && !split.isSnapshotPending();
    return batch;
  }

  private void onResolved() {
    if (!isQuiet()) {
      wake.accept(this);
    }
  }

  private @Nullable TableBatch release(long schemaResolvedTs) {
    if (!opened) {
      return schemaResolvedTs < releasedTs ? null : open();
    }
    feeds.reopenIfDrained(releasedTs);
    ScheduledChange next = changes.peek();
    long bound =
        Math.min(
            Math.min(schemaResolvedTs, feeds.resolvedTs()),
            next == null ? Long.MAX_VALUE : next.ts());
    if (awaitsSnapshot() || bound <= releasedTs) {
      return null;
    }
    TableLog.Page page = feeds.log.take(bound, BATCH_BYTES);
    RowBlock rows = page.rows().onlyUnder(feeds::owns);
    if (!page.complete()) {
      releasedTs = page.rows().last().commitTs() - 1;
      wake.accept(this);
    } else if (next == null || next.ts() > page.upTo()) {
      releasedTs = page.upTo();
      feeds.reopenIfDrained(releasedTs);
    } else {
      awaited = milestones.firstMissing(next.after());
      if (awaited == null) {
        return pass(rows, changes.remove().change());
      }
      releasedTs = bound - 1;
    }
    if (!rows.isEmpty()) {
      return emit(rows);
    }
    if (openTransactionTs > releasedTs) {
      return null;
    }
    // The rest of the open transaction was under ids that the name has lost. A destination that
    // keeps transactions whole must still learn that it has ended.
    openTransactionTs = NO_TRANSACTION;
    return new TableBatch(split.name(), split.lastEmitted(), rows, null, releasedTs);
  }

  /** Catches up with the changes that were emitted before a restore, and starts pulling. */
  private @Nullable TableBatch open() {
    opened = true;
    while (!changes.isEmpty() && changes.getFirst().ts() <= releasedTs) {
      definition = changes.remove().change().definition();
    }
    if (definition != null && split.lastEmitted().equals(Position.NONE)) {
      return pass(
          RowBlock.EMPTY,
          new SchemaChange(
              split.name(), releasedTs, definition, null, false, split.isSnapshotPending()));
    }
    pull();
    return null;
  }

  private TableBatch pass(RowBlock rows, SchemaChange change) {
    Position previous = split.lastEmitted();
    releasedTs = change.commitTs();
    openTransactionTs = NO_TRANSACTION;

    definition = change.definition();
    split =
        new TableSplit(
            split.name(),
            releasedTs,
            furthest(Position.afterRowsAt(releasedTs)),
            change.bringsRows() ? Snapshot.WANTED : Snapshot.NONE);
    pull();
    return new TableBatch(split.name(), previous, rows, change, releasedTs);
  }

  /** The split stays below the last row's commit, where a change may be yet to come. */
  private TableBatch emit(RowBlock rows) {
    Position previous = split.lastEmitted();
    Position last = rows.last();
    openTransactionTs = last.commitTs() > releasedTs ? last.commitTs() : NO_TRANSACTION;
    split = new TableSplit(split.name(), last.commitTs() - 1, furthest(last), Snapshot.NONE);
    return new TableBatch(split.name(), previous, rows, null, releasedTs);
  }

  private void pull() {
    long snapshotTs = split.snapshot() == Snapshot.DONE ? split.snapshotPoint().snapshotTs() : 0;
    feeds.switchTo(awaitsSnapshot() ? null : definition, Math.max(releasedTs, snapshotTs));
    wake.accept(this);
  }

  private boolean awaitsSnapshot() {
    return definition != null && split.isSnapshotPending();
  }

  /**
   * A restore reads emitted rows again. The higher position is kept, so that they are recognised as
   * replays.
   */
  private Position furthest(Position emitted) {
    return emitted.isAfter(split.lastEmitted()) ? emitted : split.lastEmitted();
  }
}
