package io.tideline.source.event;

import io.tideline.core.delivery.SliceMark;
import io.tideline.core.delivery.TableSchema;
import io.tideline.state.RowBlock;
import org.jspecify.annotations.Nullable;

/**
 * Existing rows, as inserts. The source never repeats one, and they bring their schema along, so
 * any subtask can take them.
 *
 * @param lane spreads one table over the subtasks
 * @param schema its ts is the one that the rows are read at
 * @param rows empty only if there is a mark
 */
public record SnapshotBatch(
    String name, int lane, TableSchema schema, RowBlock rows, @Nullable SliceMark slice)
    implements FeedEvent {
  @Override
  public String key() {
    return Integer.toString(lane);
  }
}
