package io.tideline.source.event;

import io.tideline.codec.catalog.SchemaChange;
import io.tideline.core.delivery.SliceMark;
import io.tideline.state.Position;
import io.tideline.state.RowBlock;
import org.jspecify.annotations.Nullable;

/**
 * Consecutive changes of one table name: rows under one schema, then possibly a change of it.
 *
 * @param previous the furthest position emitted before this batch
 * @param completeThrough no later batch has a new row committed at or below this
 */
public record TableBatch(
    String name,
    Position previous,
    RowBlock rows,
    @Nullable SchemaChange change,
    long completeThrough,
    @Nullable SliceMark slice)
    implements FeedEvent {
  public TableBatch(
      String name,
      Position previous,
      RowBlock rows,
      @Nullable SchemaChange change,
      long completeThrough) {
    this(name, previous, rows, change, completeThrough, null);
  }

  @Override
  public String key() {
    return name;
  }
}
