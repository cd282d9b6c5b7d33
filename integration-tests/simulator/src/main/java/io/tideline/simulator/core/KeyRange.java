package io.tideline.simulator.core;

import com.google.protobuf.ByteString;
import java.util.Comparator;
import java.util.NavigableMap;
import java.util.TreeMap;

/** The keys in [start, end). An empty end is unbounded. */
public record KeyRange(ByteString start, ByteString end) {
  public static final Comparator<ByteString> ORDER = ByteString.unsignedLexicographicalComparator();
  public static final KeyRange ALL = new KeyRange(ByteString.EMPTY, ByteString.EMPTY);

  public boolean contains(ByteString key) {
    return ORDER.compare(start, key) <= 0 && endsAfter(key);
  }

  public boolean endsAfter(ByteString key) {
    return end.isEmpty() || ORDER.compare(key, end) < 0;
  }

  public boolean overlaps(KeyRange other) {
    KeyRange common = intersect(other);
    return common.endsAfter(common.start);
  }

  /** The common part, which holds no key if there is none. */
  public KeyRange intersect(KeyRange other) {
    return new KeyRange(
        ORDER.compare(start, other.start) >= 0 ? start : other.start,
        !other.end.isEmpty() && endsAfter(other.end) ? other.end : end);
  }

  /** A view of the entries in this range. */
  public <V> NavigableMap<ByteString, V> of(NavigableMap<ByteString, V> map) {
    if (end.isEmpty()) {
      return map.tailMap(start, true);
    }
    return endsAfter(start) ? map.subMap(start, true, end, false) : new TreeMap<>(ORDER);
  }
}
