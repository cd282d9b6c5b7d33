package io.tideline.core.delivery;

import io.tideline.codec.catalog.SchemaChange;
import io.tideline.state.Position;
import io.tideline.state.RowBlock;
import org.jspecify.annotations.Nullable;

/**
 * What a destination takes: consecutive rows of one table name, still in TiKV's bytes, and then
 * possibly a change of its schema. Replays and filtered rows are already gone.
 *
 * @param previous the position that the name was delivered up to before this batch
 * @param schema that of the rows, which the change replaces; null while the name has no table
 * @param existing whether the rows are those that the table held at {@code schema.ts()}. Such a
 *     batch is one contiguous range of keys, and may come to any subtask in any order
 * @param completeThrough no later batch of the name has a row committed at or below this, so a
 *     transaction above it is still open. Zero for existing rows. Once a completed Flink checkpoint
 *     holds all of those, an empty batch is complete through their ts
 * @param key what brought it to its subtask: the name, except for existing rows
 * @param slice follows the rows. A batch that has one has no schema change
 */
public record ChangeBatch(
    String name,
    Position previous,
    @Nullable TableSchema schema,
    RowBlock rows,
    boolean existing,
    @Nullable SchemaChange change,
    long completeThrough,
    String key,
    @Nullable SliceMark slice) {
  /** One that is keyed by its name. */
  public ChangeBatch(
      String name,
      Position previous,
      @Nullable TableSchema schema,
      RowBlock rows,
      boolean existing,
      @Nullable SchemaChange change,
      long completeThrough) {
    this(name, previous, schema, rows, existing, change, completeThrough, name, null);
  }

  /** Ends what a name that has left the feed may have left open. */
  public static ChangeBatch endOf(String name) {
    return new ChangeBatch(name, Position.NONE, null, RowBlock.EMPTY, false, null, Long.MAX_VALUE);
  }

  /** Some of its rows, with nothing after them. */
  public ChangeBatch only(RowBlock some) {
    return new ChangeBatch(name, previous, schema, some, existing, null, 0, key, null);
  }

  /** What follows its rows. */
  public ChangeBatch withoutRows() {
    return new ChangeBatch(
        name, previous, schema, RowBlock.EMPTY, existing, change, completeThrough, key, slice);
  }
}
