package io.tideline.simulator.tidb;

import static java.util.stream.Collectors.joining;

import io.tideline.simulator.tidb.Alteration.Move;
import io.tideline.simulator.tidb.Layout.Partition;
import io.tideline.simulator.types.Column;
import java.util.List;
import java.util.function.Consumer;

/** DDL on one table. Each method queues a job, which the caller steps through or finishes. */
public final class TableDdl {
  private final Table table;
  private final Catalog catalog;

  TableDdl(Table table) {
    this.table = table;
    this.catalog = table.catalog;
  }

  /** Steps: delete only, write only, write reorganization, public. */
  public DdlJob addColumn(Column column) {
    return alter(Alteration.addColumn(column));
  }

  /** A job that does nothing if the column exists. */
  public DdlJob addColumnIfNotExists(Column column) {
    if (table.info.findColumn(column.name()).isEmpty()) {
      return addColumn(column);
    }
    return submit(
        Action.ADD_COLUMN,
        alterSql("ADD COLUMN IF NOT EXISTS " + column.sql()),
        job -> job.step(State.NONE, () -> {}).noOp = true);
  }

  /** Steps: write only (takes effect), delete only, delete reorganization, gone. */
  public DdlJob dropColumn(String name) {
    return alter(Alteration.dropColumn(name));
  }

  /** With several clauses, a multi-schema change: all take effect in one step, before the last. */
  public DdlJob alter(Alteration... clauses) {
    List<Alteration> all = List.of(clauses);
    boolean multiple = all.size() > 1;
    String sql = alterSql(all.stream().map(clause -> clause.sql).collect(joining(", ")));
    return submit(
        multiple ? Action.MULTI_SCHEMA_CHANGE : all.get(0).action,
        sql,
        job -> {
          // Tries every move on a copy, so that a bad clause is refused before anything is queued.
          TableInfo trial = table.info.copy();
          Consumer<Move> plan =
              move -> {
                move.change().accept(trial);
                job.step(move.state(), () -> change(move.change()));
              };
          all.forEach(clause -> clause.before.forEach(plan));
          all.forEach(clause -> clause.visible.change().accept(trial));
          if (all.stream().anyMatch(clause -> clause.rewritesRows)) {
            job.step(State.WRITE_REORGANIZATION, () -> ColumnRewrite.backfill(table));
          }
          job.visibleStep(
              all.get(0).visible.state(),
              () -> all.forEach(clause -> change(clause.visible.change())));
          all.forEach(clause -> clause.after.forEach(plan));
          if (multiple) {
            job.subJobTypes = all.stream().map(clause -> clause.action).toList();
            job.step(State.NONE, () -> {});
          }
        });
  }

  /** One step, which gives the table and its partitions new ids. */
  public DdlJob truncate() {
    return submit(
        Action.TRUNCATE_TABLE,
        "TRUNCATE TABLE " + table.info.sqlName(),
        job ->
            job.step(
                State.PUBLIC,
                () ->
                    table.change(
                        info -> {
                          table.truncated = table.info;
                          info.id = catalog.nextId();
                          List<Partition> renumbered =
                              info.layout.partitions().stream()
                                  .map(
                                      old ->
                                          new Partition(
                                              old.name().isEmpty() ? info.id : catalog.nextId(),
                                              old.name(),
                                              old.bound()))
                                  .toList();
                          info.layout = new Layout(info.layout.column(), renumbered);
                        })));
  }

  /** Steps: write only, delete only, gone (takes effect). */
  public DdlJob drop() {
    boolean view = table.info.options.containsKey("view");
    return submit(
        view ? Action.DROP_VIEW : Action.DROP_TABLE,
        (view ? "DROP VIEW " : "DROP TABLE ") + table.info.sqlName(),
        job -> {
          for (State state : List.of(State.WRITE_ONLY, State.DELETE_ONLY, State.NONE)) {
            job.step(state, () -> table.change(info -> info.state = state));
          }
        });
  }

  /** Takes effect at the first of its two steps. */
  public DdlJob rename(String database, String name) {
    return new ClusterDdl(catalog).renameTables(new Rename(table, database, name));
  }

  public PartitionDdl partitions() {
    return new PartitionDdl(table);
  }

  /** RECOVER TABLE, for a dropped table. Its rows return at the second step, with no events. */
  public DdlJob recover() {
    return Recovery.droppedTable(table, table.name(), "RECOVER TABLE " + table.info.sqlName());
  }

  /**
   * FLASHBACK TABLE ... TO. A dropped table returns under that name. One that exists stays, and
   * what it held before its latest truncation becomes a new table: see {@link DdlJob#table}.
   */
  public DdlJob flashbackTo(String name) {
    String sql = "FLASHBACK TABLE " + table.info.sqlName() + " TO " + Column.quote(name);
    return table.info.state == State.NONE
        ? Recovery.droppedTable(table, name, sql)
        : Recovery.truncatedTable(table, name, sql);
  }

  /** A job of a type that no release has yet, which changes the table's comment. */
  public DdlJob ofUnknownType(String sql) {
    return submit(
        250,
        sql,
        job ->
            job.step(State.PUBLIC, () -> table.change(info -> info.options.put("comment", sql))));
  }

  String alterSql(String clauses) {
    return "ALTER TABLE " + table.info.sqlName() + " " + clauses;
  }

  DdlJob submit(int action, String sql, Consumer<Job> plan) {
    synchronized (catalog.simulation) {
      if (table.info.state == State.NONE) {
        throw new IllegalStateException(table + " does not exist");
      }
      Job job = new Job(catalog, action, table.info.database, List.of(table), sql);
      plan.accept(job);
      return catalog.jobs.submit(job);
    }
  }

  /** A change of the primary key changes what the workload finds rows by. */
  private void change(Consumer<TableInfo> change) {
    List<Long> oldKey = table.info.primaryKey();
    table.change(change);
    if (!oldKey.equals(table.info.primaryKey())) {
      for (long id : table.physicalIds()) {
        List<Row> rows = List.copyOf(catalog.rows(id).values());
        catalog.rows(id).clear();
        rows.stream()
            .map(row -> Row.of(table.info, row.handle(), row.cells()))
            .forEach(row -> catalog.rows(id).put(row.identity(), row));
      }
    }
  }
}
