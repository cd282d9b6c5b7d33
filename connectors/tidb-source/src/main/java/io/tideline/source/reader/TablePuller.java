package io.tideline.source.reader;

import io.tideline.codec.catalog.TableDefinition;
import io.tideline.state.store.TableLog;
import java.util.Comparator;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The feeds of the physical ids that one name has at present, and the log that they fill. */
final class TablePuller {
  final TableLog log;
  private final Puller puller;
  private final Runnable onAdvance;
  private final Map<Long, PartitionPuller> partitions = new ConcurrentHashMap<>(1);
  private @Nullable UniqueKeys keys;

  TablePuller(Puller puller, TableLog log, Runnable onAdvance) {
    this.puller = puller;
    this.log = log;
    this.onAdvance = onAdvance;
  }

  /** Pulls the ids of this definition and no others; those that are new, above {@code ts}. */
  void switchTo(@Nullable TableDefinition definition, long ts) {
    if (definition == null) {
      keepOnly(Set.of());
      return;
    }
    UniqueKeys next = new UniqueKeys(definition);
    boolean sameKeys = keys != null && next.columns().equals(keys.columns());
    // Updates that were pulled ahead were split by the old keys, and must come again.
    keepOnly(sameKeys ? Set.copyOf(definition.physicalIds()) : Set.of());
    keys = next;
    for (Long joined : definition.physicalIds()) {
      partitions.computeIfAbsent(
          joined, id -> new PartitionPuller(ts, next, log, onAdvance).open(puller, id));
    }
  }

  /** Pulls again what the log has dropped for want of disk, once all below that is released. */
  void reopenIfDrained(long releasedTs) {
    if (releasedTs >= log.ceiling()) {
      UniqueKeys current = Objects.requireNonNull(keys);
      partitions.values().forEach(PartitionPuller::close);
      log.clear();
      partitions.replaceAll(
          (id, closed) ->
              new PartitionPuller(releasedTs, current, log, onAdvance).open(puller, id));
    }
  }

  /** The log has every row up to here, or up to its ceiling. */
  long resolvedTs() {
    long lowest = Long.MAX_VALUE;
    for (PartitionPuller feed : partitions.values()) {
      lowest = Math.min(lowest, feed.resolvedTs());
    }
    return lowest;
  }

  /** What holds {@link #resolvedTs} back. Both are callable on any thread. */
  String holder() {
    return partitions.values().stream()
        .min(Comparator.comparingLong(PartitionPuller::resolvedTs))
        .map(PartitionPuller::holder)
        .orElse("it has no feed");
  }

  /** A writer that is one schema version behind can still commit to an id that has left. */
  boolean owns(long physicalId) {
    return partitions.containsKey(physicalId);
  }

  private void keepOnly(Set<Long> ids) {
    partitions.forEach(
        (id, feed) -> {
          if (!ids.contains(id)) {
            feed.close();
          }
        });
    partitions.keySet().retainAll(ids);
    if (partitions.isEmpty()) {
      log.clear();
    }
  }
}
