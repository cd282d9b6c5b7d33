package io.tideline.harness.validate;

import io.tideline.ledger.CommittedChange;
import io.tideline.ledger.CommittedTable;
import io.tideline.ledger.Ledger;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Works out what a feed owes a stream of messages when it loads tables in slices, which end by the
 * clock. The stream itself tells when each row came first. From then on every change of that row is
 * owed, and before that none. Rows are told apart by a number in {@code id}, which no other row of
 * any table ever has.
 */
public final class SlicedLedger {
  private static final int DESCRIBED = 5;

  private final Ledger committed;
  private final Scope scope;
  private final Requested requested;
  private final TableHistory history;
  private final Ledger owed = new Ledger();
  private final List<String> problems = new ArrayList<>();

  /** By id, the table that the stream has brought the row under. */
  private final Map<Long, String> held = new HashMap<>();

  /** By id, the timestamps at which it came as an existing row. */
  private final Map<Long, List<Long>> reads = new HashMap<>();

  private final Map<Long, Integer> repeats = new HashMap<>();
  private final Set<List<Object>> slices = new HashSet<>();

  /**
   * @param wholeAt the timestamps at which the destination has told its readers that it has all
   */
  public SlicedLedger(
      Ledger committed,
      Scope scope,
      Requested requested,
      List<Message> messages,
      Collection<Long> wholeAt) {
    this.committed = committed;
    this.scope = scope;
    this.requested = requested;
    history = new TableHistory(committed);
    committed.ddls().forEach(owed::add);
    committed.tables().forEach(owed::add);
    sweep(messages, wholeAt);
    requested.backfills().forEach(this::requireResent);
  }

  /** For the usual validators. It lacks the existing rows that were wrong, or came too often. */
  public Ledger owed() {
    return owed;
  }

  /** The validators' verdict on {@link #owed}, with the rows that were not there in time. */
  public Verdict with(Verdict verdict) {
    return new Verdict(
        verdict.committed(),
        verdict.delivered(),
        verdict.missing() + problems.size(),
        verdict.duplicated(),
        verdict.outOfOrder(),
        Stream.concat(verdict.problems().stream(), problems.stream().limit(DESCRIBED)).toList());
  }

  public long slices() {
    return slices.size();
  }

  static long idOf(Map<String, @Nullable String> row) {
    return Long.parseLong(Objects.requireNonNull(row.get("id")));
  }

  private void sweep(List<Message> messages, Collection<Long> wholeAt) {
    Map<Long, List<CommittedChange>> changes =
        committed.changes().stream()
            .filter(c -> scope.covers(c.database(), c.table(), c.commitTs()))
            .collect(Collectors.groupingBy(CommittedChange::commitTs));
    Map<Long, List<Message>> inserts =
        messages.stream()
            .filter(m -> m.kind() == Message.Kind.ROW && m.before() == null && m.after() != null)
            .collect(Collectors.groupingBy(Message::commitTs));
    Set<Long> times = new TreeSet<>(changes.keySet());
    times.addAll(inserts.keySet());
    times.addAll(wholeAt);
    requested.absences().forEach(out -> times.add(out.fromTs() + 1));
    for (long ts : times) {
      held.values().removeIf(table -> requested.isAbsent(table, ts));
      List<Message> unexplained = new ArrayList<>(inserts.getOrDefault(ts, List.of()));
      changes.getOrDefault(ts, List.of()).stream()
          .collect(
              Collectors.groupingBy(c -> idOf(Objects.requireNonNullElse(c.after(), c.before()))))
          .forEach((id, ofRow) -> onCommit(id, ofRow, unexplained));
      unexplained.stream()
          .collect(Collectors.groupingBy(m -> m.database() + "." + m.table()))
          .forEach((table, rows) -> onSlice(table, ts, rows));
      if (wholeAt.contains(ts) && ts > scope.startTs() && ts <= scope.endTs()) {
        requireWhole(ts);
      }
    }
  }

  /**
   * A slice at the ts of a commit stands in for that commit, in its own ranges.
   *
   * @param ofRow two for an update of a unique key
   */
  private void onCommit(long id, List<CommittedChange> ofRow, List<Message> inserts) {
    CommittedChange last =
        ofRow.stream().filter(c -> c.after() != null).findAny().orElse(ofRow.get(0));
    String table = last.database() + "." + last.table();
    if (requested.isAbsent(table, last.commitTs())) {
      return;
    }
    boolean isNew = ofRow.size() == 1 && last.before() == null;
    Optional<Message> sent =
        inserts.stream().filter(m -> Objects.equals(m.after(), last.after())).findFirst();
    if (isNew
        ? sent.isPresent()
        : held.containsKey(id) && !(sent.isPresent() && last.before() != null)) {
      ofRow.forEach(owed::add);
      sent.ifPresent(inserts::remove);
      held.put(id, table);
    }
  }

  private void onSlice(String table, long ts, List<Message> existing) {
    slices.add(List.of(table, ts));
    Set<Map<String, @Nullable String>> rows =
        requested.isAbsent(table, ts) ? Set.of() : rowsOf(table, ts);
    for (Message m : existing) {
      Map<String, @Nullable String> row = Objects.requireNonNull(m.after());
      long id = idOf(row);
      long asked =
          requested.backfills().stream().filter(one -> one.ts() < ts && one.ids().test(id)).count();
      if (rows.contains(row)
          && (held.put(id, table) == null || repeats.merge(id, 1, Integer::sum) <= asked)) {
        owed.addExisting(m.database(), m.table(), ts, List.of(row));
        reads.computeIfAbsent(id, unused -> new ArrayList<>()).add(ts);
      }
    }
  }

  private void requireWhole(long ts) {
    for (CommittedTable table : history.definitions(ts)) {
      String name = table.database() + "." + table.table();
      if (scope.tables().test(table.database(), table.table()) && !requested.isAbsent(name, ts)) {
        rowsOf(name, ts).stream()
            .filter(row -> !held.containsKey(idOf(row)))
            .forEach(
                row ->
                    problems.add(
                        "missing: %s was called whole at %d, without %s".formatted(name, ts, row)));
      }
    }
  }

  private void requireResent(Requested.Backfill backfill) {
    Set<Long> lasting = new HashSet<>();
    history
        .definitions(scope.endTs())
        .forEach(
            table ->
                history.rows(table, scope.endTs()).keySet().forEach(row -> lasting.add(idOf(row))));
    for (Map<String, @Nullable String> row : rowsOf(backfill.table(), backfill.ts())) {
      long id = idOf(row);
      if (backfill.ids().test(id)
          && lasting.contains(id)
          && reads.getOrDefault(id, List.of()).stream().noneMatch(ts -> ts > backfill.ts())) {
        problems.add(
            "missing: the backfill of %s at %d lacks %s"
                .formatted(backfill.table(), backfill.ts(), row));
      }
    }
  }

  private Set<Map<String, @Nullable String>> rowsOf(String table, long ts) {
    return history
        .definition(table, ts)
        .map(found -> history.rows(found, ts).keySet())
        .orElse(Set.of());
  }
}
