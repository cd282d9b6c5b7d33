package io.tideline.job.config;

import io.tideline.codec.catalog.TableDefinition;
import io.tideline.codec.filter.ColumnFilter;
import io.tideline.codec.filter.TableFilter;
import io.tideline.codec.filter.TableSelection;
import io.tideline.codec.schema.ColumnInfo;
import io.tideline.codec.schema.TableInfo;
import io.tideline.core.settings.Spelling;
import io.tideline.job.config.NamePatterns.Written;
import io.tideline.source.enumerator.CatalogScan;
import io.tideline.tikv.cluster.TikvCluster;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Finds the patterns of a config file that match nothing, as a mistyped name does.
 *
 * @param unmatched rules, matchers and wanted columns
 * @param leaks exclusions and masks that hide no column
 */
public record RuleReview(List<String> unmatched, List<String> leaks) {
  public static final String MAY_LEAK =
      "A column that was meant to be left out or masked may be sent.";

  private static final int MOST_NAMED = 20;

  /** A table of the cluster, captured or not. */
  record Table(String database, String name, List<String> columns) {
    static Table of(TableDefinition definition) {
      TableInfo info = TableInfo.parse(definition.json());
      return new Table(
          definition.database(),
          info.name(),
          info.allColumns().stream().map(ColumnInfo::name).toList());
    }

    boolean isIn(TableFilter filter) {
      return filter.matches(database, name);
    }
  }

  /** Reads the whole catalog as of {@code ts}, unless the file has no patterns. */
  public static RuleReview of(FeedConfig config, TikvCluster cluster, long ts) {
    if (config.patterns().tables().stream().allMatch(list -> list.patterns().isEmpty())) {
      return new RuleReview(List.of(), List.of());
    }
    TableSelection everything = new TableSelection(TableFilter.parse(List.of(), false), true);
    return of(
        config,
        CatalogScan.at(ts, cluster, everything).tables().values().stream().map(Table::of).toList());
  }

  static RuleReview of(FeedConfig config, List<Table> tables) {
    NamePatterns patterns = config.patterns();
    List<Supplier<String>> unmatched = new ArrayList<>();
    List<Supplier<String>> leaks = new ArrayList<>();
    List<String> names = tables.stream().map(table -> table.database + "." + table.name).toList();
    for (Written list : patterns.tables()) {
      for (String rule : list.patterns()) {
        TableFilter alone = TableFilter.parse(List.of(positive(rule)), patterns.caseSensitive());
        if (tables.stream().noneMatch(table -> table.isIn(alone))) {
          unmatched.add(() -> sentence(list, rule, "matches no table", names));
        }
      }
    }
    // The first selector that matches a table decides.
    List<Table> left = new ArrayList<>(tables);
    left.removeIf(table -> !table.isIn(config.tables().filter()));
    for (NamePatterns.Selector selector : patterns.selectors()) {
      TableFilter matcher =
          TableFilter.parse(selector.matcher().patterns(), patterns.caseSensitive());
      List<Table> decided = left.stream().filter(table -> table.isIn(matcher)).toList();
      left.removeIf(table -> table.isIn(matcher));
      List<Table> matched = tables.stream().filter(table -> table.isIn(matcher)).toList();
      if (matched.isEmpty()
          || matched.stream().anyMatch(table -> table.isIn(config.tables().filter()))) {
        reviewColumns(selector.columns(), decided, unmatched, leaks);
      }
    }
    patterns.masks().forEach(mask -> reviewMask(mask, patterns, tables, leaks));
    return new RuleReview(firstOf(unmatched), firstOf(leaks));
  }

  public List<String> warnings() {
    return Stream.concat(unmatched.stream(), leaks.stream()).toList();
  }

  private static void reviewColumns(
      Written list,
      List<Table> tables,
      List<Supplier<String>> unmatched,
      List<Supplier<String>> leaks) {
    List<String> columns =
        tables.stream().flatMap(table -> table.columns.stream()).distinct().toList();
    ColumnFilter sent = new ColumnFilter(list.patterns());
    for (String pattern : list.patterns()) {
      ColumnFilter alone = new ColumnFilter(List.of(positive(pattern)));
      List<String> matched = columns.stream().filter(alone::matches).toList();
      if (!pattern.startsWith("!")) {
        if (matched.isEmpty() && !tables.isEmpty()) {
          unmatched.add(() -> sentence(list, pattern, "matches no column", columns));
        }
      } else if (matched.stream().allMatch(sent::matches)) {
        String why =
            tables.isEmpty()
                ? "its matcher finds no table, or none that an earlier selector leaves"
                : matched.isEmpty()
                    ? "it matches no column"
                    : "a later pattern takes its columns back in";
        List<String> meant = matched.isEmpty() ? columns : List.of();
        leaks.add(() -> sentence(list, pattern, "keeps nothing out: " + why, meant));
      }
    }
  }

  /** Each table pattern counts alone, since a mistyped one leaves its table in the clear. */
  private static void reviewMask(
      NamePatterns.Selector mask,
      NamePatterns patterns,
      List<Table> tables,
      List<Supplier<String>> leaks) {
    Set<String> columns = new TreeSet<>();
    for (String rule : mask.matcher().patterns()) {
      TableFilter alone = TableFilter.parse(List.of(rule), patterns.caseSensitive());
      List<Table> matched = tables.stream().filter(table -> table.isIn(alone)).toList();
      matched.forEach(table -> columns.addAll(table.columns));
      if (matched.isEmpty() && !rule.startsWith("!")) {
        leaks.add(() -> sentence(mask.matcher(), rule, "masks nothing", List.of()));
      }
    }
    for (String pattern : mask.columns().patterns()) {
      if (!columns.isEmpty()
          && !pattern.startsWith("!")
          && columns.stream().noneMatch(new ColumnFilter(List.of(pattern))::matches)) {
        leaks.add(
            () ->
                sentence(
                    mask.columns(),
                    pattern,
                    "masks nothing: it matches no column",
                    List.copyOf(columns)));
      }
    }
  }

  private static String positive(String pattern) {
    return pattern.startsWith("!") ? pattern.substring(1) : pattern;
  }

  private static String sentence(Written list, String pattern, String problem, List<String> names) {
    return "%s has '%s', which %s.%s"
        .formatted(
            list.place(),
            pattern,
            problem,
            names.isEmpty()
                ? ""
                : " The nearest is " + Spelling.nearest(positive(pattern), names) + ".");
  }

  /** Finding the nearest name is slow, so only those that are shown get one. */
  private static List<String> firstOf(List<Supplier<String>> all) {
    Stream<String> rest =
        all.size() > MOST_NAMED
            ? Stream.of("The same goes for %d more pattern(s).".formatted(all.size() - MOST_NAMED))
            : Stream.of();
    return Stream.concat(all.stream().limit(MOST_NAMED).map(Supplier::get), rest).toList();
  }
}
