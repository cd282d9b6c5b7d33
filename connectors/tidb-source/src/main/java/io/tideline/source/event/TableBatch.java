package io.tideline.source.event;

import io.tideline.codec.catalog.SchemaChange;
import io.tideline.state.Position;
import io.tideline.state.RowBlock;
import org.jspecify.annotations.Nullable;

/**
 * Consecutive changes of one table name: rows under one schema, then possibly a change of it.
 *
 * @param previous the furthest position emitted before this batch
 */
public record TableBatch(
    String name, Position previous, RowBlock rows, @Nullable SchemaChange change)
    implements FeedEvent {
  @Override
  public String key() {
    return name;
  }
}
