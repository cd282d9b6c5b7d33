package io.tideline.core.rules;

import io.tideline.codec.catalog.Ddl;
import io.tideline.codec.filter.ColumnFilter;
import io.tideline.codec.filter.TableFilter;
import io.tideline.codec.schema.TableInfo;
import java.io.Serializable;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The config file's lists of rules, each for the tables that its matcher names.
 *
 * @param skippedTxns the start ts of each transaction whose rows are dropped undecoded
 */
public record TableRules(
    List<Dispatcher> dispatchers,
    List<Selector> selectors,
    List<EventFilter> eventFilters,
    Set<Long> skippedTxns)
    implements Serializable {
  public static final TableRules NONE = new TableRules(List.of(), List.of(), List.of());

  public record Selector(TableFilter matcher, ColumnFilter columns) implements Serializable {}

  public TableRules(
      List<Dispatcher> dispatchers, List<Selector> selectors, List<EventFilter> eventFilters) {
    this(dispatchers, selectors, eventFilters, Set.of());
  }

  public TableRules skipping(Collection<Long> startTimestamps) {
    Set<Long> all = new HashSet<>(skippedTxns);
    all.addAll(startTimestamps);
    return new TableRules(dispatchers, selectors, eventFilters, Set.copyOf(all));
  }

  /** The first that matches decides. */
  public @Nullable Dispatcher dispatcherOf(String database, String table) {
    return dispatchers.stream()
        .filter(rule -> rule.matcher().matches(database, table))
        .findFirst()
        .orElse(null);
  }

  /**
   * The table with the columns that its selector keeps.
   *
   * @throws UnfitTableException if those could not tell rows apart
   */
  public TableView viewOf(String database, TableInfo table) {
    ColumnFilter columns =
        selectors.stream()
            .filter(rule -> rule.matcher().matches(database, table.name()))
            .findFirst()
            .map(Selector::columns)
            .orElse(null);
    return TableView.of(database, table, columns);
  }

  public RowEvents eventsOf(String database, String table) {
    return new RowEvents(
        admits(database, table, "insert"),
        admits(database, table, "update"),
        admits(database, table, "delete"),
        eventFilters.stream()
            .filter(filter -> filter.matcher().matches(database, table))
            .flatMap(filter -> filter.values().stream())
            .toList());
  }

  /** Whether any expression looks at updates, and so needs both rows of one that is split. */
  public boolean judgesUpdates() {
    return eventFilters.stream()
        .flatMap(filter -> filter.values().stream())
        .anyMatch(
            rule ->
                rule.image() == ValueRule.Image.BEFORE_UPDATE
                    || rule.image() == ValueRule.Image.AFTER_UPDATE);
  }

  /**
   * The tables, or the database, for which the event filters let a statement through. A rename is
   * judged by its tables' old names. Empty if the statement is filtered out.
   */
  public List<Ddl.Subject> admittedSubjects(Ddl ddl) {
    List<Ddl.Subject> subjects =
        ddl.subjects().isEmpty()
            ? List.of(new Ddl.Subject(ddl.database(), ddl.table(), ddl.database(), ""))
            : ddl.subjects();
    return subjects.stream()
        .filter(
            subject ->
                eventFilters.stream()
                    .noneMatch(
                        filter ->
                            filter.ignoresDdl(
                                subject.formerDatabase(),
                                subject.formerTable(),
                                ddl.type(),
                                ddl.sql())))
        .toList();
  }

  private boolean admits(String database, String table, String kind) {
    return eventFilters.stream().noneMatch(filter -> filter.ignoresRows(database, table, kind));
  }
}
