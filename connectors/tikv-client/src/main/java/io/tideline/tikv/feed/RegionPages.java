package io.tideline.tikv.feed;

import com.google.protobuf.ByteString;
import io.tideline.tikv.KeyRange;
import io.tideline.tikv.pd.Region;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.BiFunction;

/**
 * Answers a batch of region lookups, given in key order, from shared calls to PD. A later lookup
 * needs a new instance: these pages may still hold the stale region that it is retrying.
 */
final class RegionPages {
  static final int MOST_REGIONS = 1024;

  /** Bounds what is read in vain when the ranges lie far apart. */
  private static final int REGIONS_PER_ANSWER = 16;

  private final BiFunction<KeyRange, Integer, List<Region>> pd;
  private final ByteString lastEnd;
  private final NavigableMap<ByteString, Region> page = new TreeMap<>(KeyRange.ORDER);
  private int answered = 1;

  /**
   * @param pd gives up to so many regions that cover a prefix of a range
   * @param lastEnd no range ends above it
   */
  RegionPages(BiFunction<KeyRange, Integer, List<Region>> pd, ByteString lastEnd) {
    this.pd = pd;
    this.lastEnd = lastEnd;
  }

  /** The regions that cover a prefix of a bounded range. */
  List<Region> covering(KeyRange range) {
    if (!holds(range) && !range.end().equals(lastEnd)) {
      int limit = Math.min(MOST_REGIONS, REGIONS_PER_ANSWER * Math.max(1, answered));
      answered = 0;
      page.clear();
      pd.apply(new KeyRange(range.start(), lastEnd), limit)
          .forEach(region -> page.put(region.range().start(), region));
    }
    if (!holds(range)) {
      return pd.apply(range, MOST_REGIONS);
    }
    answered++;
    return List.copyOf(page.subMap(page.floorKey(range.start()), range.end()).values());
  }

  private boolean holds(KeyRange range) {
    if (page.floorKey(range.start()) == null) {
      return false;
    }
    ByteString end = page.lastEntry().getValue().range().end();
    return end.isEmpty() || KeyRange.ORDER.compare(range.end(), end) <= 0;
  }
}
