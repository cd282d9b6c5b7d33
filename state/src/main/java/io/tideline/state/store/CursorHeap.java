package io.tideline.state.store;

import io.tideline.state.RowCursor;
import java.util.ArrayList;
import java.util.List;

/**
 * Cursors with the lowest first. Java's queue would take the first out and put it back for every
 * row, which walks the whole height twice; here it sinks as far as it must.
 */
final class CursorHeap {
  private final List<RowCursor> cursors = new ArrayList<>();

  /** In no order, and not a copy. */
  List<RowCursor> all() {
    return cursors;
  }

  RowCursor first() {
    return cursors.get(0);
  }

  void add(RowCursor cursor) {
    int at = cursors.size();
    cursors.add(cursor);
    for (; at > 0 && cursor.compareTo(cursors.get((at - 1) / 2)) < 0; at = (at - 1) / 2) {
      cursors.set(at, cursors.get((at - 1) / 2));
    }
    cursors.set(at, cursor);
  }

  /** Moves the first cursor on a row, and drops it if that was its last. */
  void advanceFirst() {
    RowCursor sinking = first();
    sinking.advance();
    if (!sinking.hasRow()) {
      sinking = cursors.remove(cursors.size() - 1);
    }
    int size = cursors.size();
    int at = 0;
    for (int child = 1; child < size; child = 2 * at + 1) {
      if (child + 1 < size && cursors.get(child + 1).compareTo(cursors.get(child)) < 0) {
        child++;
      }
      if (sinking.compareTo(cursors.get(child)) <= 0) {
        break;
      }
      cursors.set(at, cursors.get(child));
      at = child;
    }
    if (size > 0) {
      cursors.set(at, sinking);
    }
  }
}
