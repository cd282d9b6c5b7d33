package io.tideline.source.enumerator;

import com.google.protobuf.ByteString;
import io.tideline.codec.schema.Names;
import io.tideline.source.settings.Cutting;
import io.tideline.source.split.KeySpans;
import io.tideline.source.split.Shard;
import io.tideline.source.split.TableRange;
import io.tideline.source.split.TableSplit;
import io.tideline.tikv.KeyRange;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;
import org.jspecify.annotations.Nullable;

/** Decides from a table's regions how it should be cut. */
record CutPlan(Cutting cutting, int readers) {
  /**
   * Returns the ranges to ask for, none to merge them, or null to leave the table as it is.
   *
   * @param regions in key order
   * @param now PD's time, which makes the names new
   */
  @Nullable List<TableRange> of(
      String name, List<KeyRange> regions, Collection<KeySpans> current, long now) {
    // A table near the threshold must not be cut and merged in turns.
    long least = current.isEmpty() ? cutting.leastRegions() : cutting.leastRegions() / 2;
    int count = Math.min(readers, regions.size());
    int shards = cutting.hasShards() ? readers : 1;
    int names = count - 1 + shards;
    if (!cutting.isOn() || regions.size() < Math.max(1, least) || names < 2) {
      return current.isEmpty() ? null : List.of();
    }
    int share = (regions.size() + count - 1) / count;
    if (current.size() == names
        && current.stream()
            .allMatch(range -> range.cutAlong(regions).size() <= share + share / 2 + 1)) {
      return null;
    }
    List<TableRange> ranges = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      ByteString start =
          i == 0
              ? ByteString.EMPTY
              : regions.get((int) ((long) i * regions.size() / count)).start();
      String range = nameFor(name, i, now);
      if (i < count - 1 || shards == 1) {
        ranges.add(new TableRange(range, start));
      } else {
        for (int shard = 0; shard < shards; shard++) {
          ranges.add(new TableRange(nameFor(new Shard(range, shard, shards)), start));
        }
      }
    }
    return ranges;
  }

  private String nameFor(Shard shard) {
    for (int salt = 0; ; salt++) {
      if (keyedSubtaskOf(shard.name(salt)) == shard.index()) {
        return shard.name(salt);
      }
    }
  }

  /** Hashes of a name pick its reader and its keyed state. Each range gets a subtask for both. */
  private String nameFor(String table, int index, long now) {
    int subtask = (TableSplit.ownerOf(table, readers) + index) % readers;
    for (long salt = now; ; salt++) {
      String name =
          Names.range(table, (index + 1) + "-" + Long.toString(salt, Character.MAX_RADIX));
      if (TableSplit.ownerOf(name, readers) == subtask && keyedSubtaskOf(name) == subtask) {
        return name;
      }
    }
  }

  private int keyedSubtaskOf(String name) {
    int groups =
        cutting.keyGroups() >= readers
            ? cutting.keyGroups()
            : KeyGroupRangeAssignment.computeDefaultMaxParallelism(readers);
    return KeyGroupRangeAssignment.assignKeyToParallelOperator(name, groups, readers);
  }
}
