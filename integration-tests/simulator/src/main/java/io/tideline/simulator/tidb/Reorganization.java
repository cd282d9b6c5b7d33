package io.tideline.simulator.tidb;

import static io.tideline.simulator.tidb.PartitionDdl.lastStep;
import static io.tideline.simulator.tidb.PartitionDdl.list;
import static io.tideline.simulator.tidb.PartitionDdl.marking;
import static io.tideline.simulator.tidb.PartitionDdl.step;

import io.tideline.simulator.tidb.RowWrites.Placed;

/** Moves rows to other partitions while writers keep both layouts up to date. */
final class Reorganization {
  private Reorganization() {}

  /**
   * @param newTableId 0 if the table keeps its id
   */
  static void plan(Job job, Table table, Layout before, Layout after, long newTableId) {
    Layout leaving = before.without(after);
    // Refuses, before anything is queued, a layout that has no place for some row.
    leaving.ids().forEach(id -> table.catalog.rows(id).values().forEach(after::route));
    step(
        job,
        State.DELETE_ONLY,
        info -> {
          serve(info, before, after, false);
          list(info, "adding_definitions", after.without(before).partitions());
          list(info, "dropping_definitions", leaving.partitions());
          if (newTableId != 0) {
            info.partitionOptions.put("new_table_id", newTableId);
          }
        });
    step(job, State.WRITE_ONLY, info -> serve(info, before, after, true));
    step(job, State.WRITE_REORGANIZATION, info -> {});
    job.step(State.WRITE_REORGANIZATION, () -> backfill(table, leaving, after));
    step(job, State.DELETE_REORGANIZATION, info -> serve(info, after, before, true));
    step(job, State.PUBLIC, info -> serve(info, after, before, false));
    lastStep(
        job,
        State.NONE,
        info -> {
          info.shadow = null;
          info.id = newTableId == 0 ? info.id : newTableId;
          info.layout = after.column() == 0 ? Layout.plain(info.id) : after;
        });
    job.beginRollback =
        marking(job, State.WRITE_REORGANIZATION, info -> serve(info, before, after, true));
  }

  private static void serve(TableInfo info, Layout layout, Layout shadow, boolean shadowTakesRows) {
    info.layout = layout;
    info.shadow = shadow;
    info.shadowTakesRows = shadowTakesRows;
  }

  /** Plain inserts with no txn_source, of the rows that no writer has copied yet. */
  private static void backfill(Table table, Layout leaving, Layout after) {
    Catalog catalog = table.catalog;
    Transaction transaction = new Transaction(catalog);
    for (long id : leaving.ids()) {
      for (Row row : catalog.rows(id).values()) {
        long target = after.route(row);
        if (!catalog.rows(target).containsKey(row.identity())) {
          transaction.rows.move(table, table.info, null, new Placed(target, row));
        }
      }
    }
    transaction.commit();
  }
}
