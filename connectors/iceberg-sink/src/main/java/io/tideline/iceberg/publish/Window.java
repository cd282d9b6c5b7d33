package io.tideline.iceberg.publish;

import io.tideline.iceberg.backlog.Cursor;
import io.tideline.iceberg.backlog.Entry;
import io.tideline.state.RawRow;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The whole transactions at the front of a backlog that make one snapshot. Only their net effect is
 * written: an equality delete reaches only earlier snapshots, so a row that changes twice must be
 * deleted as it first was, and added as it last is. The rows are read twice, and only their keys
 * are held in memory.
 */
final class Window {
  /** Frees the backlog in steps, and keeps files to a moderate size. */
  private static final long MOST_BYTES = 256 << 20;

  /** Takes the net effect, a row at a time. */
  interface Effects {
    /** The previous snapshot has the row's old value, which must go. */
    void delete(RawRow row) throws IOException;

    /** The row's new value is its last. */
    void add(RawRow row) throws IOException;
  }

  private final long afterTs;

  // Both by a row's place in the window.
  private final BitSet repeated = new BitSet();
  private final BitSet superseded = new BitSet();

  private long ts;

  private Window(long afterTs) {
    this.afterTs = afterTs;
    ts = afterTs;
  }

  /**
   * Takes transactions above {@code afterTs} until a limit is reached. The first is taken whatever
   * its size: it changes each row once, so its keys need not be held.
   *
   * @param upToTs the last commit ts to take
   * @param completeThrough says whether the transaction at the backlog's end is whole
   * @param memory for the keys, in bytes
   */
  static Window plan(Cursor cursor, long afterTs, long upToTs, long completeThrough, long memory)
      throws Exception {
    Window window = new Window(afterTs);
    Map<ByteBuffer, Integer> latest = new HashMap<>();
    // The open transaction replaces these rows only if it turns out to be in the window.
    List<Integer> replaced = new ArrayList<>();
    long open = afterTs;
    long held = 0;
    int place = 0;
    for (; cursor.entry() instanceof Entry.Rows entry; cursor.pass()) {
      for (RawRow row : entry.rows()) {
        long commitTs = row.position().commitTs();
        if (commitTs <= afterTs) {
          continue;
        }
        if (commitTs > open) {
          window.take(open, replaced);
          open = commitTs;
        }
        boolean full = held > memory || cursor.passedBytes() > MOST_BYTES;
        if (commitTs > upToTs || (full && !window.isEmpty())) {
          return window;
        }
        if (!full) {
          byte[] key = row.key();
          Integer earlier = latest.put(ByteBuffer.wrap(key), place);
          if (earlier == null) {
            held += key.length + RepeatedKeys.KEY_OVERHEAD;
          } else {
            window.repeated.set(place);
            replaced.add(earlier);
          }
          place++;
        }
      }
    }
    Entry next = cursor.entry();
    if (next == null
        ? open <= completeThrough
        : !(next instanceof Entry.End) || open <= next.floor()) {
      window.take(open, replaced);
    }
    return window;
  }

  /**
   * Takes all rows up to {@code upToTs} or the next other entry. Their transactions must be whole.
   */
  static Window planAll(Cursor cursor, long afterTs, long upToTs, long memory, Path scratch)
      throws Exception {
    Window window = new Window(afterTs);
    RepeatedKeys.Repeat onRepeat =
        (earlier, later) -> {
          window.superseded.set(earlier);
          window.repeated.set(later);
        };
    try (RepeatedKeys keys = new RepeatedKeys(memory, scratch, onRepeat)) {
      int place = 0;
      for (; cursor.entry() instanceof Entry.Rows entry; cursor.pass()) {
        for (RawRow row : entry.rows().upTo(upToTs)) {
          if (row.position().commitTs() > afterTs) {
            window.ts = row.position().commitTs();
            keys.add(row.key(), place);
            place = Math.incrementExact(place);
          }
        }
        if (entry.rows().last().commitTs() > upToTs) {
          break;
        }
      }
      keys.finish();
    }
    return window;
  }

  boolean isEmpty() {
    return ts == afterTs;
  }

  /** The commit ts of its last transaction. */
  long ts() {
    return ts;
  }

  /** Leaves the cursor at the first entry that has a later row. */
  void replay(Cursor cursor, Effects effects) throws Exception {
    int place = 0;
    for (; cursor.entry() instanceof Entry.Rows entry; cursor.pass()) {
      for (RawRow row : entry.rows()) {
        long commitTs = row.position().commitTs();
        if (commitTs > ts) {
          return;
        }
        if (commitTs <= afterTs) {
          continue;
        }
        if (row.oldValue() != null && !repeated.get(place)) {
          effects.delete(row);
        }
        if (row.value() != null && !superseded.get(place)) {
          effects.add(row);
        }
        // No bit is set that far, and a transaction may have more rows than an int counts.
        place += place < Integer.MAX_VALUE ? 1 : 0;
      }
    }
  }

  private void take(long commitTs, List<Integer> replaced) {
    ts = commitTs;
    replaced.forEach(superseded::set);
    replaced.clear();
  }
}
