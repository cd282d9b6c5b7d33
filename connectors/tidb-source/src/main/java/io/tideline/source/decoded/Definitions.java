package io.tideline.source.decoded;

import io.tideline.codec.catalog.SchemaChange;
import io.tideline.codec.catalog.TableDefinition;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The definitions of a reader's names over time. Nothing here is checkpointed: at every start the
 * enumerator sends them all again, from the global checkpoint on.
 */
final class Definitions {
  private final Map<String, NavigableMap<Long, SchemaChange>> byName = new HashMap<>();

  void add(SchemaChange change) {
    byName.computeIfAbsent(change.name(), name -> new TreeMap<>()).put(change.commitTs(), change);
  }

  /** The one that holds for a commit at {@code ts}. */
  @Nullable TableDefinition before(String name, long ts) {
    NavigableMap<Long, SchemaChange> changes = byName.get(name);
    Map.Entry<Long, SchemaChange> last = changes == null ? null : changes.lowerEntry(ts);
    return last == null ? null : last.getValue().definition();
  }

  /** Forgets what no commit above {@code ts} needs. */
  void prune(String name, long ts) {
    byName.computeIfPresent(
        name,
        (unused, changes) -> {
          Map.Entry<Long, SchemaChange> last = changes.floorEntry(ts);
          if (last != null) {
            changes.headMap(last.getKey(), last.getValue().definition() == null).clear();
          }
          return changes.isEmpty() ? null : changes;
        });
  }
}
