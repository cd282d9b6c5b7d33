package io.tideline.harness.validate;

import io.tideline.harness.validate.Faults.Fault;
import io.tideline.ledger.CommittedChange;
import io.tideline.ledger.Ledger;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Holds a database that a feed writes to against the ledger: the net effect of each of its
 * transactions, and then its tables. A row goes by the name and the columns that its table had when
 * it was written, so a DDL that ran out of place shows in the rows around it.
 */
public final class ReplicaCheck {
  /** A row by its primary key. Without one, all rows that have these values. */
  private record RowId(String table, Map<String, @Nullable String> key) {}

  /** Deletes come first in a transaction, since an insert may take their keys. */
  private static final Comparator<CommittedChange> COMMIT_ORDER =
      Comparator.comparingLong(CommittedChange::commitTs)
          .thenComparingInt(c -> c.after() == null ? 0 : c.before() != null ? 1 : 2);

  private interface Effect {
    void accept(RowId row, @Nullable Object before, @Nullable Object after);
  }

  private final Faults faults = new Faults();
  private final Map<String, List<String>> keys = new HashMap<>();
  private final Map<RowId, RowTimeline> timelines = new LinkedHashMap<>();

  private ReplicaCheck() {}

  /**
   * The verdict counts a change as delivered if it took effect, alone or folded with later ones.
   *
   * @param transactions the replica's, in commit order
   */
  public static Verdict check(
      Ledger ledger,
      Scope scope,
      List<TableContents> upstream,
      List<List<RowWrite>> transactions,
      List<TableContents> replica) {
    List<CommittedChange> changes =
        ledger.changes().stream()
            .filter(c -> scope.covers(c.database(), c.table(), c.commitTs()))
            .sorted(COMMIT_ORDER)
            .toList();
    ReplicaCheck check = new ReplicaCheck();
    check.learnKeys(transactions);
    check.expect(changes);
    check.follow(transactions);
    int owed = check.reportOwed();
    // A table that was renamed out of the filter stays in the replica, as it was then.
    check.compare(
        upstream,
        replica.stream().filter(t -> scope.tables().test(t.database(), t.name())).toList());
    return check.faults.verdict(changes.size(), (long) changes.size() - owed);
  }

  /**
   * For a feed that loads in slices, where a row may first come in any of its versions. Each write
   * must be of a version that TiDB had, and of none before the row's last. Rows are told apart as
   * in {@link SlicedLedger}, and their versions by a column {@code version}, which ascends.
   */
  public static Verdict checkSliced(
      Ledger ledger,
      Scope scope,
      List<TableContents> upstream,
      List<List<RowWrite>> transactions,
      List<TableContents> replica) {
    Set<List<Long>> versions = new HashSet<>();
    ledger.changes().stream()
        .flatMap(c -> Stream.ofNullable(c.after()))
        .forEach(row -> versions.add(versionOf(row)));
    ReplicaCheck check = new ReplicaCheck();
    Map<Long, Long> latest = new HashMap<>();
    List<RowWrite> writes = transactions.stream().flatMap(List::stream).toList();
    for (RowWrite write : writes) {
      Map<String, @Nullable String> row = write.after();
      if (row != null) {
        List<Long> version = versionOf(row);
        if (!versions.contains(version)) {
          check.faults.add(Fault.INVENTED, () -> write + ", which TiDB never held");
        } else if (latest.merge(version.get(0), version.get(1), Math::max) > version.get(1)) {
          check.faults.add(Fault.OUT_OF_ORDER, () -> write + ", after a later version");
        }
      }
    }
    check.compare(
        upstream,
        replica.stream().filter(t -> scope.tables().test(t.database(), t.name())).toList());
    return check.faults.verdict(writes.size(), writes.size());
  }

  private static List<Long> versionOf(Map<String, @Nullable String> row) {
    return List.of(
        SlicedLedger.idOf(row), Long.parseLong(Objects.requireNonNull(row.get("version"))));
  }

  /** A name that has had several keys is judged by its whole rows. */
  private void learnKeys(List<List<RowWrite>> transactions) {
    transactions.stream()
        .flatMap(List::stream)
        .forEach(
            write -> keys.merge(write.table(), write.key(), (a, b) -> a.equals(b) ? a : List.of()));
  }

  private void expect(List<CommittedChange> changes) {
    Map<RowId, Integer> copies = new HashMap<>();
    for (CommittedChange change : changes) {
      split(
          change.database() + "." + change.table(),
          change.before(),
          change.after(),
          copies,
          (row, before, after) -> timeline(row).add(new RowTimeline.Step(change, before, after)));
    }
  }

  private void follow(List<List<RowWrite>> transactions) {
    Map<RowId, Integer> copies = new HashMap<>();
    for (List<RowWrite> transaction : transactions) {
      Map<RowId, @Nullable Object> first = new HashMap<>();
      Map<RowId, @Nullable Object> last = new LinkedHashMap<>();
      for (RowWrite write : transaction) {
        split(
            write.table(),
            write.before(),
            write.after(),
            copies,
            (row, before, after) -> {
              if (!first.containsKey(row)) {
                first.put(row, before);
              }
              last.put(row, after);
            });
      }
      last.forEach(
          (row, after) -> {
            if (!Objects.equals(first.get(row), after)) {
              timeline(row).follow(first.get(row), after, faults);
            }
          });
    }
  }

  private int reportOwed() {
    Set<CommittedChange> owed = Collections.newSetFromMap(new IdentityHashMap<>());
    for (RowTimeline timeline : timelines.values()) {
      for (RowTimeline.Step step : timeline.owed()) {
        if (owed.add(step.change())) {
          faults.add(Fault.MISSING, () -> timeline.describe(step));
        }
      }
    }
    return owed.size();
  }

  /**
   * Turns a change into its effects on one or two rows.
   *
   * @param copies for rows without a key, how many were inserted so far, less those deleted
   */
  private void split(
      String table,
      @Nullable Map<String, @Nullable String> before,
      @Nullable Map<String, @Nullable String> after,
      Map<RowId, Integer> copies,
      Effect effect) {
    List<String> key = keys.getOrDefault(table, List.of());
    Map<String, @Nullable String> old = before == null ? null : Digests.shorten(before);
    Map<String, @Nullable String> now = after == null ? null : Digests.shorten(after);
    RowId from = old == null ? null : idOf(table, key, old);
    RowId to = now == null ? null : idOf(table, key, now);
    if (from != null && from.equals(to)) {
      if (!Objects.equals(old, now)) {
        effect.accept(from, old, now);
      }
    } else if (key.isEmpty()) {
      count(from, -1, copies, effect);
      count(to, 1, copies, effect);
    } else {
      if (from != null) {
        effect.accept(from, old, null);
      }
      if (to != null) {
        effect.accept(to, null, now);
      }
    }
  }

  private static void count(
      @Nullable RowId row, int more, Map<RowId, Integer> copies, Effect effect) {
    if (row != null) {
      int now = copies.merge(row, more, Integer::sum);
      effect.accept(row, now - more, now);
    }
  }

  private static RowId idOf(String table, List<String> key, Map<String, @Nullable String> row) {
    Map<String, @Nullable String> values = new LinkedHashMap<>(row);
    if (!key.isEmpty()) {
      values.keySet().retainAll(key);
    }
    return new RowId(table, values);
  }

  private RowTimeline timeline(RowId row) {
    return timelines.computeIfAbsent(row, id -> new RowTimeline(id.table + " " + id.key));
  }

  private void compare(List<TableContents> upstream, List<TableContents> replica) {
    Map<String, TableContents> held = new TreeMap<>();
    replica.forEach(table -> held.put(table.qualifiedName(), table));
    for (TableContents table : upstream) {
      String name = table.qualifiedName();
      TableContents copy = held.remove(name);
      if (copy == null) {
        faults.add(Fault.MISSING, () -> "at the end there is no table " + name);
      } else if (!copy.columns().equals(table.columns())) {
        faults.add(
            Fault.ALTERED,
            () ->
                "at the end %s has the columns %s, not %s"
                    .formatted(name, copy.columns(), table.columns()));
      } else {
        compareRows(table, copy);
      }
    }
    held.keySet()
        .forEach(name -> faults.add(Fault.INVENTED, () -> "at the end there is a table " + name));
  }

  private void compareRows(TableContents table, TableContents copy) {
    Map<Map<String, @Nullable String>, Integer> surplus = new LinkedHashMap<>();
    table.rows().forEach(row -> surplus.merge(Digests.shorten(row), -1, Integer::sum));
    copy.rows().forEach(row -> surplus.merge(Digests.shorten(row), 1, Integer::sum));
    surplus.forEach(
        (row, more) -> {
          if (more != 0) {
            faults.add(
                more < 0 ? Fault.MISSING : Fault.INVENTED,
                () ->
                    "at the end %s has %d too %s of %s"
                        .formatted(
                            table.qualifiedName(), Math.abs(more), more < 0 ? "few" : "many", row));
          }
        });
  }
}
