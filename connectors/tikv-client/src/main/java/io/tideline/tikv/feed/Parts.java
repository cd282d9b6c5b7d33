package io.tideline.tikv.feed;

import com.google.protobuf.ByteString;
import io.tideline.tikv.KeyRange;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a key range divided into parts with no gap or overlap, so that a part between two
 * registrations still holds the whole range's resolved ts back.
 */
final class Parts {
  private final Set<Part> all = new HashSet<>(2);
  private final NavigableMap<Long, Integer> countByResolvedTs = new TreeMap<>();
  private final NavigableMap<ByteString, Part> vacant = new TreeMap<>(KeyRange.ORDER);

  /**
   * The part of a range that has only one, as most tables do. It is left out of {@code
   * countByResolvedTs}, which it would change every second.
   */
  private @Nullable Part only;

  /** Creates the first part, which covers everything. */
  Part whole(KeyRange range, long resolvedTs) {
    return add(range, resolvedTs, 0, null);
  }

  Collection<Part> all() {
    return only != null ? List.of(only) : all;
  }

  long resolvedTs() {
    return only != null ? only.resolvedTs : countByResolvedTs.firstKey();
  }

  /** Returns whether the part moved. TiKV's values can go backwards. */
  boolean advance(Part part, long ts) {
    if (ts <= part.resolvedTs) {
      return false;
    }
    uncount(part);
    part.resolvedTs = ts;
    count(part);
    return true;
  }

  /** Replaces a part by those below and from a key inside it. */
  Halves split(Part part, ByteString key) {
    remove(part);
    return new Halves(
        add(new KeyRange(part.range.start(), key), part.resolvedTs, part.failures, part.trouble),
        add(part.range.from(key), part.resolvedTs, part.failures, part.trouble));
  }

  record Halves(Part lower, Part upper) {}

  void vacate(Part part) {
    vacant.put(part.range.start(), part);
  }

  /**
   * Takes a vacant part joined with its vacant neighbours, so that merged regions end up with one
   * registration. Returns null if a neighbour took it first.
   */
  @Nullable Part claim(Part part) {
    if (!vacant.remove(part.range.start(), part)) {
      return null;
    }
    Part joined = part;
    for (Map.Entry<ByteString, Part> below = vacant.lowerEntry(joined.range.start());
        below != null && below.getValue().range.end().equals(joined.range.start());
        below = vacant.lowerEntry(joined.range.start())) {
      vacant.remove(below.getKey());
      joined = join(below.getValue(), joined);
    }
    for (Part above = vacant.remove(joined.range.end());
        above != null;
        above = vacant.remove(joined.range.end())) {
      joined = join(joined, above);
    }
    return joined;
  }

  private Part join(Part lower, Part upper) {
    remove(lower);
    remove(upper);
    return add(
        new KeyRange(lower.range.start(), upper.range.end()),
        Math.min(lower.resolvedTs, upper.resolvedTs),
        Math.max(lower.failures, upper.failures),
        lower.trouble);
  }

  private Part add(KeyRange range, long resolvedTs, int failures, @Nullable String trouble) {

    Part part = new Part(range, resolvedTs, failures);
    part.trouble = trouble;
    Part formerlyOnly = only;
    only = all.isEmpty() ? part : null;
    all.add(part);
    if (formerlyOnly != null) {
      count(formerlyOnly);
    }
    count(part);
    return part;
  }

  private void remove(Part part) {
    all.remove(part);
    uncount(part);
    only = null;
  }

  private void count(Part part) {
    if (only == null) {
      countByResolvedTs.merge(part.resolvedTs, 1, Integer::sum);
    }
  }

  private void uncount(Part part) {
    if (only == null) {
      countByResolvedTs.computeIfPresent(
          part.resolvedTs, (ts, count) -> count == 1 ? null : count - 1);
    }
  }
}
