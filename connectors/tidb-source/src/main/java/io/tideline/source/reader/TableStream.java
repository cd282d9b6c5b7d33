package io.tideline.source.reader;

import io.tideline.codec.catalog.SchemaChange;
import io.tideline.codec.catalog.TableDefinition;
import io.tideline.codec.key.RecordKeys;
import io.tideline.core.delivery.SliceMark;
import io.tideline.source.event.TableBatch;
import io.tideline.source.reader.StreamState.Event;
import io.tideline.source.split.DdlBarrier;
import io.tideline.source.split.Errand;
import io.tideline.source.split.KeySpans;
import io.tideline.source.split.Need;
import io.tideline.source.split.Owed;
import io.tideline.source.split.ScheduledChange;
import io.tideline.source.split.SnapshotId;
import io.tideline.source.split.SnapshotPoint;
import io.tideline.source.split.TableLoad;
import io.tideline.source.split.TableSplit;
import io.tideline.source.split.TableSplit.Snapshot;
import io.tideline.source.transport.Messages;
import io.tideline.state.Position;
import io.tideline.state.RowBlock;
import io.tideline.state.store.TableLog;
import io.tideline.tikv.Tso;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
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
  private final NextSlice nextSlice;
  private final long endTs;
  private final Consumer<TableStream> wake;
  private final Deque<ScheduledChange> changes = new ArrayDeque<>(1);

  /** The split's last emitted position when {@link #takeMoved} was last called. */
  private Position lastTaken;

  /** The commit ts of the newest schema change that the enumerator has sent. */
  private long lastChangeTs;

  /** The commit ts of the transaction that the last batch ended inside. */
  private long openTransactionTs = NO_TRANSACTION;

  /** Whether the destination has yet to hear that a slice has ended. */
  private boolean loadEndOwed;

  /** The table that has the name at {@link #releasedTs}, if one is captured. */
  private @Nullable TableDefinition definition;

  /** As in {@link ScheduledChange}, at {@link #releasedTs}. */
  private @Nullable KeySpans keys;

  // Metrics and the change log's event thread read the fields below, so they are volatile.
  private volatile StreamState state = StreamState.OPENING;
  private volatile TableSplit split;

  /** Every row and schema change committed up to here has been emitted. */
  private volatile long releasedTs;

  /** The other name that {@link StreamState#AWAITING_BARRIER} waits for. */
  private volatile String awaitedName = "";

  private volatile long rowsEmitted;

  /**
   * @param wake called, on any thread, when there may be more to release
   */
  TableStream(
      TableSplit split,
      long endTs,
      DdlBarriers barriers,
      Puller source,
      TableLog log,
      Consumer<TableStream> wake) {
    this.split = split;
    lastTaken = split.lastEmitted();
    this.barriers = barriers;
    this.endTs = endTs;
    nextSlice = new NextSlice(endTs);
    this.wake = wake;
    puller = new TablePuller(source, log, this::onResolved);
    releasedTs = Math.max(split.startTs(), barriers.globalCheckpoint());
  }

  TableSplit split() {
    return split;
  }

  /**
   * The ts up to which the name owes nothing. During a slice it stays just below the slice's point,
   * so the global checkpoint cannot pass the schema change that brought the table.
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
    if (state != StreamState.OPENING && !loadEndOwed && !split.load().equals(TableLoad.NONE)) {
      forgetPassedSlice();
    }
    return position;
  }

  /** Whether the destination lacks existing rows of the name, or is being sent some. */
  boolean isLoading() {
    return (state == StreamState.OPENING || definition != null)
        && (split.isSnapshotPending() || split.load().isPartial());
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

  /** What the name waits for, if the enumerator has yet to hear of that. Call after each poll. */
  @Nullable Need takeNeed() {
    Owed owed = split.load().owed();
    if (state == StreamState.LOADING) {
      return split.snapshot() == Snapshot.WANTED && !split.load().closed()
          ? nextSlice.ask(
              new Need.Rows(new SnapshotId(split.name(), SnapshotPoint.after(releasedTs)), owed))
          : null;
    }
    return nextSlice.ask(
        owed == null || definition == null
            ? new Need.Nothing(split.name())
            : new Need.Turn(split.name()));
  }

  void onTurn(long ts) {
    nextSlice.onTurn(ts, releasedTs);
    wake.accept(this);
  }

  /** Takes the name's schema changes in commit order. */
  void add(ScheduledChange change) {
    on(Event.CHANGE_QUEUED);
    changes.add(change);
    lastChangeTs = change.ts();
  }

  void onSnapshot(Messages.SnapshotMoved moved) {
    split =
        split
            .at(moved.id().point().completeThrough(), moved.phase())
            .with(split.load().withUnread(moved.unread(), moved.closed()));
    if (state != StreamState.OPENING && moved.phase() == Snapshot.DONE) {
      pull();
    }
  }

  /** Whether the name has no table, and no restore from here on would replay its last batch. */
  boolean canRetire() {
    return state != StreamState.OPENING
        && definition == null
        && changes.isEmpty()
        && Math.max(split.startTs(), split.lastEmitted().commitTs()) <= barriers.globalCheckpoint();
  }

  /** Returns the next batch, if one is ready. */
  @Nullable TableBatch poll(long schemaResolvedTs) {
    TableBatch batch =
        switch (state) {
          case OPENING -> schemaResolvedTs < releasedTs ? null : open(schemaResolvedTs);
          case LOADING -> skipSliceIfClosed(schemaResolvedTs);
          case STREAMING, STEADY, AWAITING_BARRIER ->
              loadEndOwed ? endLoad(schemaResolvedTs) : release(schemaResolvedTs);
        };
    if (changes.isEmpty()
        && !split.isSnapshotPending()
        && split.load().owed() == null
        && !loadEndOwed) {
      on(Event.NOTHING_AHEAD);
    }
    if (batch != null) {
      rowsEmitted = rowsEmitted() + batch.rows().size();
    }
    return batch;
  }

  long rowsEmitted() {
    return rowsEmitted;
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
  private @Nullable TableBatch open(long schemaResolvedTs) {
    while (!changes.isEmpty() && changes.getFirst().ts() <= releasedTs) {
      keys = changes.getFirst().keys();
      definition = changes.remove().change().definition();
    }
    if (definition != null && split.lastEmitted().equals(Position.NONE)) {
      TableLoad planned = split.load();
      TableBatch first =
          pass(
              RowBlock.EMPTY,
              new SchemaChange(
                  split.name(), releasedTs, definition, null, false, split.isSnapshotPending()));
      split = split.with(planned);
      return first;
    }
    pull();
    return loadEndOwed ? endLoad(schemaResolvedTs) : null;
  }

  /**
   * Ends a first slice that is to read nothing. One that no later slice could follow is asked for
   * after all.
   */
  private @Nullable TableBatch skipSliceIfClosed(long schemaResolvedTs) {
    long ts = SnapshotPoint.after(releasedTs).snapshotTs();
    if (split.snapshot() == Snapshot.WANTED && split.load().closed() && schemaResolvedTs >= ts) {
      if (ts >= endTs || (!changes.isEmpty() && changes.getFirst().ts() == ts)) {
        split = split.with(split.load().withSliceUndone());
      } else {
        KeySpans all = KeySpans.rowsOf(Objects.requireNonNull(definition));
        onSnapshot(
            new Messages.SnapshotMoved(new SnapshotId(split.name(), ts), Snapshot.DONE, all, true));
      }
    }
    return null;
  }

  /**
   * A batch that is complete through the slice's ts. A restore may repeat it. After a later slice
   * it has the commits at that ts in the ranges of the earlier ones.
   */
  private @Nullable TableBatch endLoad(long schemaResolvedTs) {
    long sliceTs = split.snapshotPoint().snapshotTs();
    Position previous = split.lastEmitted();
    RowBlock rows = RowBlock.EMPTY;
    if (split.load().slice() != null && releasedTs < sliceTs) {
      puller.reopenIfDrained(releasedTs);
      if (Math.min(schemaResolvedTs, puller.resolvedTs()) < sliceTs) {
        return null;
      }
      TableLog.Page page = puller.log.take(sliceTs, BATCH_BYTES);
      rows = admitted(page.rows());
      split = rows.isEmpty() ? split : split.having(rows.last());
      if (!page.complete() || page.upTo() < sliceTs) {
        wake.accept(this);
        return new TableBatch(split.name(), previous, rows, null, releasedTs);
      }
    }
    loadEndOwed = false;
    wake.accept(this);
    return new TableBatch(split.name(), previous, rows, null, sliceTs, split.load().endMark());
  }

  /** Stands still, for the owed rows to be read just above what is released. */
  private TableBatch beginSlice() {
    long sliceTs = SnapshotPoint.after(releasedTs).snapshotTs();
    split = split.at(releasedTs, Snapshot.WANTED).with(split.load().beginSlice(sliceTs));
    on(Event.ROWS_OWED);
    return new TableBatch(
        split.name(), split.lastEmitted(), RowBlock.EMPTY, null, releasedTs, SliceMark.BEGINS);
  }

  /** A restore that found a slice's phase without its ranges would take it for a first one. */
  private void forgetPassedSlice() {
    TableLoad needed = split.load().above(barriers.globalCheckpoint());
    if (split.snapshot() == Snapshot.DONE
        && split.snapshotPoint().snapshotTs() <= barriers.globalCheckpoint()) {
      split = split.with(Snapshot.NONE);
    }
    split = split.with(needed);
  }

  /** Takes the next page of resolved rows, and the next schema change if it follows them. */
  private @Nullable TableBatch release(long schemaResolvedTs) {
    puller.reopenIfDrained(releasedTs);
    ScheduledChange next = changes.peek();
    long sliceAfter = nextSlice.after(definition == null ? null : split.load().owed(), next);
    if (sliceAfter <= releasedTs) {
      return beginSlice();
    }
    long bound =
        Math.min(
            Math.min(schemaResolvedTs, puller.resolvedTs()),
            Math.min(sliceAfter, next == null ? Long.MAX_VALUE : next.ts()));
    if (bound <= releasedTs) {
      return null;
    }
    TableLog.Page page = puller.log.take(bound, BATCH_BYTES);
    RowBlock rows = admitted(page.rows());
    if (!page.complete()) {
      // The next page may have more rows of the last row's commit.
      releasedTs = page.rows().last().commitTs() - 1;
      wake.accept(this);
    } else if (next == null || next.ts() > page.upTo()) {
      releasedTs = page.upTo();
      puller.reopenIfDrained(releasedTs);
      if (releasedTs == sliceAfter) {
        wake.accept(this);
      }
    } else {
      if (next.change().joint() && definition != null) {
        split = split.with(split.load().handingOver(definition, next.ts()));
      }
      DdlBarrier missing = barriers.firstMissing(next.after());
      if (missing == null) {
        changes.remove();
        keys = next.keys();
        Errand errand = next.errand();
        return errand == null ? pass(rows, next.change()) : run(errand, rows, next.change());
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
    // The rest of the open transaction was under ids that the name has lost, or in ranges that are
    // owed. A destination that keeps transactions whole must still learn that it has ended.
    openTransactionTs = NO_TRANSACTION;
    return new TableBatch(split.name(), split.lastEmitted(), rows, null, releasedTs);
  }

  private RowBlock admitted(RowBlock rows) {
    TableLoad load = split.load();
    return rows.filter(
        (bytes, at, end, commitTs) ->
            puller.owns(RecordKeys.physicalId(bytes, at))
                && !load.replaces(bytes, at, end, commitTs));
  }

  /** Emits a schema change behind the last rows before it, and pulls the table that it leaves. */
  private TableBatch pass(RowBlock rows, SchemaChange change) {
    Position previous = split.lastEmitted();
    split = split.having(Position.afterRowsAt(change.commitTs()));
    moveTo(change, split.load().after(change, barriers.handovers()));
    return new TableBatch(split.name(), previous, rows, change, releasedTs);
  }

  /** Emits the last rows before a request, and does what that asks. */
  private TableBatch run(Errand errand, RowBlock rows, SchemaChange change) {
    Position previous = split.lastEmitted();
    split = rows.isEmpty() ? split : split.having(rows.last());
    moveTo(
        change,
        errand instanceof Errand.Backfill backfill
            ? split.load().withBackfill(backfill.rows(), change.commitTs())
            : split.load().after(change, List.of()));
    SliceMark mark = errand instanceof Errand.Leave ? SliceMark.LEAVES : null;
    return new TableBatch(split.name(), previous, rows, null, releasedTs, mark);
  }

  private void moveTo(SchemaChange change, TableLoad load) {
    releasedTs = change.commitTs();
    openTransactionTs = NO_TRANSACTION;
    definition = change.definition();
    split = split.at(releasedTs, change.bringsRows() ? Snapshot.WANTED : Snapshot.NONE).with(load);
    pull();
  }

  /**
   * Emits rows. More rows or a schema change may follow at the last row's commit ts, so the split
   * starts below it, and a restore reads that commit again.
   */
  private TableBatch emit(RowBlock rows) {
    Position previous = split.lastEmitted();
    Position last = rows.last();
    openTransactionTs = last.commitTs() > releasedTs ? last.commitTs() : NO_TRANSACTION;
    split = split.at(last.commitTs() - 1, Snapshot.NONE).having(last);
    return new TableBatch(split.name(), previous, rows, null, releasedTs);
  }

  /**
   * Subscribes to what the name has now: nothing during a load's first slice, and after that only
   * the commits above the ts that it was read at. Later slices keep the subscription.
   */
  private void pull() {
    boolean rowsOwed = definition != null && split.isSnapshotPending();
    boolean first = split.load().slice() == null;
    on(rowsOwed ? Event.ROWS_OWED : Event.NO_ROWS_OWED);
    loadEndOwed = split.snapshot() == Snapshot.DONE;
    long fromTs = releasedTs;
    if (loadEndOwed) {
      long sliceTs = split.snapshotPoint().snapshotTs();
      split = split.with(split.load().endSlice(sliceTs));
      fromTs = first ? Math.max(releasedTs, sliceTs) : releasedTs;
      nextSlice.onSliceEnd();
    }
    puller.switchTo(rowsOwed && first ? null : definition, keys, fromTs);
    wake.accept(this);
  }

  /** While a schema change awaits a barrier, the stream is released to just below it. */
  private long waitingChangeTs() {
    return releasedTs + 1;
  }
}
