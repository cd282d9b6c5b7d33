package io.tideline.job.cli;

import io.tideline.codec.catalog.TableDefinition;
import io.tideline.job.config.FeedOutput;
import io.tideline.source.enumerator.Cuts;
import io.tideline.source.settings.Cutting;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * How many subtasks share a table's changes, and what order they keep.
 *
 * @param by empty for one subtask
 */
record Spreading(List<String> by, String order) {
  /**
   * @param warnings hears why a large table is not cut
   */
  static Spreading of(
      String name,
      TableDefinition table,
      int regions,
      FeedOutput output,
      Consumer<String> warnings) {
    Cutting cutting = output.cutting(0);
    boolean large =
        cutting.isOn() && regions >= Math.max(cutting.hasShards() ? 1 : 2, cutting.leastRegions());
    boolean cut = large && Cuts.fits(name, table);
    if (large && !cut) {
      warnings.accept(
          "%s is not cut into key ranges: that needs a clustered primary key, and no other unique key."
              .formatted(name));
    }
    boolean byPartition = cutting.isOn() && output.destination().spreadsByPartition(table);
    List<String> by = new ArrayList<>();
    if (cut) {
      by.add("key range");
    }
    if (cut && cutting.hasShards()) {
      by.add("shard");
    }
    if (byPartition) {
      by.add("partition");
    }
    return new Spreading(
        by, cut && !cutting.isJoined() ? "per key" : byPartition ? "per partition" : "as usual");
  }

  String text() {
    return by.isEmpty() ? "-" : "by %s; order %s".formatted(String.join(" and ", by), order);
  }
}
