package io.tideline.state.store;

import io.tideline.state.RawRow;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;

/** Sorts numbers made of a commit ts and an index, and compares rows only where those tie. */
final class RowSorter {
  private static final Comparator<RawRow> BY_POSITION =
      (one, other) -> one.position().compareTo(other.position());

  private RowSorter() {}

  static List<RawRow> sorted(List<RawRow> rows) {
    long[] keys = new long[rows.size()];
    long lowest = Long.MAX_VALUE;
    long highest = 0;
    for (int i = 0; i < keys.length; i++) {
      keys[i] = rows.get(i).position().commitTs();
      lowest = Math.min(lowest, keys[i]);
      highest = Math.max(highest, keys[i]);
    }
    int indexBits = Integer.SIZE - Integer.numberOfLeadingZeros(keys.length);
    int droppedBits = Math.max(0, indexBits + 1 - Long.numberOfLeadingZeros(highest - lowest));
    for (int i = 0; i < keys.length; i++) {
      keys[i] = ((keys[i] - lowest) >>> droppedBits << indexBits) | i;
    }
    Arrays.sort(keys);
    RawRow[] sorted = new RawRow[keys.length];
    int tieFrom = 0;
    for (int i = 0; i < keys.length; i++) {
      sorted[i] = rows.get((int) (keys[i] & ((1L << indexBits) - 1)));
      if (i + 1 == keys.length || keys[i + 1] >>> indexBits != keys[i] >>> indexBits) {
        if (i > tieFrom) {
          Arrays.sort(sorted, tieFrom, i + 1, BY_POSITION);
        }
        tieFrom = i + 1;
      }
    }
    return Arrays.asList(sorted);
  }
}
