package io.tideline.ledger;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a table name stood for right after one step of a DDL job. Together with the row changes that
 * follow, it gives the table at any ts.
 *
 * @param columns the stored, public ones in table order; empty if the name became free
 * @param rows as in {@link CommittedChange}
 */
public record CommittedTable(
    String database,
    String table,
    long commitTs,
    List<Field> columns,
    List<Map<String, @Nullable String>> rows) {
  /**
   * @param type as in {@code DATETIME}, without its size
   * @param scale the digits after the point
   * @param elements the labels of an ENUM or a SET
   */
  public record Field(String name, String type, int scale, List<String> elements) {}

  public boolean exists() {
    return !columns.isEmpty();
  }
}
