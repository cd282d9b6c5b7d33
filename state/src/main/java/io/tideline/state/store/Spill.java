package io.tideline.state.store;

import io.tideline.state.Position;
import io.tideline.state.RowBlock;
import java.util.ArrayList;
import java.util.List;

/** Writes sorted rows to disk, with no lock held, and remembers where each block starts. */
final class Spill {
  /** A block on disk. */
  record Written(Position first, long rowBytes, int rows) {}

  /** A file stays until all of it is released, so this bounds the dead part of a spill. */
  private static final int FILES_IN_SPILL = 16;

  private static final long MAX_FILE_BYTES = 4 << 20;

  final long logId;
  private final SortedRows left;
  private final long blockBytes;
  private final List<Written> written = new ArrayList<>();
  private Position last = Position.NONE;
  private boolean done;

  /** It empties {@code rows}. */
  Spill(long logId, SortedRows rows, long blockBytes) {
    this.logId = logId;
    this.left = rows;
    this.blockBytes = blockBytes;
  }

  /** Stops where the disk has no room. */
  void writeTo(SpillFile file) {
    long fileBytes =
        Math.max(
            SpillFile.MIN_FILE_BYTES, Math.min(MAX_FILE_BYTES, left.heapBytes() / FILES_IN_SPILL));
    long most = file.largestWrite();
    while (!left.isEmpty()) {
      List<RowBlock> blocks = new ArrayList<>();
      long bytes = 0;
      do {
        RowBlock block = left.removeBlock(Math.min(blockBytes, most - bytes));
        blocks.add(block);
        bytes += block.bytes().length;
      } while (bytes < fileBytes && !left.isEmpty() && bytes + left.first().length() <= most);
      if (!file.write(logId, blocks)) {
        return;
      }
      blocks.forEach(
          block -> written.add(new Written(block.first(), block.rowBytes(), block.size())));
      last = blocks.get(blocks.size() - 1).last();
    }
    done = true;
  }

  /** Whether all rows were written, and not just those up to {@link #last}. */
  boolean isDone() {
    return done;
  }

  /** In order. */
  List<Written> blocksStartingAfter(Position position) {
    return written.stream().filter(block -> block.first().isAfter(position)).toList();
  }

  /** The highest row written. */
  Position last() {
    return last;
  }
}
