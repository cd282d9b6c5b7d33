package io.tideline.source.reader;

import io.tideline.codec.catalog.TableDefinition;
import io.tideline.state.store.TableLog;
import java.util.Comparator;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Pulls the physical tables that one name has at present, its own or its partitions', into one
 * sorted log.
 */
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

  /**
   * Pulls the physical ids of this definition and no others. A new subscription starts above {@code
   * ts}.
   */
  void switchTo(@Nullable TableDefinition definition, long ts) {
    if (definition == null) {
      keepOnly(Set.of());
      return;
    }
    UniqueKeys next = new UniqueKeys(definition);
    boolean sameKeys = keys != null && next.columns().equals(keys.columns());
    // The log may hold later updates that were split, or not, by the old unique keys. If the keys
    // have changed, it is dropped and those updates are pulled again.
    keepOnly(sameKeys ? Set.copyOf(definition.physicalIds()) : Set.of());
    keys = next;
    for (Long joined : definition.physicalIds()) {
      partitions.computeIfAbsent(
          joined, id -> new PartitionPuller(ts, next, log, onAdvance).open(puller, id));
    }
  }

  /**
   * A log that ran out of disk has dropped the rows above its ceiling. Once all rows up to there
   * are released, this subscribes again for the rest.
   */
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

  /**
   * Whether the name still has this id. The log can hold later rows of a dropped or truncated
   * partition, since a writer that is one schema version behind still commits to it.
   */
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
