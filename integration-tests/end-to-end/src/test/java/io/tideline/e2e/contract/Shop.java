package io.tideline.e2e.contract;

import static io.tideline.simulator.types.Columns.bigint;
import static io.tideline.simulator.types.Columns.integer;
import static io.tideline.simulator.types.Columns.varchar;

import io.tideline.harness.validate.TableContents;
import io.tideline.simulator.SimulatedCluster;
import io.tideline.simulator.tidb.Rename;
import io.tideline.simulator.tidb.Table;
import io.tideline.simulator.tidb.Transaction;
import io.tideline.simulator.types.Column;
import java.util.List;
import java.util.Map;

/** The contract's workload. No row has the same value twice, so a step back cannot hide. */
final class Shop {
  private static final int HOT_ROWS = 4;
  private static final int TRANSACTIONS = 10;

  private final SimulatedCluster cluster;
  private final String database;
  private final Table stock;
  private final Table prices;
  private final Table baskets;

  /** Has no key, and many equal rows. */
  private final Table visits;

  private long serial;

  Shop(SimulatedCluster cluster, String database) {
    this.cluster = cluster;
    this.database = database;
    stock = cluster.createTable(database, "stock", bigint("id").primaryKey(), bigint("version"));
    prices =
        cluster.createTable(database, "prices", varchar("id", 10).primaryKey(), bigint("version"));
    baskets =
        cluster.createTable(database, "baskets", bigint("id").primaryKey(), bigint("version"));
    visits = cluster.createTable(database, "visits", integer("door"));
    Transaction opening = cluster.begin();
    for (int id = 0; id < HOT_ROWS; id++) {
      opening.insert(stock, id, 0).insert(prices, String.valueOf(id), 0).insert(visits, id % 2);
    }
    opening.commit();
  }

  /** Inserts, updates and deletes, some of them of keys. Returns the last commit ts. */
  long write() {
    long ts = 0;
    for (int i = 0; i < TRANSACTIONS; i++) {
      long version = ++serial;
      Transaction transaction =
          cluster
              .begin()
              .update(stock, version % HOT_ROWS, "version", version)
              .update(prices, String.valueOf(version % HOT_ROWS), "version", version)
              .insert(baskets, Map.of("id", version, "version", version));
      if (i % 4 == 1) {
        transaction.update(baskets, version - 1, "id", -version).insert(visits, i % 3);
      } else if (i % 4 == 3) {
        transaction.delete(baskets, version - 1).delete(visits, visits.keys().get(0));
      } else {
        transaction.insert(visits, 0);
      }
      ts = transaction.commit();
    }
    return ts;
  }

  /** DDL that loses rows or fails if it runs a second time, with rows on both sides of it. */
  void alterAndTruncate() {
    write();
    stock.addColumn(integer("shelf").defaultValue(7));
    write();
    baskets.truncate();
    write();
  }

  /** DDL that involves several names, and so several subtasks. */
  void swapAndCreate() {
    write();
    cluster
        .ddl()
        .renameTables(
            new Rename(stock, database, "spare"),
            new Rename(baskets, database, "stock"),
            new Rename(stock, database, "baskets"))
        .finish();
    write();
    stock.dropColumn("shelf");
    Table reviews =
        cluster.createTable(database, "reviews", bigint("id").primaryKey(), varchar("text", 20));
    cluster.begin().insert(reviews, 1, "fine").commit();
    write();
  }

  List<TableContents> contents() {
    return cluster.tables().stream()
        .map(
            table ->
                new TableContents(
                    database,
                    table.name(),
                    table.columns().stream().map(Column::name).toList(),
                    table.rows()))
        .toList();
  }
}
