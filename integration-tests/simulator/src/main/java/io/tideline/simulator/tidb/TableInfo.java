package io.tideline.simulator.tidb;

import io.tideline.simulator.types.Column;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One version of a table's definition. Only a DDL step changes one, and only a fresh copy. */
final class TableInfo {
  enum Handle {
    INTEGER,
    COMMON,
    ROW_ID
  }

  long id;
  Database database;
  String name;
  State state = State.NONE;
  Handle handle = Handle.ROW_ID;
  final List<ColumnInfo> columns = new ArrayList<>();

  /** Includes an integer handle's primary key, which the JSON leaves out. */
  final List<IndexInfo> indexes = new ArrayList<>();

  long maxColumnId;
  long maxIndexId;
  Layout layout;

  /** While partitions are reorganized, the other layout that writers keep up to date. */
  @Nullable Layout shadow;

  boolean shadowTakesRows;

  /** JSON fields that no writer looks at: for the table, and for its partition info. */
  final Map<String, Object> options = new LinkedHashMap<>();

  final Map<String, Object> partitionOptions = new LinkedHashMap<>();

  TableInfo(long id, Database database, String name) {
    this.id = id;
    this.database = database;
    this.name = name;
    this.layout = Layout.plain(id);
  }

  TableInfo copy() {
    TableInfo copy = new TableInfo(id, database, name);
    copy.state = state;
    copy.handle = handle;
    copy.columns.addAll(columns);
    copy.indexes.addAll(indexes);
    copy.maxColumnId = maxColumnId;
    copy.maxIndexId = maxIndexId;
    copy.layout = layout;
    copy.shadow = shadow;
    copy.shadowTakesRows = shadowTakesRows;
    copy.options.putAll(options);
    copy.partitionOptions.putAll(partitionOptions);
    return copy;
  }

  /** The physical ids that writers may touch. */
  List<Long> idsInUse() {
    return Stream.concat(
            layout.ids().stream(), shadow == null ? Stream.empty() : shadow.ids().stream())
        .distinct()
        .toList();
  }

  List<ColumnInfo> shownColumns() {
    return columns.stream().filter(ColumnInfo::isShown).toList();
  }

  Optional<ColumnInfo> findColumn(String columnName) {
    return columns.stream()
        .filter(column -> column.name().equalsIgnoreCase(columnName))
        .findFirst();
  }

  ColumnInfo column(String columnName) {
    return findColumn(columnName)
        .orElseThrow(
            () -> new IllegalArgumentException(sqlName() + " has no column " + columnName));
  }

  ColumnInfo column(long columnId) {
    return columns.stream().filter(column -> column.id() == columnId).findFirst().orElseThrow();
  }

  void replaceColumn(String columnName, UnaryOperator<ColumnInfo> change) {
    ColumnInfo old = column(columnName);
    columns.set(columns.indexOf(old), change.apply(old));
  }

  IndexInfo index(String indexName) {
    return indexes.stream()
        .filter(index -> index.name().equalsIgnoreCase(indexName))
        .findFirst()
        .orElseThrow(() -> new IllegalArgumentException(sqlName() + " has no index " + indexName));
  }

  void addIndex(String indexName, List<String> columnNames, boolean unique, State indexState) {
    List<Long> ids = columnNames.stream().map(columnName -> column(columnName).id()).toList();
    indexes.add(new IndexInfo(++maxIndexId, indexName, ids, unique, indexState));
  }

  void moveIndexTo(String indexName, State indexState) {
    IndexInfo old = index(indexName);
    indexes.set(indexes.indexOf(old), old.in(indexState));
  }

  /** The column ids of the primary key; empty if there is none. */
  List<Long> primaryKey() {
    return indexes.stream()
        .filter(index -> index.isPrimary() && index.state() == State.PUBLIC)
        .findFirst()
        .map(IndexInfo::columns)
        .orElse(List.of());
  }

  String sqlName() {
    return Column.quote(database.name) + "." + Column.quote(name);
  }
}
