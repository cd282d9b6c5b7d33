package io.tideline.simulator.tidb;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import io.tideline.simulator.encoding.Datum;
import io.tideline.simulator.encoding.Keys;
import io.tideline.simulator.encoding.RowFormat;
import io.tideline.simulator.types.Cell;
import io.tideline.simulator.types.Column;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A row as the workload wrote it.
 *
 * @param identity what the workload finds it by: its encoded primary key, or else its handle
 * @param cells by column id; null is NULL, and a column added later has no entry
 */
record Row(ByteString identity, ByteString handle, Map<Long, @Nullable Cell> cells) {
  /** The row id is used only if the table is not clustered. */
  static Row of(TableInfo table, ByteString rowId, Map<Long, @Nullable Cell> cells) {
    if (table.primaryKey().isEmpty()) {
      return new Row(rowId, rowId, cells);
    }
    Row unkeyed = new Row(rowId, rowId, cells);
    ByteString identity =
        identity(
            table,
            table.primaryKey().stream()
                .map(id -> requireNonNull(unkeyed.value(table.column(id))))
                .toList());
    return new Row(identity, table.handle == TableInfo.Handle.ROW_ID ? rowId : identity, cells);
  }

  /** Takes what {@link Transaction#delete} takes. */
  static ByteString identityOf(TableInfo table, Object key) {
    if (key instanceof ByteString identity) {
      return identity;
    }
    List<Long> columns = table.primaryKey();
    if (columns.isEmpty()) {
      return Keys.intHandle(Long.parseLong(key.toString()));
    }
    List<?> parts = key instanceof List<?> list ? list : List.of(key);
    if (parts.size() != columns.size()) {
      throw new IllegalArgumentException(
          "A key of " + table.sqlName() + " is a list of " + columns.size() + " values");
    }
    List<Cell> cells = new ArrayList<>();
    for (int i = 0; i < parts.size(); i++) {
      cells.add(table.column(columns.get(i)).definition().type().cell(parts.get(i)));
    }
    return identity(table, cells);
  }

  private static ByteString identity(TableInfo table, List<Cell> key) {
    return table.handle == TableInfo.Handle.INTEGER
        ? Keys.intHandle(key.get(0).datum().number())
        : Keys.commonHandle(key.stream().map(cell -> cell.type().sortKey(cell)).toList());
  }

  @Nullable Cell value(ColumnInfo column) {
    Cell cell = cells.containsKey(column.id()) ? cells.get(column.id()) : column.originDefault();
    return cell == null ? null : cell.castTo(column.definition().type());
  }

  Map<String, @Nullable String> image(TableInfo table) {
    Map<String, @Nullable String> image = new LinkedHashMap<>();
    for (ColumnInfo column : table.shownColumns()) {
      Cell cell = value(column);
      image.put(column.name(), cell == null ? null : cell.text());
    }
    return Collections.unmodifiableMap(image);
  }

  /** A backfill stores every column; DML leaves out what a reader can work out. */
  ByteString encode(TableInfo table, RowFormat format, boolean backfill) {
    Map<Long, @Nullable Datum> stored = new LinkedHashMap<>();
    List<Long> handleColumns =
        table.handle == TableInfo.Handle.ROW_ID ? List.of() : table.primaryKey();
    for (ColumnInfo column : table.columns) {
      Column definition = column.definition();
      Cell cell = value(column);
      boolean inKeyOnly =
          handleColumns.contains(column.id()) && !definition.type().needsRestoredData();
      boolean impliedNull =
          cell == null && definition.declaredDefault() == null && column.originDefault() == null;
      if (cells.containsKey(column.id()) && (backfill || (!inKeyOnly && !impliedNull))) {
        stored.put(column.id(), cell == null ? null : cell.datum());
      }
    }
    return format.encode(stored, handle);
  }

  /** The keys of this row's index entries. All end in the handle, as a non-unique index's do. */
  List<ByteString> indexKeys(TableInfo table, long physicalId) {
    List<ByteString> keys = new ArrayList<>();
    for (IndexInfo index : table.indexes) {
      if (index.state().takesWrites()
          && (!index.isPrimary() || table.handle == TableInfo.Handle.ROW_ID)) {
        ByteString datums = ByteString.EMPTY;
        for (long id : index.columns()) {
          Cell cell = value(table.column(id));
          datums =
              datums.concat(
                  cell == null
                      ? ByteString.copyFrom(new byte[1])
                      : cell.type().sortKey(cell).inKey());
        }
        keys.add(Keys.indexEntry(physicalId, index.id(), datums.concat(handle)));
      }
    }
    return keys;
  }
}
