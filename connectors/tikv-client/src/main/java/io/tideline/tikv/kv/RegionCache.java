package io.tideline.tikv.kv;

import com.google.protobuf.ByteString;
import io.tideline.tikv.pd.Region;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The regions that calls have found. One that is out of date shows as a failed call. */
final class RegionCache {
  private static final int MOST_REGIONS = 10_000;

  private final NavigableMap<ByteString, Region> byStart =
      new TreeMap<>(ByteString.unsignedLexicographicalComparator());

  @Nullable Region find(ByteString key) {
    Map.Entry<ByteString, Region> before = byStart.floorEntry(key);
    return before != null && before.getValue().range().contains(key) ? before.getValue() : null;
  }

  void add(Region region) {
    if (byStart.size() >= MOST_REGIONS) {
      byStart.clear();
    }
    byStart.put(region.range().start(), region);
  }

  void remove(Region region) {
    byStart.remove(region.range().start());
  }
}
