package io.tideline.simulator.tidb;

import io.tideline.simulator.types.Cell;
import io.tideline.simulator.types.Column;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;

/** One clause of ALTER TABLE, to run alone or with others in a multi-schema change. */
public final class Alteration {
  /** One step's change of the definition. */
  record Move(State state, Consumer<TableInfo> change) {}

  final int action;
  final String sql;

  /** The moves that nobody notices, the one that counts, and those that tidy up after it. */
  final List<Move> before = new ArrayList<>();

  final List<Move> after = new ArrayList<>();
  final Move visible;

  /** Whether every row is written again just before the visible move. */
  boolean rewritesRows;

  Alteration(int action, String sql, State state, Consumer<TableInfo> visible) {
    this.action = action;
    this.sql = sql;
    this.visible = new Move(state, visible);
  }

  /** Adds a column at the end. */
  public static Alteration addColumn(Column column) {
    return addColumn(column, "", table -> table.columns.size() - 1);
  }

  public static Alteration addColumnAfter(Column column, String after) {
    return addColumn(
        column,
        " AFTER " + Column.quote(after),
        table -> table.columns.indexOf(table.column(after)) + 1);
  }

  public static Alteration addColumnFirst(Column column) {
    return addColumn(column, " FIRST", table -> 0);
  }

  /** Takes effect at its first step. Indexes on the column go with it. */
  public static Alteration dropColumn(String name) {
    Alteration drop =
        new Alteration(
            Action.DROP_COLUMN,
            "DROP COLUMN " + Column.quote(name),
            State.WRITE_ONLY,
            table -> {
              ColumnInfo old = table.column(name);
              if (table.primaryKey().contains(old.id()) || table.layout.column() == old.id()) {
                throw new IllegalArgumentException(
                    "Column " + name + " is part of the primary key or the partitioning");
              }
              Column definition = old.definition();
              Cell filler =
                  old.originDefault() == null && !definition.nullable()
                      ? definition.type().zero()
                      : old.originDefault();
              table.columns.remove(old);
              table.columns.add(new ColumnInfo(old.id(), definition, State.WRITE_ONLY, filler, 0));
              table.indexes.removeIf(index -> index.columns().contains(old.id()));
            });
    drop.after.add(columnTo(name, State.DELETE_ONLY));
    drop.after.add(columnTo(name, State.DELETE_REORGANIZATION));
    drop.after.add(new Move(State.NONE, table -> table.columns.remove(table.column(name))));
    return drop;
  }

  public static Alteration addIndex(String name, String... columns) {
    return addIndex(Action.ADD_INDEX, "ADD INDEX " + Column.quote(name), name, false, columns);
  }

  public static Alteration addUniqueIndex(String name, String... columns) {
    return addIndex(
        Action.ADD_INDEX, "ADD UNIQUE INDEX " + Column.quote(name), name, true, columns);
  }

  public static Alteration dropIndex(String name) {
    return dropIndex(Action.DROP_INDEX, "DROP INDEX " + Column.quote(name), name);
  }

  /** For a table without one. The columns must be NOT NULL; the key is not clustered. */
  public static Alteration addPrimaryKey(String... columns) {
    return addIndex(Action.ADD_PRIMARY_KEY, "ADD PRIMARY KEY", IndexInfo.PRIMARY, true, columns);
  }

  /** For a primary key that is not clustered. */
  public static Alteration dropPrimaryKey() {
    return dropIndex(Action.DROP_PRIMARY_KEY, "DROP PRIMARY KEY", IndexInfo.PRIMARY);
  }

  public static Alteration setDefault(String name, Object value) {
    String sql =
        "ALTER COLUMN "
            + Column.quote(name)
            + " SET DEFAULT '"
            + value.toString().replace("'", "''")
            + "'";
    return new Alteration(
        Action.SET_DEFAULT,
        sql,
        State.PUBLIC,
        table ->
            table.replaceColumn(
                name,
                old ->
                    new ColumnInfo(
                        old.id(),
                        old.definition().defaultValue(value),
                        old.state(),
                        old.originDefault(),
                        0)));
  }

  public static Alteration comment(String text) {
    return new Alteration(
        Action.MODIFY_COMMENT,
        "COMMENT = '" + text.replace("'", "''") + "'",
        State.PUBLIC,
        table -> table.options.put("comment", text));
  }

  /** Keeps the column's id and the stored bytes: for a new name, default or wider type. */
  public static Alteration modifyInPlace(String name, Column changed) {
    return ColumnRewrite.inPlace(name, changed);
  }

  /** Converts every row into a column with a new id, as TiDB up to 8.5.3 does. */
  public static Alteration modifyWithRewrite(String name, Column changed) {
    return ColumnRewrite.withTwin(name, changed, false);
  }

  /** The same as later releases do it: the old column lingers for two more steps. */
  public static Alteration modifyWithTombstone(String name, Column changed) {
    return ColumnRewrite.withTwin(name, changed, true);
  }

  static Move columnTo(String name, State state) {
    return new Move(state, table -> table.replaceColumn(name, column -> column.in(state)));
  }

  private static Alteration addColumn(
      Column column, String where, ToIntFunction<TableInfo> position) {
    String name = column.name();
    Alteration add =
        new Alteration(
            Action.ADD_COLUMN,
            "ADD COLUMN " + column.sql() + where,
            State.PUBLIC,
            table -> {
              int at = position.applyAsInt(table);
              ColumnInfo added = table.column(name);
              table.columns.remove(added);
              int publicColumns =
                  (int) table.columns.stream().filter(one -> one.state() == State.PUBLIC).count();
              table.columns.add(Math.min(at, publicColumns), added.in(State.PUBLIC));
            });
    Cell origin =
        column.declaredDefault() == null && !column.nullable()
            ? column.type().zero()
            : column.declaredDefault();
    add.before.add(
        new Move(
            State.DELETE_ONLY,
            table -> {
              if (table.findColumn(name).isPresent()) {
                throw new IllegalArgumentException(
                    table.sqlName() + " already has a column " + name);
              }
              table.columns.add(
                  new ColumnInfo(++table.maxColumnId, column, State.DELETE_ONLY, origin, 0));
            }));
    add.before.add(columnTo(name, State.WRITE_ONLY));
    add.before.add(columnTo(name, State.WRITE_REORGANIZATION));
    return add;
  }

  private static Alteration addIndex(
      int action, String clause, String name, boolean unique, String... columns) {
    String sql = clause + " " + TableSpec.quoteAll(Stream.of(columns));
    Alteration add = new Alteration(action, sql, State.PUBLIC, indexTo(name, State.PUBLIC).change);
    add.before.add(
        new Move(
            State.DELETE_ONLY,
            table -> table.addIndex(name, List.of(columns), unique, State.DELETE_ONLY)));
    add.before.add(indexTo(name, State.WRITE_ONLY));
    add.before.add(indexTo(name, State.WRITE_REORGANIZATION));
    return add;
  }

  private static Alteration dropIndex(int action, String sql, String name) {
    Alteration drop =
        new Alteration(action, sql, State.NONE, table -> table.indexes.remove(table.index(name)));
    Stream.of(State.WRITE_ONLY, State.DELETE_ONLY, State.DELETE_REORGANIZATION)
        .forEach(state -> drop.before.add(indexTo(name, state)));
    return drop;
  }

  private static Move indexTo(String name, State state) {
    return new Move(state, table -> table.moveIndexTo(name, state));
  }
}
