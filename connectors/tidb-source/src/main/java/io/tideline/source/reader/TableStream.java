package io.tideline.source.reader;

import io.tideline.codec.catalog.SchemaChange;
import io.tideline.codec.catalog.TableDefinition;
import io.tideline.codec.key.RecordKeys;
import io.tideline.source.event.TableBatch;
import io.tideline.source.reader.StreamState.Event;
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
 * Emits one table name's changes in order: the rows up to the next schema change, that change, and
 * so on. {@link StreamState} says when it stands still. Runs on the task thread.
 */
final class TableStream {
  /** Small enough for a checkpoint to fall inside a huge transaction. */
  private static final long BATCH_BYTES = 256 << 10;

  private static final long NO_TRANSACTION = Long.MAX_VALUE;

  private final TablePuller puller;
  private final DdlBarriers barriers;
  private final Consumer<TableStream> wake;
  private final Deque<ScheduledChange> changes = new ArrayDeque<>(1);

  /** The split's last emitted position when {@link #takeMoved} was last called. */
  private Position lastTaken;

  /** The commit ts of the newest schema change that the enumerator has sent. */
  private long lastChangeTs;

  /** The commit ts of the transaction that the last batch ended inside. */
  private long openTransactionTs = NO_TRANSACTION;

  /** Whether the destination has yet to hear that the existing rows are whole. */
  private boolean loadEndOwed;

  /** The table that has the name at {@link #releasedTs}, if one is captured. */
  private @Nullable TableDefinition definition;

  // Metrics and the change log's event thread read the fields below, so they are volatile.
  private volatile StreamState state = StreamState.OPENING;
  private volatile TableSplit split;

  /** Every row and schema change committed up to here has been emitted. */
  private volatile long releasedTs;

  /** The other name that {@link StreamState#AWAITING_BARRIER} waits for. */
  private volatile String awaitedName = "";

  /**
   * @param wake called, on any thread, when there may be more to release
   */
  TableStream(
      TableSplit split,
      DdlBarriers barriers,
      Puller source,
      TableLog log,
      Consumer<TableStream> wake) {
    this.split = split;
    lastTaken = split.lastEmitted();
    this.barriers = barriers;
    this.wake = wake;
    puller = new TablePuller(source, log, this::onResolved);
    releasedTs = Math.max(split.startTs(), barriers.globalCheckpoint());
  }

  TableSplit split() {
    return split;
  }

  /**
   * The ts up to which the name owes nothing. While existing rows are owed, it stays below the
   * schema change that brought the table, so the global checkpoint cannot pass that change.
   */
  long position(long schemaResolvedTs) {
    // Read the resolved ts before looking at the log. Rows are added before the resolved ts that
    // covers them, so a log that is empty afterwards has no row at or below it.
    long resolvedTs = Math.min(schemaResolvedTs, puller.resolvedTs());
    return switch (state) {
      case OPENING -> split.isSnapshotPending() ? releasedTs - 1 : releasedTs;
      case LOADING -> releasedTs - 1;
      case STREAMING, AWAITING_BARRIER -> releasedTs;
      case STEADY -> puller.log.isEmpty() ? Math.max(releasedTs, resolvedTs) : releasedTs;
    };
  }

  /**
   * Returns the position for a checkpoint, and keeps it. A quiet table's position would otherwise
   * fall back to its last poll when its next row comes.
   */
  long checkpoint(long schemaResolvedTs) {
    long position = position(schemaResolvedTs);
    releasedTs = Math.max(releasedTs, position);
    return position;
  }

  /** Whether it has nothing to release, so that a new resolved ts needs no poll. */
  boolean isQuiet() {
    return state == StreamState.STEADY && puller.log.isEmpty();
  }

  /** Whether something new has been emitted since the last call. Replayed rows do not count. */
  boolean takeMoved() {
    Position before = lastTaken;
    lastTaken = split.lastEmitted();
    return lastTaken.isAfter(before);
  }

  long resolvedTs() {
    return puller.resolvedTs();
  }

  /**
   * Says why the position is no further. This method, {@link #position} and {@link #resolvedTs} may
   * be called on any thread.
   */
  String holder(long schemaResolvedTs) {
    if (state == StreamState.AWAITING_BARRIER) {
      return "its DDL at %d waits until a checkpoint has %s there"
          .formatted(waitingChangeTs(), awaitedName);
    }
    if (split.isSnapshotPending()) {
      return split.snapshot() == Snapshot.WANTED
          ? "its snapshot starts after the next checkpoint"
          : "its snapshot is being read and sent";
    }
    long pulledTs = puller.resolvedTs();
    if (Math.min(pulledTs, schemaResolvedTs) > position(schemaResolvedTs)) {
      return "its rows are here, and wait for the operators after the source or for the destination";
    }
    return pulledTs <= schemaResolvedTs
        ? puller.holder()
        : "the schema feed is resolved up to " + Tso.describe(schemaResolvedTs);
  }

  /**
   * How far the name has come, for the names that wait for it. Null if it has no schema change
   * above the global checkpoint, as then no name does.
   */
  @Nullable DdlBarrier barrier() {
    if (lastChangeTs <= barriers.globalCheckpoint()) {
      return null;
    }
    return state == StreamState.AWAITING_BARRIER
        ? new DdlBarrier(split.name(), waitingChangeTs(), false)
        : new DdlBarrier(split.name(), releasedTs, true);
  }

  /** The snapshot that the enumerator has yet to deal out for this name, if any. */
  @Nullable SnapshotId wantedSnapshot() {
    return state == StreamState.LOADING && split.snapshot() == Snapshot.WANTED
        ? new SnapshotId(split.name(), SnapshotPoint.after(releasedTs))
        : null;
  }

  /** Takes the name's schema changes in commit order. */
  void add(ScheduledChange change) {
    on(Event.CHANGE_QUEUED);
    changes.add(change);
    lastChangeTs = change.ts();
  }

  /** The enumerator has dealt the name's snapshot out, or has seen all of it checkpointed. */
  void onSnapshot(SnapshotId id, Snapshot phase) {
    split = new TableSplit(split.name(), id.point().completeThrough(), split.lastEmitted(), phase);
    if (state != StreamState.OPENING) {
      pull();
    }
  }

  /** Whether the name has no table, and no restore from here on would replay its last batch. */
  boolean canRetire() {
    return state != StreamState.OPENING
        && definition == null
        && changes.isEmpty()
        && split.lastEmitted().commitTs() <= barriers.globalCheckpoint();
  }

  /** Returns the next batch, if one is ready. */
  @Nullable TableBatch poll(long schemaResolvedTs) {
    TableBatch batch =
        switch (state) {
          case OPENING -> schemaResolvedTs < releasedTs ? null : open();
          case LOADING -> null;
          case STREAMING, STEADY, AWAITING_BARRIER ->
              loadEndOwed ? endLoad() : release(schemaResolvedTs);
        };
    if (changes.isEmpty() && !split.isSnapshotPending()) {
      on(Event.NOTHING_AHEAD);
    }
    return batch;
  }

  private void on(Event event) {
    state = state.after(event);
  }

  private void onResolved() {
    if (!isQuiet()) {
      wake.accept(this);
    }
  }

  /**
   * Skips the schema changes that were emitted before a restore, and starts pulling. A table that
   * the feed has never emitted begins with its definition, which its rows are decoded with.
   */
  private @Nullable TableBatch open() {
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
    return loadEndOwed ? endLoad() : null;
  }

  /** An empty batch that is complete through the snapshot's ts. A restore may repeat it. */
  private TableBatch endLoad() {
    loadEndOwed = false;
    wake.accept(this);
    return new TableBatch(
        split.name(),
        split.lastEmitted(),
        RowBlock.EMPTY,
        null,
        split.snapshotPoint().snapshotTs());
  }

  /** Takes the next page of resolved rows, and the next schema change if it follows them. */
  private @Nullable TableBatch release(long schemaResolvedTs) {
    puller.reopenIfDrained(releasedTs);
    ScheduledChange next = changes.peek();
    long bound =
        Math.min(
            Math.min(schemaResolvedTs, puller.resolvedTs()),
            next == null ? Long.MAX_VALUE : next.ts());
    if (bound <= releasedTs) {
      return null;
    }
    TableLog.Page page = puller.log.take(bound, BATCH_BYTES);
    RowBlock rows =
        page.rows().filter((bytes, at) -> puller.owns(RecordKeys.physicalId(bytes, at)));
    if (!page.complete()) {
      // The next page may have more rows of the last row's commit.
      releasedTs = page.rows().last().commitTs() - 1;
      wake.accept(this);
    } else if (next == null || next.ts() > page.upTo()) {
      releasedTs = page.upTo();
      puller.reopenIfDrained(releasedTs);
    } else {
      DdlBarrier missing = barriers.firstMissing(next.after());
      if (missing == null) {
        return pass(rows, changes.remove().change());
      }
      releasedTs = next.ts() - 1;
      awaitedName = missing.name();
      on(Event.BARRIER_MISSING);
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

  /** Emits a schema change behind the last rows before it, and pulls the table that it leaves. */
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

  /**
   * Emits rows. More rows or a schema change may follow at the last row's commit ts, so the split
   * starts below it, and a restore reads that commit again.
   */
  private TableBatch emit(RowBlock rows) {
    Position previous = split.lastEmitted();
    Position last = rows.last();
    openTransactionTs = last.commitTs() > releasedTs ? last.commitTs() : NO_TRANSACTION;
    split = new TableSplit(split.name(), last.commitTs() - 1, furthest(last), Snapshot.NONE);
    return new TableBatch(split.name(), previous, rows, null, releasedTs);
  }

  /**
   * Subscribes to what the name has now: nothing while its existing rows are owed, and after a
   * snapshot only the commits above the ts that it was read at.
   */
  private void pull() {
    boolean rowsOwed = definition != null && split.isSnapshotPending();
    on(rowsOwed ? Event.ROWS_OWED : Event.NO_ROWS_OWED);
    loadEndOwed = split.snapshot() == Snapshot.DONE;
    long snapshotTs = loadEndOwed ? split.snapshotPoint().snapshotTs() : 0;
    puller.switchTo(rowsOwed ? null : definition, Math.max(releasedTs, snapshotTs));
    wake.accept(this);
  }

  /** While a schema change awaits a barrier, the stream is released to just below it. */
  private long waitingChangeTs() {
    return releasedTs + 1;
  }

  /**
   * A restore reads emitted rows again. The higher position is kept, so that they are recognised as
   * replays.
   */
  private Position furthest(Position emitted) {
    return emitted.isAfter(split.lastEmitted()) ? emitted : split.lastEmitted();
  }
}
