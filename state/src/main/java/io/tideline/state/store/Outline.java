package io.tideline.state.store;

import io.tideline.state.Position;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** How a log's bytes lie over its positions, in a few hundred marks, to find where to cut it. */
final class Outline {
  private static final int MARKS = 256;

  private final NavigableMap<Position, Long> bytesFrom = new TreeMap<>();
  private final long grain;
  private @Nullable Position mark;
  private long inMark;

  Outline(long expectedBytes) {
    grain = expectedBytes / MARKS;
  }

  /**
   * Takes runs that each ascend. A run's first entry gets a mark to itself, so a cut can keep it.
   */
  void add(Position first, long bytes) {
    if (mark == null || inMark >= grain) {
      inMark = mark == null ? grain : 0;
      mark = first;
    }
    inMark += bytes;
    bytesFrom.merge(mark, bytes, Long::sum);
  }

  void endRun() {
    mark = null;
  }

  /**
   * The position from which about half of the bytes lie, between two transactions if one lies
   * below. A log of one row or block keeps nothing. Null if the log has none.
   */
  @Nullable Position middle() {
    if (bytesFrom.isEmpty()) {
      return null;
    }
    long room = bytesFrom.values().stream().mapToLong(Long::longValue).sum() / 2;
    Position first = bytesFrom.firstKey();
    Position middle = first;
    for (Map.Entry<Position, Long> next : bytesFrom.entrySet()) {
      middle = next.getKey();
      room -= next.getValue();
      if (room < 0 && middle.isAfter(first)) {
        break;
      }
    }
    return middle.commitTs() > first.commitTs()
        ? Position.afterRowsAt(middle.commitTs() - 1)
        : middle;
  }

  long bytesBelow(Position end) {
    return bytesFrom.headMap(end).values().stream().mapToLong(Long::longValue).sum();
  }
}
