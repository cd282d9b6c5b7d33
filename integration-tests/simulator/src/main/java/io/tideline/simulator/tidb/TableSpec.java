package io.tideline.simulator.tidb;

import static java.util.stream.Collectors.joining;

import io.tideline.simulator.tidb.Layout.Partition;
import io.tideline.simulator.types.Column;
import io.tideline.simulator.types.SqlType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongSupplier;
import java.util.stream.Stream;

/** A CREATE TABLE statement. A primary key is clustered unless declared otherwise. */
public final class TableSpec {
  /** The bound of a last partition that takes all remaining values. */
  public static final long MAXVALUE = Long.MAX_VALUE;

  private record Index(String name, List<String> columns, boolean unique) {}

  final String database;
  final String name;

  private final List<Column> columns;
  private final List<Index> indexes = new ArrayList<>();
  private List<String> primaryKey;
  private boolean clustered = true;
  private boolean autoRandom;
  private String partitionColumn = "";
  private long[] bounds = {};

  private TableSpec(String database, String name, List<Column> columns) {
    this.database = database;
    this.name = name;
    this.columns = List.copyOf(columns);
    this.primaryKey = columns.stream().filter(Column::inPrimaryKey).map(Column::name).toList();
  }

  public static TableSpec table(String database, String name, Column... columns) {
    return table(database, name, List.of(columns));
  }

  public static TableSpec table(String database, String name, List<Column> columns) {
    return new TableSpec(database, name, columns);
  }

  /** For a primary key whose order is not the table's. */
  public TableSpec primaryKey(String... columnNames) {
    primaryKey = List.of(columnNames);
    return this;
  }

  /** Rows get a hidden row id, and the primary key is just a unique index. */
  public TableSpec nonClustered() {
    clustered = false;
    return this;
  }

  /** For a clustered BIGINT key that is the first column. The workload still gives its values. */
  public TableSpec autoRandom() {
    autoRandom = true;
    return this;
  }

  public TableSpec index(String indexName, String... columnNames) {
    indexes.add(new Index(indexName, List.of(columnNames), false));
    return this;
  }

  /** Declared in the catalog, but not enforced. */
  public TableSpec uniqueIndex(String indexName, String... columnNames) {
    indexes.add(new Index(indexName, List.of(columnNames), true));
    return this;
  }

  /** Partitions over an integer column, named after their bounds: p100, p200, pmax. */
  public TableSpec partitionByRange(String column, long... lessThan) {
    partitionColumn = column;
    bounds = lessThan.clone();
    return this;
  }

  TableInfo build(Database in, LongSupplier ids) {
    TableInfo table = new TableInfo(ids.getAsLong(), in, name);
    for (Column column : columns) {
      Column definition = primaryKey.contains(column.name()) ? column.notNull() : column;
      table.columns.add(new ColumnInfo(++table.maxColumnId, definition, State.PUBLIC, null, 0));
    }
    if (!primaryKey.isEmpty()) {
      table.addIndex(IndexInfo.PRIMARY, primaryKey, true, State.PUBLIC);
      SqlType first = table.column(primaryKey.get(0)).definition().type().sqlType();
      boolean integer = primaryKey.size() == 1 && first.family == SqlType.Family.INTEGER;
      if (clustered) {
        table.handle = integer ? TableInfo.Handle.INTEGER : TableInfo.Handle.COMMON;
      }
    }
    indexes.forEach(index -> table.addIndex(index.name, index.columns, index.unique, State.PUBLIC));
    if (autoRandom) {
      table.options.put("auto_random_bits", 5);
    }
    if (bounds.length > 0) {
      table.layout = new Layout(table.column(partitionColumn).id(), partitions(bounds, ids));
    }
    return table;
  }

  /** As a user in that database would type it: the table's name is not qualified. */
  String sql(Layout layout) {
    List<String> parts = new ArrayList<>(columns.stream().map(Column::sql).toList());
    if (autoRandom) {
      parts.set(0, parts.get(0) + " AUTO_RANDOM");
    }
    if (!primaryKey.isEmpty()) {
      parts.add(
          "PRIMARY KEY " + quoteAll(primaryKey.stream()) + (clustered ? "" : " NONCLUSTERED"));
    }
    indexes.forEach(
        index ->
            parts.add(
                (index.unique ? "UNIQUE KEY " : "KEY ")
                    + Column.quote(index.name)
                    + " "
                    + quoteAll(index.columns.stream())));
    String partitioning =
        layout.isPartitioned() ? " " + partitionBySql(partitionColumn, layout.partitions()) : "";
    return "CREATE TABLE "
        + Column.quote(name)
        + " ("
        + String.join(", ", parts)
        + ")"
        + partitioning;
  }

  static List<Partition> partitions(long[] bounds, LongSupplier ids) {
    return Arrays.stream(bounds)
        .mapToObj(
            bound ->
                new Partition(ids.getAsLong(), bound == MAXVALUE ? "pmax" : "p" + bound, bound))
        .toList();
  }

  static String partitionBySql(String column, List<Partition> partitions) {
    return "PARTITION BY RANGE (" + Column.quote(column) + ") " + partitionsSql(partitions);
  }

  static String partitionsSql(List<Partition> partitions) {
    return partitions.stream()
        .map(
            one ->
                "PARTITION "
                    + Column.quote(one.name())
                    + " VALUES LESS THAN ("
                    + one.boundText()
                    + ")")
        .collect(joining(", ", "(", ")"));
  }

  static String quoteAll(Stream<String> names) {
    return names.map(Column::quote).collect(joining(", ", "(", ")"));
  }
}
