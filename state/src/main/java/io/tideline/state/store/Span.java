package io.tideline.state.store;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;

/** Keys from {@code start} up to, and without, {@code end}. */
record Span(byte[] start, byte[] end) {
  /** Joins those that touch or overlap, and sorts them. */
  static List<Span> merged(List<Span> spans) {
    List<Span> sorted = new ArrayList<>(spans);
    sorted.sort(Comparator.comparing(Span::start, Arrays::compareUnsigned));
    List<Span> merged = new ArrayList<>();
    for (Span next : sorted) {
      int last = merged.size() - 1;
      if (last < 0 || Arrays.compareUnsigned(merged.get(last).end, next.start) < 0) {
        merged.add(next);
      } else if (Arrays.compareUnsigned(merged.get(last).end, next.end) < 0) {
        merged.set(last, new Span(merged.get(last).start, next.end));
      }
    }
    return merged;
  }

  boolean isEmpty() {
    return Arrays.compareUnsigned(start, end) >= 0;
  }

  /** Less what another span covers of its start or its end. One in its middle changes nothing. */
  Span trimmedBy(Span other) {
    boolean coversStart =
        Arrays.compareUnsigned(other.start, start) <= 0
            && Arrays.compareUnsigned(start, other.end) < 0;
    boolean coversEnd =
        Arrays.compareUnsigned(other.start, end) < 0 && Arrays.compareUnsigned(end, other.end) <= 0;
    return new Span(coversStart ? other.end : start, coversEnd ? other.start : end);
  }
}
