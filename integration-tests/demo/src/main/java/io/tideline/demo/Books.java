package io.tideline.demo;

import static io.tideline.simulator.types.Columns.bigint;
import static io.tideline.simulator.types.Columns.varchar;

import io.tideline.simulator.SimulatedCluster;
import io.tideline.simulator.tidb.Table;
import java.util.Map;

/**
 * The tutorial's table, which changes only on request. The simulator takes no SQL, so each method
 * writes what TiDB would, and returns the statement that it stands for.
 */
final class Books {
  static final String NAME = "library.books";

  private final SimulatedCluster tikv;
  private final Table table;
  private long lastId;
  private int edition = 1;
  private boolean hasShelf;

  /** Creates the table with one row. */
  Books(SimulatedCluster tikv) {
    this.tikv = tikv;
    table = tikv.createTable("library", "books", bigint("id").primaryKey(), varchar("title", 40));
    insert();
  }

  String insert() {
    String title = "Book " + ++lastId;
    tikv.begin().insert(table, Map.of("id", lastId, "title", title)).commit();
    return "INSERT INTO %s (id, title) VALUES (%d, '%s')".formatted(NAME, lastId, title);
  }

  String update() {
    String title = "Book 1, edition " + ++edition;
    tikv.begin().update(table, 1, "title", title).commit();
    return "UPDATE %s SET title = '%s' WHERE id = 1".formatted(NAME, title);
  }

  /** Adds a column, or drops it again. */
  String alter() {
    hasShelf = !hasShelf;
    if (hasShelf) {
      table.addColumn(varchar("shelf", 10).notNull().defaultValue("A1"));
      return "ALTER TABLE %s ADD shelf VARCHAR(10) NOT NULL DEFAULT 'A1'".formatted(NAME);
    }
    table.dropColumn("shelf");
    return "ALTER TABLE %s DROP shelf".formatted(NAME);
  }
}
