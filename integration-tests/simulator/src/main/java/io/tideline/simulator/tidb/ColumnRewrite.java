package io.tideline.simulator.tidb;

import io.tideline.simulator.tidb.Alteration.Move;
import io.tideline.simulator.tidb.RowWrites.Placed;
import io.tideline.simulator.types.Cell;
import io.tideline.simulator.types.Column;
import java.util.List;
import java.util.Map;

/** MODIFY COLUMN in its forms. */
final class ColumnRewrite {
  /** The txn_source that keeps a backfill out of feeds. */
  private static final long BACKFILL_SOURCE = 1 << 8;

  private ColumnRewrite() {}

  static Alteration inPlace(String name, Column changed) {
    return new Alteration(
        Action.MODIFY_COLUMN,
        sql(name, changed),
        State.PUBLIC,
        table ->
            table.replaceColumn(
                name,
                old -> {
                  Cell origin =
                      old.originDefault() == null
                          ? null
                          : old.originDefault().castTo(changed.type());
                  Column definition =
                      table.primaryKey().contains(old.id()) ? changed.notNull() : changed;
                  return new ColumnInfo(old.id(), definition, State.PUBLIC, origin, 0);
                }));
  }

  static Alteration withTwin(String name, Column changed, boolean tombstone) {
    String twin = "_Col$_" + name + "_0";
    String buried = "_Tombstone$_" + name;
    Alteration modify =
        new Alteration(
            Action.MODIFY_COLUMN,
            sql(name, changed),
            State.PUBLIC,
            table -> {
              ColumnInfo old = table.column(name);
              long id = table.column(twin).id();
              table.columns.remove(table.column(twin));
              table.replaceColumn(
                  name, unused -> new ColumnInfo(id, changed, State.PUBLIC, null, 0));
              table.indexes.replaceAll(
                  index ->
                      new IndexInfo(
                          index.id(),
                          index.name(),
                          index.columns().stream().map(one -> one == old.id() ? id : one).toList(),
                          index.unique(),
                          index.state()));
              if (tombstone) {
                table.columns.add(
                    new ColumnInfo(
                        old.id(), old.definition().named(buried), State.WRITE_ONLY, null, id));
              }
            });
    modify.rewritesRows = true;
    modify.before.add(
        new Move(
            State.DELETE_ONLY,
            table -> {
              long source = table.column(name).id();
              if (table.primaryKey().contains(source) || table.layout.column() == source) {
                throw new IllegalArgumentException(
                    "TiDB converts no column of the primary key or the partitioning");
              }
              table.columns.add(
                  new ColumnInfo(
                      ++table.maxColumnId, changed.named(twin), State.DELETE_ONLY, null, source));
            }));
    modify.before.add(Alteration.columnTo(twin, State.WRITE_ONLY));
    modify.before.add(Alteration.columnTo(twin, State.WRITE_REORGANIZATION));
    if (tombstone) {
      modify.after.add(Alteration.columnTo(buried, State.DELETE_ONLY));
      modify.after.add(new Move(State.PUBLIC, table -> table.columns.remove(table.column(buried))));
    }
    return modify;
  }

  /** Writes every row again, now with its twin columns. */
  static void backfill(Table table) {
    TableInfo schema = table.info;
    Transaction transaction = new Transaction(table.catalog).source(BACKFILL_SOURCE);
    transaction.rows.backfill = true;
    for (long id : table.physicalIds()) {
      for (Row row : List.copyOf(table.catalog.rows(id).values())) {
        Row filled =
            new Row(row.identity(), row.handle(), Assignments.apply(schema, row, Map.of()));
        transaction.rows.move(table, schema, new Placed(id, row), new Placed(id, filled));
      }
    }
    transaction.commit();
  }

  private static String sql(String name, Column changed) {
    return (name.equals(changed.name())
            ? "MODIFY COLUMN "
            : "CHANGE COLUMN " + Column.quote(name) + " ")
        + changed.sql();
  }
}
