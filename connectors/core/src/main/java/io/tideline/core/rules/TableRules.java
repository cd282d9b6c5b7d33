package io.tideline.core.rules;

import io.tideline.codec.catalog.Ddl;
import io.tideline.codec.catalog.DdlType;
import io.tideline.codec.filter.ColumnFilter;
import io.tideline.codec.filter.TableFilter;
import io.tideline.codec.schema.ColumnInfo;
import io.tideline.codec.schema.Names;
import io.tideline.codec.schema.TableInfo;
import io.tideline.codec.schema.TableName;
import java.io.Serializable;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The config file's lists of rules, each for the tables whose names in TiDB its matcher names.
 *
 * @param skippedTxns the start ts of each transaction whose rows are dropped undecoded
 */
public record TableRules(
    List<Dispatcher> dispatchers,
    List<Selector> selectors,
    List<EventFilter> eventFilters,
    Masks masks,
    Set<Long> skippedTxns)
    implements Serializable {
  public static final TableRules NONE = new TableRules(List.of(), List.of(), List.of());

  public record Selector(TableFilter matcher, ColumnFilter columns) implements Serializable {}

  public TableRules(
      List<Dispatcher> dispatchers, List<Selector> selectors, List<EventFilter> eventFilters) {
    this(dispatchers, selectors, eventFilters, Masks.NONE, Set.of());
  }

  public TableRules skipping(Collection<Long> startTimestamps) {
    Set<Long> all = new HashSet<>(skippedTxns);
    all.addAll(startTimestamps);
    return new TableRules(dispatchers, selectors, eventFilters, masks, Set.copyOf(all));
  }

  /** The first that matches decides. */
  public @Nullable Dispatcher dispatcherOf(TableName source) {
    return dispatchers.stream()
        .filter(rule -> rule.matcher().matches(source.database(), source.table()))
        .findFirst()
        .orElse(null);
  }

  /**
   * The table with the columns that its selector keeps, and their masks.
   *
   * @throws UnfitTableException if those could not tell rows apart, or a mask does not fit
   */
  public TableView viewOf(String database, TableInfo table) {
    return viewOf(database, table, table.sourceName(database));
  }

  /** The same under the rules for another name, such as a renamed table's former one. */
  public TableView viewOf(String database, TableInfo table, TableName source) {
    TableView view = TableView.of(database, table, selectorOf(source));
    masks.check(view, source);
    return view.with(masks.of(view, source));
  }

  boolean selects(TableName source, ColumnInfo column) {
    ColumnFilter selector = selectorOf(source);
    return selector == null || selector.matches(column.name());
  }

  private @Nullable ColumnFilter selectorOf(TableName source) {
    return selectors.stream()
        .filter(rule -> rule.matcher().matches(source.database(), source.table()))
        .findFirst()
        .map(Selector::columns)
        .orElse(null);
  }

  public RowEvents eventsOf(TableName source) {
    String database = source.database();
    String table = source.table();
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
    return subjects.stream().filter(subject -> admits(ddl, subject)).toList();
  }

  private boolean admits(Ddl ddl, Ddl.Subject subject) {
    if (eventFilters.isEmpty()) {
      return true;
    }
    TableName source = subject.formerSource();
    String database = source.database();
    boolean withDatabase = subject.goesWithDatabase();
    return eventFilters.stream()
        .noneMatch(
            filter ->
                filter.ignoresDdl(database, source.table(), ddl.type(), ddl.sql())
                    || (withDatabase
                        && filter.ignoresDdl(
                            database,
                            "",
                            DdlType.DROP_DATABASE,
                            "DROP DATABASE " + Names.quoted(database))));
  }

  private boolean admits(String database, String table, String kind) {
    return eventFilters.stream().noneMatch(filter -> filter.ignoresRows(database, table, kind));
  }
}
