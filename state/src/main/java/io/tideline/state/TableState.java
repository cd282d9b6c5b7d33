package io.tideline.state;

import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeutils.base.LongSerializer;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.jspecify.annotations.Nullable;

/**
 * The keyed state of the current table name. Values are versioned bytes under Flink's own
 * serializers, so that a savepoint names none of our classes.
 */
public final class TableState {
  public static final String CHECKPOINT = "table-checkpoint";
  public static final String SCHEMAS = "schema-snapshots";

  private final ValueState<byte[]> checkpoint;
  private final MapState<Long, byte[]> schemas;

  public TableState(RuntimeContext context) {
    checkpoint =
        context.getState(
            new ValueStateDescriptor<>(CHECKPOINT, BytePrimitiveArraySerializer.INSTANCE));
    schemas =
        context.getMapState(
            new MapStateDescriptor<>(
                SCHEMAS, LongSerializer.INSTANCE, BytePrimitiveArraySerializer.INSTANCE));
  }

  public TableCheckpoint checkpoint() throws Exception {
    byte[] stored = checkpoint.value();
    return stored == null ? TableCheckpoint.NONE : TableCheckpoint.FORMAT.unpack(stored);
  }

  public void save(TableCheckpoint next) throws Exception {
    checkpoint.update(TableCheckpoint.FORMAT.pack(next));
  }

  public byte @Nullable [] schemaAt(long ts) throws Exception {
    return schemas.get(ts);
  }

  public void addSchema(long ts, byte[] stored) throws Exception {
    schemas.put(ts, stored);
  }

  public void pruneSchema(long ts) throws Exception {
    schemas.remove(ts);
  }

  public void clear() {
    checkpoint.clear();
    schemas.clear();
  }
}
