package io.tideline.source.event;

import io.tideline.codec.catalog.TableDefinition;
import io.tideline.state.RowBlock;

/**
 * Existing rows, as inserts. The source never repeats one, and they bring their schema along, so
 * any subtask can take them.
 *
 * @param lane spreads one table over the subtasks
 */
public record SnapshotBatch(String name, int lane, TableDefinition definition, RowBlock rows)
    implements FeedEvent {
  @Override
  public String key() {
    return Integer.toString(lane);
  }
}
