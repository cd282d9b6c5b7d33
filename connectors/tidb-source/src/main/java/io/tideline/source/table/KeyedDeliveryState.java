package io.tideline.source.table;

import io.tideline.codec.catalog.SchemaChange;
import io.tideline.core.delivery.Recent;
import io.tideline.core.delivery.TableSchema;
import io.tideline.source.event.TableBatch;
import io.tideline.source.split.SchemaSnapshots;
import io.tideline.state.Position;
import io.tideline.state.TableCheckpoint;
import io.tideline.state.TableState;
import java.util.Map;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.jspecify.annotations.Nullable;

/** Keeps what {@link Delivery} knows of a name in Flink's keyed state, under the current key. */
final class KeyedDeliveryState implements Delivery.State {
  private final TableState stored;

  /** Saves reading and unpacking a definition for each batch. */
  private final Map<String, TableSchema> schemas = new Recent<>(Recent.TABLES);

  /** That of the batch in hand. */
  private TableCheckpoint checkpoint = TableCheckpoint.NONE;

  KeyedDeliveryState(RuntimeContext context) {
    stored = new TableState(context);
  }

  @Override
  public Position delivered(TableBatch batch) throws Exception {
    checkpoint = stored.checkpoint();
    return checkpoint.delivered();
  }

  @Override
  public @Nullable TableSchema schemaAt(String name, long commitTs) throws Exception {
    TableSchema schema = schemas.get(name);
    if (schema != null && schema.ts() == checkpoint.schemaTs()) {
      return schema;
    }
    byte[] bytes = stored.schemaAt(checkpoint.schemaTs());
    if (bytes == null) {
      return null;
    }
    schema = new TableSchema(checkpoint.schemaTs(), SchemaSnapshots.FORMAT.unpack(bytes));
    schemas.put(name, schema);
    return schema;
  }

  @Override
  public void advance(String name, Position delivered, @Nullable SchemaChange change)
      throws Exception {
    long schemaTs = checkpoint.schemaTs();
    if (change != null) {
      // Replays are dropped undecoded, so no position after this one needs the old snapshot.
      if (schemaTs != TableCheckpoint.NO_SCHEMA) {
        stored.pruneSchema(schemaTs);
        schemas.remove(name);
      }
      schemaTs = change.definition() == null ? TableCheckpoint.NO_SCHEMA : change.commitTs();
      if (change.definition() != null) {
        stored.addSchema(schemaTs, SchemaSnapshots.FORMAT.pack(change.definition()));
      }
    }
    stored.save(new TableCheckpoint(delivered, schemaTs));
  }

  void clear() {
    stored.clear();
  }
}
