package io.tideline.codec.schema;

import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The lists of columns that tell a table's rows apart. Messages and SQL choose among them
 * differently, and consumers depend on both choices.
 */
public final class TableKeys {
  private TableKeys() {}

  /** The primary key, then the unique indexes on NOT NULL columns, oldest first. */
  public static Stream<List<ColumnInfo>> candidates(TableInfo table) {
    Stream<List<ColumnInfo>> indexed =
        table.indexes().stream()
            .filter(IndexInfo::identifiesRows)
            .sorted(
                Comparator.comparing((IndexInfo index) -> !index.primary())
                    .thenComparing(IndexInfo::id))
            .map(IndexInfo::columns);
    return Stream.concat(Stream.of(table.handleColumns()), indexed).filter(key -> !key.isEmpty());
  }

  /** The candidates whose columns all have values in a decoded row. */
  public static Stream<List<ColumnInfo>> stored(TableInfo table) {
    return candidates(table).filter(key -> key.stream().noneMatch(ColumnInfo::virtual));
  }

  /** The column whose value is the handle in a row's key, if there is one. */
  public static @Nullable ColumnInfo integerHandle(TableInfo table) {
    return table.handle() == TableInfo.Handle.INTEGER ? table.handleColumns().get(0) : null;
  }

  /** The choice of SQL and pipelines. Empty if there is no key. */
  public static List<ColumnInfo> oldest(TableInfo table) {
    return stored(table).findFirst().orElse(List.of());
  }

  /**
   * The choice of messages, as in TiCDC: the primary key, else the candidate with the fewest
   * columns. Empty if no key lies within the given columns.
   */
  public static List<ColumnInfo> narrowest(TableInfo table, List<ColumnInfo> within) {
    // Columns keep this flag until a DROP PRIMARY KEY ends, so messages keep their key as long.
    List<ColumnInfo> primary =
        table.allColumns().stream().filter(c -> c.primaryKey() && c.isPublic()).toList();
    return Stream.concat(
            Stream.of(primary), candidates(table).sorted(Comparator.comparingInt(List::size)))
        .filter(key -> !key.isEmpty() && within.containsAll(key))
        .findFirst()
        .orElse(List.of());
  }

  /**
   * Whether rows with different keys in TiKV can never collide, so that their changes need no
   * order. An index counts from its first step on.
   */
  public static boolean hasOnlyClusteredKey(TableInfo table) {
    return table.handle() != TableInfo.Handle.ROW_ID
        && table.indexes().stream()
            .noneMatch(index -> !index.primary() && (index.unique() || index.partlyUnique()));
  }
}
