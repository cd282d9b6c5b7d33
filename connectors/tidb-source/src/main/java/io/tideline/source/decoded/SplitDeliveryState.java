package io.tideline.source.decoded;

import io.tideline.codec.catalog.SchemaChange;
import io.tideline.codec.catalog.TableDefinition;
import io.tideline.core.delivery.TableSchema;
import io.tideline.source.event.TableBatch;
import io.tideline.source.table.Delivery;
import io.tideline.state.Position;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What {@link Delivery} knows of a reader's names, where it runs inside the reader. Nothing here is
 * checkpointed. A batch is delivered in the call that moves its split, so the first batch after a
 * restore follows exactly the position that the checkpoint holds. And at every start the enumerator
 * sends all schema changes again, from the global checkpoint on.
 */
final class SplitDeliveryState implements Delivery.State {
  private final Map<String, Position> delivered = new HashMap<>();
  private final Map<String, NavigableMap<Long, SchemaChange>> changes = new HashMap<>();

  void expect(SchemaChange change) {
    changes.computeIfAbsent(change.name(), name -> new TreeMap<>()).put(change.commitTs(), change);
  }

  void retire(String name) {
    delivered.remove(name);
  }

  @Override
  public Position delivered(TableBatch batch) {
    return delivered.getOrDefault(batch.name(), batch.previous());
  }

  @Override
  public @Nullable TableSchema schemaAt(String name, long commitTs) {
    NavigableMap<Long, SchemaChange> known = changes.get(name);
    Map.Entry<Long, SchemaChange> last = known == null ? null : known.lowerEntry(commitTs);
    TableDefinition definition = last == null ? null : last.getValue().definition();
    return last == null || definition == null ? null : new TableSchema(last.getKey(), definition);
  }

  @Override
  public void advance(String name, Position position, @Nullable SchemaChange change) {
    delivered.put(name, position);
    if (change != null) {
      changes.computeIfPresent(name, (unused, known) -> neededAbove(change.commitTs(), known));
    }
  }

  private static @Nullable NavigableMap<Long, SchemaChange> neededAbove(
      long ts, NavigableMap<Long, SchemaChange> known) {
    Map.Entry<Long, SchemaChange> last = known.floorEntry(ts);
    if (last != null) {
      known.headMap(last.getKey(), last.getValue().definition() == null).clear();
    }
    return known.isEmpty() ? null : known;
  }
}
