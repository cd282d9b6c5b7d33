package io.tideline.core.rules;

import io.tideline.codec.filter.ColumnFilter;
import io.tideline.codec.row.RowDecoder;
import io.tideline.codec.row.Substitute;
import io.tideline.codec.schema.ColumnInfo;
import io.tideline.codec.schema.TableInfo;
import io.tideline.codec.schema.TableKeys;
import io.tideline.codec.schema.TableName;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One version of a table as messages show it. Columns are given by their place in a decoded row, in
 * table order.
 *
 * @param columns all of a decoded row
 * @param shown those that the column selector keeps
 * @param key the handle key among those; empty if there is none
 * @param masks of those that have one
 */
public record TableView(
    String database,
    TableInfo table,
    List<ColumnInfo> columns,
    int[] shown,
    int[] key,
    Map<Integer, Mask> masks) {
  /**
   * @throws UnfitTableException if what the selector keeps could not tell rows apart
   */
  public static TableView of(String database, TableInfo table, @Nullable ColumnFilter selector) {
    List<ColumnInfo> columns = table.rowColumns();
    List<ColumnInfo> kept =
        columns.stream()
            .filter(column -> selector == null || selector.matches(column.name()))
            .toList();
    TableView view =
        new TableView(
            database, table, columns, places(columns, kept), handleKey(table, kept), Map.of());
    if (selector != null
        && (kept.isEmpty()
            || (table.hasUsableKey() && view.key.length == 0 && !keepsUniqueIndex(table, kept)))) {
      throw view.unfit(
          "its column selector keeps neither the primary key nor a whole unique key. Add those columns to it");
    }
    return view;
  }

  TableView with(Map<Integer, Mask> masked) {
    return new TableView(database, table, columns, shown, key, masked);
  }

  /** The decoder for all that leaves the job, since it applies the masks. */
  public RowDecoder decoder(ZoneId zone) {
    Map<Integer, Substitute> substitutes = new TreeMap<>();
    masks.forEach((place, mask) -> substitutes.put(place, mask.substitute()));
    return new RowDecoder(table, zone, substitutes);
  }

  /** Whether the rows that are older than a column get another value than its default. */
  public boolean masksOlderRows(int place) {
    Mask mask = masks.get(place);
    return mask instanceof Mask.Constant
        || (mask != null && !RowDecoder.originDefaults(table, ZoneOffset.UTC).isNull(place));
  }

  public ColumnInfo column(int place) {
    return columns.get(place);
  }

  /**
   * The places of the oldest key that is shown whole, in that key's order. Empty if there is none.
   */
  public int[] identity() {
    List<ColumnInfo> kept = IntStream.of(shown).mapToObj(columns::get).toList();
    return TableKeys.stored(table).filter(kept::containsAll).findFirst().orElse(List.of()).stream()
        .mapToInt(columns::indexOf)
        .toArray();
  }

  /**
   * The column by which a destination finds all the rows of a range of TiKV's keys. Null unless an
   * integer clusters the table, is shown as it is, and the table has no partitions.
   */
  public @Nullable ColumnInfo rangeColumn() {
    ColumnInfo handle = TableKeys.integerHandle(table);
    int place = handle == null ? -1 : columns.indexOf(handle);
    return table.partitioned() || Arrays.binarySearch(shown, place) < 0 || masks.containsKey(place)
        ? null
        : handle;
  }

  /** The table's name in TiDB, which routing may have changed. */
  public TableName source() {
    return table.sourceName(database);
  }

  public boolean isKey(int place) {
    return IntStream.of(key).anyMatch(part -> part == place);
  }

  public UnfitTableException unfit(String problem) {
    return new UnfitTableException(
        "Table %s cannot be sent: %s.".formatted(source().quoted(), problem));
  }

  /** The places of the key that messages use, of those that lie within some columns. */
  public static int[] handleKey(TableInfo table, List<ColumnInfo> within) {
    return places(table.rowColumns(), TableKeys.narrowest(table, within));
  }

  private static boolean keepsUniqueIndex(TableInfo table, List<ColumnInfo> kept) {
    return table.indexes().stream()
        .anyMatch(index -> index.unique() && index.isPublic() && kept.containsAll(index.columns()));
  }

  private static int[] places(List<ColumnInfo> columns, List<ColumnInfo> some) {
    return IntStream.range(0, columns.size()).filter(i -> some.contains(columns.get(i))).toArray();
  }
}
