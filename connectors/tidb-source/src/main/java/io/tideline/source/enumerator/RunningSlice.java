package io.tideline.source.enumerator;

import io.tideline.codec.catalog.TableDefinition;
import io.tideline.source.split.KeySpans;
import io.tideline.source.split.Owed;
import io.tideline.source.split.SnapshotId;
import io.tideline.source.split.TableSplit.Snapshot;
import io.tideline.source.transport.Messages;
import io.tideline.source.transport.Messages.Scanned;
import io.tideline.tikv.KeyRange;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The enumerator's account of one slice. Its regions are dealt out a window at a time, since a
 * restore must read all that was dealt out, however long that takes.
 */
final class RunningSlice {
  /** A region is dealt, checkpointed, read and reported, which takes about so many checkpoints. */
  private static final int CHECKPOINTS_AHEAD = 4;

  final SnapshotId id;
  final TableDefinition table;
  final boolean again;

  /** Whether the destination would lack rows between this slice and the next. */
  final boolean withholds;

  /** Whether the table already lacks rows after an earlier slice. */
  final boolean partial;

  final long dueMillis;

  /** By reader, how many ranges it has not reported as checkpointed. */
  final Map<Integer, Integer> held = new HashMap<>();

  KeySpans unread;

  /** Whether it gets no more ranges. */
  boolean closed;

  /** Whether a completed checkpoint holds that, or that there are none left. */
  boolean allDealtStored;

  boolean moved;

  /** {@link #unread} along its regions. Null until they are looked up. */
  private @Nullable Deque<KeyRange> regions;

  private int window;

  /**
   * @param owed null for all the table's rows
   */
  RunningSlice(SnapshotId id, TableDefinition table, @Nullable Owed owed, long dueMillis) {
    this.id = id;
    this.table = table;
    this.dueMillis = dueMillis;
    unread = owed == null ? KeySpans.rowsOf(table) : owed.unread();
    again = owed != null && owed.again();
    partial = owed != null && owed.partial();
    withholds = !again || partial;
  }

  /** Returns how many ranges are left to read. */
  int onRegions(List<KeyRange> all) {
    regions = new ArrayDeque<>(unread.cutAlong(all));
    return regions.size() + heldCount();
  }

  boolean hasRegions() {
    return regions != null;
  }

  /** Returns whether that was the last of the reader's ranges. */
  boolean onScanned(int subtask, Scanned scanned) {
    moved = true;
    window = Math.max(window, CHECKPOINTS_AHEAD * scanned.regions() * held.size());
    int done = scanned.regions() + scanned.givenBack();
    return held.containsKey(subtask)
        && held.compute(
                subtask,
                (unused, left) -> Objects.requireNonNull(left) == done ? null : left - done)
            == null;
  }

  /** Takes the ranges that fill the window, which is no smaller than given. */
  List<KeyRange> take(int leastWindow) {
    List<KeyRange> taken = new ArrayList<>();
    int room = Math.max(window, leastWindow) - heldCount();
    while (!closed && regions != null && !regions.isEmpty() && taken.size() < room) {
      taken.add(regions.remove());
    }
    unread = unread.minus(KeySpans.of(taken));
    return taken;
  }

  boolean isOver() {
    return held.isEmpty() && allDealtStored;
  }

  Messages.SnapshotMoved moved(Snapshot phase) {
    return new Messages.SnapshotMoved(id, phase, unread, closed);
  }

  private int heldCount() {
    return held.values().stream().mapToInt(Integer::intValue).sum();
  }
}
