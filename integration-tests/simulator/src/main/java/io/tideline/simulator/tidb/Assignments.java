package io.tideline.simulator.tidb;

import io.tideline.simulator.types.Cell;
import io.tideline.simulator.types.Column;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Works out what a writer stores in each column, whatever state the column is in. */
final class Assignments {
  private Assignments() {}

  /** With no old row, this is an insert. */
  static Map<Long, @Nullable Cell> apply(
      TableInfo table, @Nullable Row old, Map<String, ?> values) {
    Map<Long, @Nullable Cell> cells = new HashMap<>();
    values.forEach(
        (name, value) -> {
          ColumnInfo column = table.column(name);
          if (!column.isShown()) {
            throw new IllegalArgumentException(
                "Column " + name + " is virtual or not public, so it takes no value");
          }
          cells.put(column.id(), column.definition().cell(value));
        });
    for (ColumnInfo column : table.columns) {
      if (isWritten(column) && column.twinOf() == 0 && !cells.containsKey(column.id())) {
        cells.put(column.id(), old == null ? filler(column) : old.value(column));
      }
    }
    for (ColumnInfo column : table.columns) {
      if (isWritten(column) && column.twinOf() != 0) {
        Cell source = cells.get(column.twinOf());
        cells.put(column.id(), source == null ? null : source.castTo(column.definition().type()));
      }
    }
    return cells;
  }

  private static boolean isWritten(ColumnInfo column) {
    return column.definition().stored() && column.state().takesWrites();
  }

  private static @Nullable Cell filler(ColumnInfo column) {
    if (column.state() != State.PUBLIC) {
      return column.originDefault();
    }
    Column definition = column.definition();
    return definition.declaredDefault() == null
        ? definition.cell(null)
        : definition.declaredDefault();
  }
}
