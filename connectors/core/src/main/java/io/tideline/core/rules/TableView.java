package io.tideline.core.rules;

import io.tideline.codec.filter.ColumnFilter;
import io.tideline.codec.schema.ColumnInfo;
import io.tideline.codec.schema.Names;
import io.tideline.codec.schema.TableInfo;
import io.tideline.codec.schema.TableKeys;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One version of a table as messages show it. Columns are given by their place in a decoded row, in
 * table order.
 *
 * @param columns all of a decoded row
 * @param shown those that the column selector keeps
 * @param key the handle key among those; empty if there is none
 */
public record TableView(
    String database, TableInfo table, List<ColumnInfo> columns, int[] shown, int[] key) {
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
        new TableView(database, table, columns, places(columns, kept), handleKey(table, kept));
    if (selector != null
        && (kept.isEmpty()
            || (table.hasUsableKey() && view.key.length == 0 && !keepsUniqueIndex(table, kept)))) {
      throw view.unfit(
          "its column selector keeps neither the primary key nor a whole unique key. Add those columns to it");
    }
    return view;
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

  public boolean isKey(int place) {
    return IntStream.of(key).anyMatch(part -> part == place);
  }

  public UnfitTableException unfit(String problem) {
    return new UnfitTableException(
        "Table %s cannot be sent: %s.".formatted(Names.quoted(database, table.name()), problem));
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
