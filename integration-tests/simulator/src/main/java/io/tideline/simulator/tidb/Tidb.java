package io.tideline.simulator.tidb;

import io.tideline.ledger.Ledger;
import io.tideline.simulator.core.Simulation;
import io.tideline.simulator.encoding.Keys;
import io.tideline.simulator.mvcc.MvccStore;
import io.tideline.simulator.region.Regions;
import java.util.List;

/** The SQL layer of a freshly bootstrapped cluster, as the rest of the simulator sees it. */
public final class Tidb {
  private final Catalog catalog;

  public Tidb(Simulation simulation, MvccStore mvcc, Regions regions) {
    catalog = new Catalog(simulation, mvcc, regions);
    regions.splitAndScatter(Keys.metaHash("DB:2").start());
    regions.splitAndScatter(Keys.metaHash("DBs").start());
    Transaction bootstrap = begin();
    catalog.flush(bootstrap.committer);
    bootstrap.commit();
    catalog.nextSchemaVersion();
    begin().insert(catalog.jobs.variables, "new_collation_enabled", "True").commit();
  }

  public Ledger ledger() {
    return catalog.ledger;
  }

  public List<Table> tables() {
    synchronized (catalog.simulation) {
      return catalog.databases.stream()
          .filter(database -> database.id != Catalog.SYSTEM_DATABASE)
          .flatMap(database -> catalog.tablesIn(database).stream())
          .toList();
    }
  }

  public Table jobTable() {
    return catalog.jobs.queue;
  }

  public ClusterDdl ddl() {
    return new ClusterDdl(catalog);
  }

  public Transaction begin() {
    synchronized (catalog.simulation) {
      return new Transaction(catalog);
    }
  }

  /** Creates the database too, if there is none. */
  public Table createTable(TableSpec spec) {
    synchronized (catalog.simulation) {
      if (catalog.findDatabase(spec.database).isEmpty()) {
        ddl().createDatabase(spec.database).finish();
      }
      DdlJob job = ddl().createTables(spec);
      job.finish();
      return job.table();
    }
  }

  public void destroyDroppedTables(long safePoint) {
    catalog.destroyOrphans(safePoint);
  }
}
