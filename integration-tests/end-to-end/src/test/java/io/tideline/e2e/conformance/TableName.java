package io.tideline.e2e.conformance;

import io.tideline.simulator.tidb.Table;
import io.tideline.simulator.types.Column;

record TableName(String database, String table) {
  static TableName of(Table table) {
    return new TableName(table.database(), table.name());
  }

  String sql() {
    return Column.quote(database) + "." + Column.quote(table);
  }

  /** For information_schema. */
  String where() {
    return " WHERE table_schema = '%s' AND table_name = '%s'".formatted(database, table);
  }
}
