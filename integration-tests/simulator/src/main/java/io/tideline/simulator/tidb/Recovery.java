package io.tideline.simulator.tidb;

import io.tideline.simulator.types.Column;
import java.util.List;

/**
 * Brings back the ids of dropped and truncated tables. Their rows never left, so none is written.
 */
final class Recovery {
  private Recovery() {}

  static DdlJob droppedTable(Table table, String name, String sql) {
    synchronized (table.catalog.simulation) {
      if (table.info.state != State.NONE || table.info.database.state != State.PUBLIC) {
        throw new IllegalStateException(table + " is not a dropped table of an existing database");
      }
      table.catalog.requireFreeName(table.info.database, name);
      table.catalog.reprieve(table.info);
      // The job's row has the name to come.
      table.info = table.info.copy();
      table.info.name = name;
      Job job =
          new Job(table.catalog, Action.RECOVER_TABLE, table.info.database, List.of(table), sql);
      return table.catalog.jobs.submit(
          job.quietStep(State.WRITE_ONLY).step(State.PUBLIC, () -> publish(table)));
    }
  }

  static DdlJob truncatedTable(Table table, String name, String sql) {
    synchronized (table.catalog.simulation) {
      if (table.truncated == null) {
        throw new IllegalStateException(table + " was neither dropped nor truncated");
      }
      TableInfo former = table.truncated.copy();
      former.state = State.NONE;
      Table revived = table.catalog.register(former);
      revived.lastRowId = table.lastRowId;
      return droppedTable(revived, name, sql);
    }
  }

  /** The job names none of the tables. */
  static Job database(Catalog catalog, String name, String newName) {
    Database database =
        catalog.databases.stream()
            .filter(one -> one.state == State.NONE && one.name.equalsIgnoreCase(name))
            .reduce((earlier, later) -> later)
            .orElseThrow(
                () -> new IllegalArgumentException("No database " + name + " was dropped"));
    if (catalog.findDatabase(newName).isPresent()) {
      throw new IllegalArgumentException("Database " + newName + " already exists");
    }
    database.droppedTables.forEach(table -> catalog.reprieve(table.info));
    String sql =
        "FLASHBACK DATABASE "
            + Column.quote(name)
            + (name.equals(newName) ? "" : " TO " + Column.quote(newName));
    return new Job(catalog, Action.FLASHBACK_DATABASE, database, List.of(), sql)
        .quietStep(State.WRITE_ONLY)
        .step(
            State.PUBLIC,
            () -> {
              database.name = newName;
              catalog.move(database, State.PUBLIC);
              database.droppedTables.forEach(Recovery::publish);
            });
  }

  private static void publish(Table table) {
    table.change(info -> info.state = State.PUBLIC);
  }
}
