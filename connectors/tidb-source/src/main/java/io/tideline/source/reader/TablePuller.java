package io.tideline.source.reader;

import io.tideline.codec.catalog.TableDefinition;
import io.tideline.source.split.KeySpans;
import io.tideline.source.split.TableRanges;
import io.tideline.state.store.TableLog;
import io.tideline.tikv.KeyRange;
import java.util.Comparator;
import java.util.List;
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
  private @Nullable KeySpans only;

  TablePuller(Puller puller, TableLog log, Runnable onAdvance) {
    this.puller = puller;
    this.log = log;
    this.onAdvance = onAdvance;
  }

  /**
   * Pulls the physical ids of this definition and no others. A new subscription starts above {@code
   * ts}.
   *
   * @param range the keys to keep to; null for all. It changes only to or from none
   */
  void switchTo(@Nullable TableDefinition definition, @Nullable KeySpans range, long ts) {
    only = range;
    if (definition == null) {
      keepOnly(Set.of());
      return;
    }
    List<Long> ids = definition.physicalIds().stream().filter(id -> rowsOf(id) != null).toList();
    UniqueKeys next = new UniqueKeys(definition);
    boolean sameKeys = keys != null && next.columns().equals(keys.columns());
    // The log may hold later updates that were split, or not, by the old unique keys. If the keys
    // have changed, it is dropped and those updates are pulled again.
    keepOnly(sameKeys ? Set.copyOf(ids) : Set.of());
    keys = next;
    for (Long joined : ids) {
      partitions.computeIfAbsent(joined, id -> open(id, ts));
    }
  }

  /**
   * A log that ran out of disk has dropped its newest rows. Once all the others are released, this
   * subscribes again for the rest.
   */
  void reopenIfDrained(long releasedTs) {
    if (log.isDrained(releasedTs)) {

      partitions.values().forEach(PartitionPuller::close);
      log.clear();
      partitions.replaceAll((id, closed) -> open(id, releasedTs));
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

  private PartitionPuller open(long physicalId, long ts) {
    return new PartitionPuller(ts, Objects.requireNonNull(keys), log, onAdvance)
        .open(puller, physicalId, Objects.requireNonNull(rowsOf(physicalId)));
  }

  /** Null if none of them is to be pulled. */
  private @Nullable KeyRange rowsOf(long physicalId) {
    KeyRange all = TableRanges.rowsOf(physicalId);
    return only == null ? all : only.cutAlong(List.of(all)).stream().findFirst().orElse(null);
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
