package io.tideline.simulator.tidb;

import com.google.protobuf.ByteString;
import io.tideline.simulator.core.KeyRange;
import io.tideline.simulator.core.KeySet;
import io.tideline.simulator.encoding.Keys;
import io.tideline.simulator.encoding.RowFormat;
import io.tideline.simulator.types.Column;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A table, followed through renames and changes of id. The DDL methods here run a whole job and
 * return the ts at which it took effect; {@link #ddl} has every form, to run step by step.
 */
public final class Table implements KeySet {
  final Catalog catalog;
  volatile TableInfo info;
  volatile RowFormat rowFormat = RowFormat.V2;

  /** The definition before the latest step that changed it. */
  TableInfo previous;

  /** The definition that the latest TRUNCATE TABLE left behind. */
  @Nullable TableInfo truncated;

  long lastRowId;

  Table(Catalog catalog, TableInfo info) {
    this.catalog = catalog;
    this.info = info;
    this.previous = info;
  }

  public String database() {
    return info.database.name;
  }

  public String name() {
    return info.name;
  }

  public long id() {
    return info.id;
  }

  public List<Long> physicalIds() {
    return info.layout.ids();
  }

  /** The public columns that are not virtual, in table order. */
  public List<Column> columns() {
    return info.shownColumns().stream().map(ColumnInfo::definition).toList();
  }

  /** The committed rows as canal-json text, in the order of their keys within each partition. */
  public List<Map<String, @Nullable String>> rows() {
    return eachRow(row -> row.image(info));
  }

  /** Opaque keys of the committed rows, in the order of {@link #rows}. */
  public List<Object> keys() {
    return eachRow(Row::identity);
  }

  /** A random value for each of {@link #columns}, in a map that the caller may change. */
  public Map<String, Object> randomRow(Random random) {
    Map<String, Object> row = new LinkedHashMap<>();
    columns().forEach(column -> row.put(column.name(), column.randomValue(random)));
    return row;
  }

  /** The format of the rows written from now on. */
  public Table useRowFormat(RowFormat format) {
    rowFormat = format;
    return this;
  }

  public TableDdl ddl() {
    return new TableDdl(this);
  }

  public long addColumn(Column column) {
    return ddl().addColumn(column).finish();
  }

  public long dropColumn(String column) {
    return ddl().dropColumn(column).finish();
  }

  public long truncate() {
    return ddl().truncate().finish();
  }

  public long rename(String database, String name) {
    return ddl().rename(database, name).finish();
  }

  public long drop() {
    return ddl().drop().finish();
  }

  /** The raw key that a row has, or would have in the first partition. */
  public ByteString recordKey(Object key) {
    synchronized (catalog.simulation) {
      ByteString identity = Row.identityOf(info, key);
      for (long id : physicalIds()) {
        Row row = catalog.rows(id).get(identity);
        if (row != null) {
          return Keys.record(id, row.handle());
        }
      }
      if (info.handle == TableInfo.Handle.ROW_ID && !info.primaryKey().isEmpty()) {
        throw new IllegalArgumentException(
            this + " is not clustered, so only a committed row has a record key");
      }
      return Keys.record(physicalIds().get(0), identity);
    }
  }

  @Override
  public List<KeyRange> ranges() {
    return physicalIds().stream().map(Keys::records).toList();
  }

  @Override
  public String toString() {
    return database() + "." + name();
  }

  /** Changes the definition, as part of the DDL step that is running. */
  void change(Consumer<TableInfo> change) {
    TableInfo copy = info.copy();
    change.accept(copy);
    replace(copy);
  }

  void replace(TableInfo changed) {
    if (catalog.changedTables.add(this)) {
      previous = info;
    }
    info = changed;
  }

  private <T> List<T> eachRow(Function<Row, T> view) {
    synchronized (catalog.simulation) {
      return info.state == State.NONE
          ? List.of()
          : physicalIds().stream()
              .flatMap(id -> catalog.rows(id).values().stream())
              .map(view)
              .toList();
    }
  }
}
