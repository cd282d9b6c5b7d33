package io.tideline.simulator.tidb;

import io.tideline.simulator.types.Cell;
import io.tideline.simulator.types.Column;
import org.jspecify.annotations.Nullable;

/**
 * A column of one table.
 *
 * @param twinOf during a change of type, the id of the column whose value this one copies; else 0
 */
record ColumnInfo(
    long id, Column definition, State state, @Nullable Cell originDefault, long twinOf) {
  String name() {
    return definition.name();
  }

  /** Whether rows show it: public, and not virtual. */
  boolean isShown() {
    return state == State.PUBLIC && definition.stored();
  }

  ColumnInfo in(State newState) {
    return new ColumnInfo(id, definition, newState, originDefault, twinOf);
  }
}
