package io.tideline.ledger;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The net change of one row key in one transaction.
 *
 * <p>An image maps each stored column that was public at {@code commitTs - 1}, in table order, to
 * its canal-json text, or to null for SQL NULL.
 *
 * @param before null for an insert
 * @param after null for a delete
 */
public record CommittedChange(
    String database,
    String table,
    long startTs,
    long commitTs,
    @Nullable Map<String, @Nullable String> before,
    @Nullable Map<String, @Nullable String> after) {
  /** Itself; or a delete and an insert, if it is an update of one of these unique columns. */
  public List<CommittedChange> splitOn(Collection<String> uniqueColumns) {
    Map<String, @Nullable String> old = before;
    Map<String, @Nullable String> now = after;
    if (old == null
        || now == null
        || uniqueColumns.stream()
            .allMatch(column -> Objects.equals(old.get(column), now.get(column)))) {
      return List.of(this);
    }
    return List.of(
        new CommittedChange(database, table, startTs, commitTs, old, null),
        new CommittedChange(database, table, startTs, commitTs, null, now));
  }
}
