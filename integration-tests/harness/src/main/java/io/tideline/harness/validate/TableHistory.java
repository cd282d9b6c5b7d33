package io.tideline.harness.validate;

import io.tideline.ledger.CommittedChange;
import io.tideline.ledger.CommittedTable;
import io.tideline.ledger.Ledger;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** TiDB's tables at any ts, worked out from the ledger. Rows are {@linkplain Digests shortened}. */
final class TableHistory {
  private final Map<String, NavigableMap<Long, CommittedTable>> versions = new TreeMap<>();
  private final Map<String, NavigableMap<Long, List<CommittedChange>>> changes = new HashMap<>();

  TableHistory(Ledger ledger) {
    for (CommittedTable table : ledger.tables()) {
      versions
          .computeIfAbsent(table.database() + "." + table.table(), name -> new TreeMap<>())
          .put(table.commitTs(), table);
    }
    for (CommittedChange change : ledger.changes()) {
      // Existing rows are owed to a feed, but no transaction wrote them then.
      if (change.startTs() != 0) {
        changes
            .computeIfAbsent(change.database() + "." + change.table(), name -> new TreeMap<>())
            .computeIfAbsent(change.commitTs(), ts -> new ArrayList<>(1))
            .add(Digests.shorten(change));
      }
    }
  }

  /** As the last DDL at or before the ts left it. Empty if no table had the name then. */
  Optional<CommittedTable> definition(String name, long ts) {
    return Optional.ofNullable(versionsOf(name).floorEntry(ts))
        .map(Map.Entry::getValue)
        .filter(CommittedTable::exists);
  }

  List<CommittedTable> definitions(long ts) {
    return versions.keySet().stream().flatMap(name -> definition(name, ts).stream()).toList();
  }

  /** How many times each row is in the table. */
  Map<Map<String, @Nullable String>, Integer> rows(CommittedTable definition, long ts) {
    Map<Map<String, @Nullable String>, Integer> rows = new HashMap<>();
    definition.rows().forEach(row -> count(rows, Digests.shorten(row), 1));
    changes
        .getOrDefault(
            definition.database() + "." + definition.table(), Collections.emptyNavigableMap())
        .subMap(definition.commitTs(), false, ts, true)
        .values()
        .stream()
        .flatMap(List::stream)
        .forEach(
            change -> {
              count(rows, change.before(), -1);
              count(rows, change.after(), 1);
            });
    return rows;
  }

  /** Whether the name had a table without rows at the ts, or a later DDL gave it one. */
  boolean wasEmptySince(String name, long ts) {
    return definition(name, ts).filter(table -> rows(table, ts).isEmpty()).isPresent()
        || versionsOf(name).tailMap(ts, false).values().stream()
            .anyMatch(table -> table.exists() && table.rows().isEmpty());
  }

  /** Leaves out the rows whose count is zero. */
  static void count(
      Map<Map<String, @Nullable String>, Integer> rows,
      @Nullable Map<String, @Nullable String> row,
      int more) {
    if (row != null) {
      rows.merge(row, more, (a, b) -> a + b == 0 ? null : a + b);
    }
  }

  private NavigableMap<Long, CommittedTable> versionsOf(String name) {
    return versions.getOrDefault(name, Collections.emptyNavigableMap());
  }
}
