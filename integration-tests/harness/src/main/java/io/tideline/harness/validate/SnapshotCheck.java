package io.tideline.harness.validate;

import io.tideline.harness.validate.Faults.Fault;
import io.tideline.ledger.CommittedTable;
import io.tideline.ledger.Ledger;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Holds a destination's snapshots, each of which claims to be a table at one ts, to the ledger. */
public final class SnapshotCheck {
  private final Scope scope;
  private final TableHistory history;
  private final long committed;
  private final Faults faults = new Faults();
  private final Map<String, Long> reached = new HashMap<>();
  private final Map<String, Long> lastTags = new HashMap<>();
  private final Set<List<?>> lacking = new HashSet<>();

  /** By name, the ids in its last snapshot, if that lacked rows. */
  private final Map<String, Set<Long>> loaded = new HashMap<>();

  /** By name, the timestamps at which it lacked rows or began anew, and so may lack tags. */
  private final Map<String, NavigableSet<Long>> loads = new HashMap<>();

  private long previousTag;

  public SnapshotCheck(Ledger ledger, Scope scope) {
    this.scope = scope;
    history = new TableHistory(ledger);
    committed =
        ledger.changes().stream()
            .filter(c -> scope.covers(c.database(), c.table(), c.commitTs()))
            .count();
  }

  /** TiDB's columns at the ts, by which a reader turns values into the ledger's text. */
  public List<CommittedTable.Field> columns(String name, long ts) {
    return history.definition(name, ts).map(CommittedTable::columns).orElse(List.of());
  }

  /**
   * Takes the snapshots of each name in the order in which they became visible.
   *
   * @param copy with {@linkplain Digests shortened} rows, as everywhere in this class
   */
  public void snapshot(String what, long ts, TableContents copy) {
    long furthest = reached.merge(copy.qualifiedName(), ts, Math::max);
    if (furthest > ts) {
      wentBack(
          "%s of %s is at %d, after one at %d".formatted(what, copy.qualifiedName(), ts, furthest));
    }
    compare(what, ts, copy);
    loaded.remove(copy.qualifiedName());
  }

  /** The name's next snapshot, at this ts, builds on none of its earlier ones. */
  public void beginsAnew(String name, long ts) {
    loaded.remove(name);
    loads.computeIfAbsent(name, unused -> new TreeSet<>()).add(ts);
  }

  /**
   * Takes a snapshot that says that it lacks rows. Those that it has must be TiDB's, and it must
   * lose none that the last one had. Rows are told apart as in {@link SlicedLedger}.
   */
  public void partial(String what, long ts, TableContents copy) {
    String name = copy.qualifiedName();
    loads.computeIfAbsent(name, unused -> new TreeSet<>()).add(ts);
    Set<Long> ids = copy.rows().stream().map(SlicedLedger::idOf).collect(Collectors.toSet());
    Set<Long> finished = new HashSet<>(ids);
    finished.addAll(Objects.requireNonNullElse(loaded.put(name, ids), Set.of()));
    compare(what, ts, copy, row -> finished.contains(SlicedLedger.idOf(row)));
  }

  /**
   * Takes tags in the order of their timestamps. A table may lack those that fall in its load or
   * just before its end, so one is owed only between two others with no DDL between them.
   *
   * @return the names of the captured tables that TiDB had at the ts and that lack the tag
   */
  public Set<String> tag(String tag, long ts, List<TableContents> copies) {
    Set<String> untagged =
        history.definitions(ts).stream()
            .filter(table -> scope.tables().test(table.database(), table.table()))
            .map(table -> table.database() + "." + table.table())
            .collect(Collectors.toCollection(TreeSet::new));
    for (TableContents copy : copies) {
      String name = copy.qualifiedName();
      compare(tag, ts, copy);
      untagged.remove(name);
      Long earlier = lastTags.put(name, ts);
      if (earlier != null
          && earlier < previousTag
          && loads.getOrDefault(name, new TreeSet<>()).subSet(earlier, ts + 1).isEmpty()
          && history
              .definition(name, ts)
              .filter(table -> table.commitTs() <= earlier)
              .isPresent()) {
        faults.add(
            Fault.MISSING,
            () ->
                "%s has no tag between %d and %d, but other tables do"
                    .formatted(name, earlier, ts));
      }
    }
    previousTag = ts;
    return untagged;
  }

  /** A table that a reader could see before it had a snapshot. */
  public void withoutSnapshot(String name) {
    if (!history.wasEmptySince(name, scope.startTs() + 1)) {
      faults.add(Fault.MISSING, () -> name + " was visible without a snapshot, but never empty");
    }
  }

  public void wentBack(String detail) {
    faults.add(Fault.OUT_OF_ORDER, () -> detail);
  }

  public void malformed(String detail) {
    faults.add(Fault.MALFORMED, () -> detail);
  }

  /**
   * Ends the check. Each row that some snapshot lacked counts as one change not delivered.
   *
   * @param upstream TiDB's tables at the scope's end
   * @param copies the destination's tables now
   */
  public Verdict verdict(List<TableContents> upstream, List<TableContents> copies) {
    Map<String, TableContents> left = new TreeMap<>();
    copies.stream()
        .filter(copy -> scope.tables().test(copy.database(), copy.name()))
        .forEach(copy -> left.put(copy.qualifiedName(), copy));
    for (TableContents table : upstream) {
      TableContents copy = left.remove(table.qualifiedName());
      Map<Map<String, @Nullable String>, Integer> rows = new HashMap<>();
      table.rows().forEach(row -> TableHistory.count(rows, Digests.shorten(row), 1));
      if (copy == null) {
        rows.keySet().forEach(row -> lacking.add(List.of(table.qualifiedName(), row)));
        faults.add(Fault.MISSING, () -> "at the end there is no table " + table.qualifiedName());
      } else {
        compare("at the end " + table.qualifiedName(), table.columns(), rows, copy);
      }
    }
    left.keySet()
        .forEach(name -> faults.add(Fault.INVENTED, () -> "at the end there is a table " + name));
    return faults.verdict(committed, Math.max(0, committed - lacking.size()));
  }

  private void compare(String what, long ts, TableContents copy) {
    compare(what, ts, copy, row -> true);
  }

  private void compare(
      String what, long ts, TableContents copy, Predicate<Map<String, @Nullable String>> owed) {
    String where = "%s of %s at %d".formatted(what, copy.qualifiedName(), ts);
    history
        .definition(copy.qualifiedName(), ts)
        .ifPresentOrElse(
            table ->
                compare(
                    where,
                    table.columns().stream().map(CommittedTable.Field::name).toList(),
                    history.rows(table, ts).entrySet().stream()
                        .filter(row -> owed.test(row.getKey()))
                        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue)),
                    copy),
            () -> faults.add(Fault.INVENTED, () -> where + ", when TiDB had no such table"));
  }

  private void compare(
      String where,
      List<String> columns,
      Map<Map<String, @Nullable String>, Integer> rows,
      TableContents copy) {
    if (!copy.columns().equals(columns)) {
      faults.add(
          Fault.ALTERED, () -> where + " has the columns " + copy.columns() + ", not " + columns);
      return;
    }
    Map<Map<String, @Nullable String>, Integer> owed = new HashMap<>(rows);
    copy.rows().forEach(row -> TableHistory.count(owed, row, -1));
    owed.forEach(
        (row, count) -> {
          if (count > 0) {
            if (lacking.add(List.of(copy.qualifiedName(), row))) {
              faults.add(Fault.MISSING, () -> where + " has " + count + " too few of " + row);
            }
          } else {
            faults.add(
                rows.containsKey(row) ? Fault.DUPLICATED : Fault.INVENTED,
                () -> where + " has " + -count + " too many of " + row);
          }
        });
  }
}
