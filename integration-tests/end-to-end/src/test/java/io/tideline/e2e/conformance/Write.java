package io.tideline.e2e.conformance;

import io.tideline.simulator.tidb.Table;
import io.tideline.simulator.tidb.Transaction;
import io.tideline.simulator.types.Column;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** One statement. Every table of the suite has a unique column {@code id} that picks its row. */
record Write(Kind kind, Table table, Object id, Map<String, ?> values) {
  enum Kind {
    INSERT,
    UPDATE,
    DELETE,
    LOCK
  }

  static Write insert(Table table, Map<String, ?> values) {
    return new Write(Kind.INSERT, table, values.get("id"), values);
  }

  static Write update(Table table, Object id, Map<String, ?> values) {
    return new Write(Kind.UPDATE, table, id, values);
  }

  static Write delete(Table table, Object id) {
    return new Write(Kind.DELETE, table, id, Map.of());
  }

  static Write lock(Table table, Object id) {
    return new Write(Kind.LOCK, table, id, Map.of());
  }

  void applyTo(Transaction transaction) {
    switch (kind) {
      case INSERT -> transaction.insert(table, values);
      case UPDATE -> transaction.update(table, key(), values);
      case DELETE -> transaction.delete(table, key());
      case LOCK -> transaction.lock(table, key());
    }
  }

  /** The simulator's name for the row, whatever the table's key is. */
  private Object key() {
    Stream<String> key = table.columns().stream().filter(Column::inPrimaryKey).map(Column::name);
    if (key.toList().equals(List.of("id"))) {
      return id;
    }
    int index = table.rows().stream().map(row -> row.get("id")).toList().indexOf(id.toString());
    return table.keys().get(index);
  }
}
