package io.tideline.source.split;

import com.google.protobuf.ByteString;
import io.tideline.tikv.KeyRange;
import java.io.Serializable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * One part of a table that is cut. It reaches up to the next other start: the {@link Shard}s of a
 * range have the same.
 *
 * @param name what it travels under
 * @param start a raw key; empty for the first part
 */
public record TableRange(String name, ByteString start) implements Serializable {
  /** Above every row key. */
  private static final ByteString END = ByteString.copyFromUtf8("u");

  /** The keys of each part by its name. They cover every physical id that the table may get. */
  public static Map<String, KeySpans> keysOf(List<TableRange> ranges) {
    Map<String, KeySpans> keys = new LinkedHashMap<>();
    for (int i = 0; i < ranges.size(); i++) {
      ByteString start = ranges.get(i).start;
      ByteString end =
          ranges.subList(i, ranges.size()).stream()
              .map(TableRange::start)
              .filter(later -> !later.equals(start))
              .findFirst()
              .orElse(END);
      keys.put(ranges.get(i).name, KeySpans.of(List.of(new KeyRange(start, end))));
    }
    return keys;
  }

  /** Leaves out the key, which holds column values. */
  @Override
  public String toString() {
    return name;
  }
}
