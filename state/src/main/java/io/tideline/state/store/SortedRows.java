package io.tideline.state.store;

import io.tideline.state.BlockBuilder;
import io.tideline.state.Position;
import io.tideline.state.RowBlock;
import io.tideline.state.RowCursor;
import java.util.List;

/** Merges sorted blocks on the heap. A block stays, and counts, until its last row has gone. */
final class SortedRows {
  /** Roughly what the objects around a block's bytes take. */
  private static final int OVERHEAD_BYTES = 64;

  private CursorHeap blocks = new CursorHeap();
  private long heapBytes;
  private long size;

  void add(RowBlock sorted) {
    if (!sorted.isEmpty()) {
      blocks.add(sorted.cursor());
      heapBytes += OVERHEAD_BYTES + sorted.bytes().length;
      size += sorted.size();
    }
  }

  /** Leaves the other empty. */
  void moveFrom(SortedRows other) {
    other.blocks.all().forEach(blocks::add);
    heapBytes += other.heapBytes;
    size += other.size;
    other.clear();
  }

  boolean isEmpty() {
    return size == 0;
  }

  /** With any repeats. */
  long size() {
    return size;
  }

  long heapBytes() {
    return heapBytes;
  }

  /** The lowest row, to look at but not to move. */
  RowCursor first() {
    return blocks.first();
  }

  /** Removes the lowest row and its repeats. */
  RowCursor removeFirst() {
    RowCursor removed = first().copy();
    dropFirst();
    dropRepeatsOf(removed);
    return removed;
  }

  /** No row here may lie below the given one. */
  void dropRepeatsOf(RowCursor row) {
    while (!isEmpty() && first().compareTo(row) == 0) {
      dropFirst();
    }
  }

  /** Removes one row, or as many as fit in {@code maxBytes}. */
  RowBlock removeBlock(long maxBytes) {
    BlockBuilder block = new BlockBuilder();
    do {
      block.add(removeFirst());
    } while (!isEmpty() && block.length() + first().length() <= maxBytes);
    return block.build();
  }

  /** Drops the rows at or below a position, and frees their room. */
  void dropUpTo(Position last) {
    List<RowCursor> all = blocks.all();
    clear();
    for (RowCursor block : all) {
      while (block.hasRow() && block.compareTo(last) <= 0) {
        block.advance();
      }
      add(block.rest());
    }
  }

  /** One that is emptied on its own. It shares the blocks. */
  SortedRows copy() {
    SortedRows copy = new SortedRows();
    blocks.all().forEach(block -> copy.blocks.add(block.copy()));
    copy.heapBytes = heapBytes;
    copy.size = size;
    return copy;
  }

  /** Keeps the rows below a position. */
  void cut(Position end) {
    List<RowCursor> all = blocks.all();
    clear();
    all.forEach(block -> add(block.rest().below(end)));
  }

  void clear() {
    blocks = new CursorHeap();
    heapBytes = 0;
    size = 0;
  }

  private void dropFirst() {
    RowCursor block = first();
    blocks.advanceFirst();
    size--;
    if (isEmpty()) {
      // The heap would keep the room that a backlog took.
      clear();
    } else if (!block.hasRow()) {
      heapBytes -= OVERHEAD_BYTES + block.blockLength();
    }
  }
}
