package io.tideline.state.store;

import io.tideline.state.BlockBuilder;
import io.tideline.state.Position;
import io.tideline.state.RawRow;
import io.tideline.state.RowBlock;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The rows of one table name, sorted by position. A row added twice is released once. When the disk
 * is full it gets a ceiling and drops what is above, which must be added again after a {@link
 * #clear}. Thread-safe.
 */
public final class TableLog extends EventStore.Tenant {
  public static final long NO_CEILING = Long.MAX_VALUE;

  /**
   * @param upTo the asked commit ts, or the ceiling if that is lower
   * @param complete whether no row at or below {@code upTo} is left
   */
  public record Page(RowBlock rows, long upTo, boolean complete) {}

  private static final long MAX_BLOCK_BYTES = 48 << 10;
  private static final long MAX_LOAD_BYTES = 2 << 20;
  private static final int BLOCKS_IN_BUDGET = 16;

  /** A file stays until all of it is released, so this bounds the dead part of a spill. */
  private static final int FILES_IN_SPILL = 16;

  private static final long MAX_FILE_BYTES = 4 << 20;

  private final EventStore store;
  private final SortedRows rows = new SortedRows();
  private long id;
  private long rowsCounted;
  private Position taken = Position.NONE;
  private Position lastOnDisk = Position.NONE;

  /** No block that is yet to be loaded starts below this. Null if there is none. */
  private @Nullable Position unloadedFrom;

  /** Since the disk last had nothing left to load. */
  private long spills;

  private volatile long ceiling = NO_CEILING;
  private volatile boolean empty = true;

  TableLog(EventStore store) {
    this.store = store;
    id = store.newId();
  }

  /** Only {@link #clear} raises it, and it is never below the {@code upTo} of a complete page. */
  public long ceiling() {
    return ceiling;
  }

  /** Whether all that was added has been taken or cleared, and nothing was dropped. */
  public boolean isEmpty() {
    return empty && ceiling == NO_CEILING;
  }

  /** The rows must lie above all that were taken. */
  public void add(List<RawRow> added) {
    RowBlock block = RowBlock.of(RowSorter.sorted(added));
    synchronized (store) {
      if (!block.isEmpty() && !block.first().isAfter(taken)) {
        throw new IllegalStateException(
            "A row at %s came after %s was released.".formatted(block.first(), taken));
      }
      empty = false;
      rows.add(block.upTo(ceiling));
      account();
      store.keepBudgets();
    }
  }

  /** Removes the first rows committed at or below {@code commitTs}, about {@code maxBytes}. */
  public Page take(long commitTs, long maxBytes) {
    synchronized (store) {
      long upTo = Math.min(commitTs, ceiling);
      Position end = Position.afterRowsAt(upTo);
      BlockBuilder gathered = new BlockBuilder();
      while (gathered.length() < maxBytes && hasRowUpTo(end, maxBytes)) {
        // Repeats go at once: one that was spilled again would start a block that is being deleted.
        gathered.add(rows.removeFirst());
      }
      RowBlock page = gathered.build();
      boolean complete = !hasRowUpTo(end, maxBytes);
      if (!page.isEmpty()) {
        Position start = taken;
        taken = page.last();
        if (lastOnDisk.isAfter(start)) {
          store.file().discard(id, start, taken);
        }
      }
      store.disk.forgetUpTo(this, complete ? upTo : taken.commitTs() - 1);
      empty = rows.isEmpty() && unloadedFrom == null;
      account();
      store.keepBudgets();
      return new Page(page, upTo, complete);
    }
  }

  /** Drops all rows, and lifts the ceiling. */
  public void clear() {
    synchronized (store) {
      rows.clear();
      account();
      store.disk.forgetUpTo(this, Long.MAX_VALUE);
      if (!lastOnDisk.equals(Position.NONE)) {
        store.file().discardAll(id);
        id = store.newId();
        lastOnDisk = Position.NONE;
        unloadedFrom = null;
        spills = 0;
      }
      ceiling = NO_CEILING;
      empty = true;
    }
  }

  /** Drops the rows committed above {@code commitTs}, now and from now on. */
  void cut(long commitTs) {
    ceiling = commitTs;
    rows.cut(commitTs);
    account();
    store.file().discard(id, Position.afterRowsAt(commitTs), Position.afterRowsAt(Long.MAX_VALUE));
  }

  @Override
  void spillTo(SpillFile file) {
    // Reading holds a block of each spill. As the blocks shrink, that stays within the budget.
    long blockBytes = Math.min(MAX_BLOCK_BYTES, store.memoryBudget / BLOCKS_IN_BUDGET / ++spills);
    long fileBytes =
        Math.max(SpillFile.MIN_FILE_BYTES, Math.min(MAX_FILE_BYTES, heapBytes / FILES_IN_SPILL));
    // The rows stay if this fails: another thread may take some before the job has ended.
    for (SortedRows left = rows.copy(); !left.isEmpty(); ) {
      List<RowBlock> blocks = new ArrayList<>();
      for (long bytes = 0; bytes < fileBytes && !left.isEmpty(); ) {
        RowBlock block = left.removeBlock(blockBytes);
        blocks.add(block);
        bytes += block.bytes().length;
      }
      file.write(id, blocks);
      onSpilled(blocks);
    }
    rows.clear();
    account();
  }

  private void onSpilled(List<RowBlock> blocks) {
    Position first = blocks.get(0).first();
    Position last = blocks.get(blocks.size() - 1).last();
    if (unloadedFrom == null || unloadedFrom.isAfter(first)) {
      unloadedFrom = first;
    }
    if (last.isAfter(lastOnDisk)) {
      lastOnDisk = last;
    }
    blocks.forEach(block -> store.disk.onSpilled(this, block));
  }

  /** Tells the store what has changed on the heap. */
  private void account() {
    store.charge(this, rows.heapBytes() - heapBytes);
    store.rowsInMemory.addAndGet(rows.size() - rowsCounted);
    rowsCounted = rows.size();
  }

  /** First loads every block that could hold the lowest row. */
  private boolean hasRowUpTo(Position end, long pageBytes) {
    while (unloadedFrom != null
        && end.isAfter(unloadedFrom)
        && (rows.isEmpty() || rows.first().compareTo(unloadedFrom) >= 0)) {
      load(unloadedFrom, end, pageBytes);
    }
    return !rows.isEmpty() && rows.first().compareTo(end) <= 0;
  }

  private void load(Position from, Position end, long pageBytes) {
    // Each read costs a seek in every file, so it takes more than a page while there is room.
    long spare = Math.min(MAX_LOAD_BYTES, (store.memoryBudget / 2 - store.memoryUsed()) / 8);
    SpillFile.Loaded loaded = store.file().read(id, from, end, Math.max(pageBytes, spare));
    for (RowBlock block : loaded.blocks()) {
      store.disk.onLoaded(this, block);
      rows.add(block.upTo(ceiling));
    }
    account();
    unloadedFrom = loaded.next() == null && lastOnDisk.isAfter(end) ? end : loaded.next();
    spills = unloadedFrom == null ? 0 : spills;
  }
}
