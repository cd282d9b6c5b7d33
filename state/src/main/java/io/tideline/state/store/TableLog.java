package io.tideline.state.store;

import io.tideline.state.BlockBuilder;
import io.tideline.state.Position;
import io.tideline.state.RawRow;
import io.tideline.state.RowBlock;
import io.tideline.state.RowCursor;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import org.jspecify.annotations.Nullable;

/**
 * The rows of one table name, sorted by position. A row added twice is released once. When the disk
 * is full it gets a limit and drops the rows from there on, which must be added again after a
 * {@link #clear}. The limit lies inside a transaction only if that alone is too large. Thread-safe.
 *
 * <p>Every row that is yet to be taken is on the heap, or in a block on disk that starts at or
 * above {@code unloadedFrom}, which is above {@code taken}. The log's monitor guards that. A take
 * holds it while it reads this log's blocks; a spill writes without it, and an add never needs it.
 */
public final class TableLog extends EventStore.Tenant {
  public static final long NO_CEILING = Long.MAX_VALUE;

  /**
   * @param upTo the asked commit ts, or the last one that lies wholly below the limit
   * @param complete whether no row is left that was asked for and lies below the limit
   */
  public record Page(RowBlock rows, long upTo, boolean complete) {}

  /** The next read from {@code unloadedFrom}, begun early. */
  private record ReadAhead(Position end, long bytes, FutureTask<SpillFile.Loaded> read) {}

  private static final Position NO_LIMIT = Position.afterRowsAt(NO_CEILING);
  private static final long MAX_BLOCK_BYTES = 48 << 10;
  private static final long MAX_LOAD_BYTES = 2 << 20;
  private static final int BLOCKS_IN_BUDGET = 16;

  private final EventStore store;

  /** Added, and not yet moved to {@link #rows}. Its own monitor guards it, inside the log's. */
  private final SortedRows arrived = new SortedRows();

  private final SortedRows rows = new SortedRows();

  /** What a spill is writing. Takes are served from here until it has ended. */
  private final SortedRows outgoing = new SortedRows();

  /** The spill keeps all of them on the heap, however many are taken. */
  private long outgoingBytes;

  private @Nullable ReadAhead readAhead;
  private long id;
  private boolean idUsed;
  private long bytesCounted;
  private long rowsCounted;

  /** Estimates. */
  private long bytesOnDisk;

  private long rowsOnDisk;
  private Position lastOnDisk = Position.NONE;

  /** No block that is yet to be loaded starts below this. Null if there is none. */
  private @Nullable Position unloadedFrom;

  /** Since the disk last had nothing left to load. */
  private long spills;

  private volatile Position taken = Position.NONE;
  private volatile Position limit = NO_LIMIT;

  /** Whether all rows below a limit inside a transaction have been taken. */
  private volatile boolean spent;

  /** The last row taken of a transaction that was added anew. Its rows up to here are repeats. */
  private volatile Position resumedAfter = Position.NONE;

  private volatile boolean empty = true;

  TableLog(EventStore store) {
    this.store = store;
    id = store.newId();
  }

  /** The commit ts above which all rows are dropped. Only {@link #clear} raises it. */
  public long ceiling() {
    return limit.commitTs();
  }

  /** Whether it has dropped rows, and all that it kept have been taken. */
  public boolean isDrained(long takenUpTo) {
    return spent || takenUpTo >= ceiling();
  }

  /** Whether all that was added has been taken or cleared, and nothing was dropped. */
  public boolean isEmpty() {
    return empty && ceiling() == NO_CEILING;
  }

  /** The rows must lie above all that were taken. Waits while the store's memory is full. */
  public void add(List<RawRow> added) {
    RowBlock block = RowBlock.of(RowSorter.sorted(withoutResumed(added)));
    if (block.bytes().length > store.longestRow()) {
      added.forEach(this::requireFits);
    }
    if (!block.isEmpty()) {
      requireAboveTaken(block.cursor());
    }
    synchronized (arrived) {
      empty = false;
      long bytes = arrived.heapBytes();
      long count = arrived.size();
      arrived.add(block.below(limit));
      store.charge(this, arrived.heapBytes() - bytes);
      store.rowsInMemory.addAndGet(arrived.size() - count);
    }
    store.awaitRoom();
  }

  /**
   * Removes the first rows committed at or below {@code commitTs}, about {@code maxBytes}. It waits
   * for the disk only if some of them are there.
   */
  public Page take(long commitTs, long maxBytes) {
    Page page;
    boolean grew;
    synchronized (this) {
      admitArrived();
      long before = bytesCounted;
      Position asked = Position.afterRowsAt(commitTs);
      page = nextPage(asked.isAfter(limit) ? limit : asked, maxBytes);
      account();
      grew = bytesCounted > before;
      synchronized (arrived) {
        empty = arrived.isEmpty() && lowest().isEmpty() && unloadedFrom == null;
      }
    }
    if (grew) {
      store.awaitRoom();
    }
    return page;
  }

  /** Drops all rows, and lifts the limit. */
  public synchronized void clear() {
    synchronized (arrived) {
      moveArrived();
      resumedAfter = spent ? taken : resumedAfter;
      spent = false;
      limit = NO_LIMIT;
      empty = true;
    }
    rows.clear();
    outgoing.clear();
    dropReadAhead();
    account();
    chargeDisk(-bytesOnDisk, -rowsOnDisk);
    if (idUsed) {
      long old = id;
      id = store.newId();
      idUsed = false;
      lastOnDisk = Position.NONE;
      unloadedFrom = null;
      spills = 0;
      store.file().discardAll(old);
    }
  }

  /** Drops the newest rows, now and from now on. */
  @Override
  synchronized boolean shed() {
    admitArrived();
    dropReadAhead();
    Outline outline = outline();
    Position lower = outline.middle();
    if (lower == null) {
      chargeDisk(-bytesOnDisk, -rowsOnDisk);
    } else {
      if (idUsed) {
        store.file().cut(id, lower, limit);
      }
      limit = lower;
      rows.cut(lower);
      long kept = Math.max(0, outline.bytesBelow(lower) - rows.heapBytes());
      chargeDisk(kept - bytesOnDisk, -rowsOnDisk / 2);
    }
    account();
    return lower != null;
  }

  private Outline outline() {
    Outline outline = new Outline(bytesOnDisk + rows.heapBytes());
    for (SortedRows left = rows.copy(); !left.isEmpty(); ) {
      RowCursor row = left.removeFirst();
      outline.add(row.position(), row.length());
    }
    outline.endRun();
    if (idUsed) {
      store.file().outline(id, taken, limit, outline);
    }
    return outline;
  }

  @Override
  boolean spillTo(SpillFile file) {
    Spill spill;
    Position takenBefore;
    synchronized (this) {
      admitArrived();
      dropReadAhead();
      outgoing.moveFrom(rows);
      outgoingBytes = outgoing.heapBytes();
      account();
      idUsed = true;
      takenBefore = taken;
      // Reading holds a block of each spill. As the blocks shrink, that stays within the budget.
      long blockBytes = store.memoryBudget / BLOCKS_IN_BUDGET / (spills + 1);
      spill = new Spill(id, outgoing.copy(), Math.min(MAX_BLOCK_BYTES, blockBytes));
    }
    try {
      spill.writeTo(file);
      onWritten(spill, takenBefore, file);
      return spill.isDone();
    } finally {
      keepOutgoing();
    }
  }

  /** Lets the blocks on disk stand in for the outgoing rows that they hold. */
  private synchronized void onWritten(Spill spill, Position takenBefore, SpillFile file) {
    if (spill.logId != id) {
      // The log was cleared meanwhile, and that delete may have run before the last write.
      file.discardAll(spill.logId);
      return;
    }
    if (taken.isAfter(takenBefore)) {
      file.discard(id, takenBefore, taken);
    }
    // A block is deleted once its first row is taken. The rest of such a block stays on the heap.
    List<Spill.Written> living = spill.blocksStartingAfter(taken);
    Position first = living.isEmpty() ? null : living.get(0).first();
    BlockBuilder rest = new BlockBuilder();
    while (!outgoing.isEmpty() && (first == null || outgoing.first().compareTo(first) < 0)) {
      rest.add(outgoing.removeFirst());
    }
    rows.add(rest.build());
    if (first != null) {
      // It may have missed the new blocks.
      dropReadAhead();
      if (unloadedFrom == null || unloadedFrom.isAfter(first)) {
        unloadedFrom = first;
      }
      if (spill.last().isAfter(lastOnDisk)) {
        lastOnDisk = spill.last();
      }
      spills++;
      living.forEach(block -> chargeDisk(block.rowBytes(), block.rows()));
    }
    if (spill.isDone()) {
      outgoing.clear();
    } else {
      outgoing.dropUpTo(spill.last());
    }
  }

  /** The rows that a spill has not written stay. After a failure some may yet be taken. */
  private synchronized void keepOutgoing() {
    rows.moveFrom(outgoing);
    outgoingBytes = 0;
    account();
  }

  private Page nextPage(Position end, long maxBytes) {
    BlockBuilder gathered = new BlockBuilder();
    while (gathered.length() < maxBytes && hasRowUpTo(end, maxBytes)) {
      // Repeats go at once: one that was spilled again would start a block that is being deleted.
      RowCursor row = lowest().removeFirst();
      lowest().dropRepeatsOf(row);
      gathered.add(row);
    }
    RowBlock page = gathered.build();
    boolean complete = !hasRowUpTo(end, maxBytes);
    if (!page.isEmpty()) {
      Position start = taken;
      taken = page.last();
      if (bytesOnDisk > 0) {
        // One byte stays while any block does.
        chargeDisk(-Math.min(bytesOnDisk - 1, page.rowBytes()), 0);
      }
      if (lastOnDisk.isAfter(start)) {
        store.file().discard(id, start, taken);
      }
    }
    startReadAhead(end, maxBytes);
    boolean whole = end.equals(Position.afterRowsAt(end.commitTs()));
    spent = complete && !whole;
    return new Page(page, whole ? end.commitTs() : end.commitTs() - 1, complete);
  }

  /** Of the two heaps, the one with the lowest row. It is empty only if both are. */
  private SortedRows lowest() {
    return outgoing.isEmpty() || (!rows.isEmpty() && rows.first().compareTo(outgoing.first()) <= 0)
        ? rows
        : outgoing;
  }

  /** First loads every block that could hold the lowest row. */
  private boolean hasRowUpTo(Position end, long pageBytes) {
    while (unloadedFrom != null
        && end.isAfter(unloadedFrom)
        && (lowest().isEmpty() || lowest().first().compareTo(unloadedFrom) >= 0)) {
      ReadAhead begun = readAhead;
      readAhead = null;
      if (begun == null) {
        onLoaded(store.file().read(id, unloadedFrom, end, Math.max(pageBytes, spareBytes())), end);
      } else {
        onLoaded(resultOf(begun.read()), begun.end());
      }
    }
    return !lowest().isEmpty() && lowest().first().compareTo(end) < 0;
  }

  private void onLoaded(SpillFile.Loaded loaded, Position end) {
    for (RowBlock block : loaded.blocks()) {
      chargeDisk(0, -Math.min(rowsOnDisk, block.size()));
      rows.add(block.below(limit));
    }
    account();
    unloadedFrom = loaded.next() == null && lastOnDisk.isAfter(end) ? end : loaded.next();
    if (unloadedFrom == null) {
      spills = 0;
      chargeDisk(-bytesOnDisk, -rowsOnDisk);
    }
  }

  /** Each read costs a seek in every file, so it takes more than a page while there is room. */
  private long spareBytes() {
    return Math.min(MAX_LOAD_BYTES, (store.memoryBudget / 2 - store.memoryUsed()) / 8);
  }

  private void startReadAhead(Position end, long pageBytes) {
    Position from = unloadedFrom;
    long bytes = spareBytes();
    if (readAhead == null && from != null && end.isAfter(from) && bytes >= pageBytes) {
      long log = id;
      FutureTask<SpillFile.Loaded> read =
          new FutureTask<>(() -> store.file().read(log, from, end, bytes));
      readAhead = new ReadAhead(end, bytes, read);
      store.runOnIoThread(read);
    }
  }

  private void dropReadAhead() {
    if (readAhead != null) {
      readAhead.read().cancel(false);
      readAhead = null;
    }
  }

  /** A read that the I/O thread has not begun runs here, so it never waits behind a spill. */
  private static SpillFile.Loaded resultOf(FutureTask<SpillFile.Loaded> read) {
    read.run();
    try {
      return read.get();
    } catch (ExecutionException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : new IllegalStateException(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException("Interrupted while the event store reads.", e);
    }
  }

  private void admitArrived() {
    synchronized (arrived) {
      if (!arrived.isEmpty()) {
        // An add cannot see how far a take that is under way will go.
        requireAboveTaken(arrived.first());
      }
      moveArrived();
    }
  }

  /** Needs both monitors. The limit may have fallen since the rows were added. */
  private void moveArrived() {
    bytesCounted += arrived.heapBytes();
    rowsCounted += arrived.size();
    if (ceiling() != NO_CEILING) {
      arrived.cut(limit);
    }
    rows.moveFrom(arrived);
  }

  private List<RawRow> withoutResumed(List<RawRow> added) {
    Position sent = resumedAfter;
    return sent.equals(Position.NONE)
        ? added
        : added.stream()
            .filter(
                row -> row.position().commitTs() != sent.commitTs() || row.position().isAfter(sent))
            .toList();
  }

  private void requireFits(RawRow row) {
    if (row.bytes() > store.longestRow()) {
      throw new IllegalStateException(
          "A change of %d bytes at commit ts %d does not fit the event store. Raise event-store-disk to twice that or more; nothing is lost."
              .formatted(row.bytes(), row.position().commitTs()));
    }
  }

  private void chargeDisk(long moreBytes, long moreRows) {
    bytesOnDisk += moreBytes;
    rowsOnDisk += moreRows;
    store.disk.charge(this, moreBytes, moreRows);
  }

  private void requireAboveTaken(RowCursor added) {
    Position released = taken;
    if (added.compareTo(released) <= 0) {
      throw new IllegalStateException(
          "A row at commit ts %d came after %s was released."
              .formatted(added.commitTs(), released));
    }
  }

  /** Tells the store what has changed on the heap, arrivals aside. */
  private void account() {
    long bytes = rows.heapBytes() + outgoingBytes + (readAhead == null ? 0 : readAhead.bytes());
    long count = rows.size() + outgoing.size();
    store.rowsInMemory.addAndGet(count - rowsCounted);
    store.charge(this, bytes - bytesCounted);
    bytesCounted = bytes;
    rowsCounted = count;
  }
}
