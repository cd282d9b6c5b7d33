package io.tideline.job.cli;

import io.tideline.job.cli.terminal.Times;
import io.tideline.source.event.TableFigures;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The tables with the most lag and with the most rows, for people and for scripts. */
record ShownTables(List<TableFigures> tables) {
  /** Rows of two cells. */
  List<List<String>> lines() {
    List<List<String>> lines = new ArrayList<>();
    add(
        "Most lag",
        TableFigures.slowest(tables),
        table -> Times.brief(Duration.ofMillis(table.lagMillis())),
        lines);
    add(
        "Most rows",
        TableFigures.busiest(tables),
        table -> String.format(Locale.ROOT, "%,d", table.rows()),
        lines);
    return lines;
  }

  void addFacts(Map<String, @Nullable Object> facts) {
    facts.put("most_lag", TableFigures.slowest(tables).stream().map(ShownTables::facts).toList());
    facts.put("most_rows", TableFigures.busiest(tables).stream().map(ShownTables::facts).toList());
  }

  private static Map<String, Object> facts(TableFigures table) {
    return new TreeMap<>(
        Map.of("table", table.name(), "lag_ms", table.lagMillis(), "rows", table.rows()));
  }

  private static void add(
      String label,
      List<TableFigures> shown,
      Function<TableFigures, String> figure,
      List<List<String>> lines) {
    if (!shown.isEmpty()) {
      lines.add(
          List.of(
              label,
              shown.stream()
                  .map(table -> table.name() + " " + figure.apply(table))
                  .collect(Collectors.joining(", "))));
    }
  }
}
