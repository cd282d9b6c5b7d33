package io.tideline.job.cli;

import io.tideline.job.cli.terminal.Times;
import io.tideline.source.event.LoadProgress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The progress of existing rows, for people and for scripts. */
record ShownLoad(LoadProgress load) {
  private static final int BAR_WIDTH = 20;

  /** Rows of two cells; none unless a table is loading. */
  List<List<String>> lines() {
    List<List<String>> lines = new ArrayList<>();
    if (load.tables() > 0) {
      lines.add(List.of("Load", summary()));
    }
    load.largest().forEach(table -> lines.add(List.of("", line(table, table.name()))));
    return lines;
  }

  String summary() {
    return line(load.whole(), load.tables() + (load.tables() == 1 ? " table" : " tables"));
  }

  @Nullable Map<String, @Nullable Object> facts() {
    if (load.tables() == 0) {
      return null;
    }
    Map<String, @Nullable Object> facts = facts("tables", load.tables(), load.whole());
    facts.put(
        "largest", load.largest().stream().map(one -> facts("table", one.name(), one)).toList());
    return facts;
  }

  private static Map<String, @Nullable Object> facts(
      String key, Object subject, LoadProgress.Part part) {
    Map<String, @Nullable Object> facts = new LinkedHashMap<>();
    facts.put(key, subject);
    facts.put("regions", part.regions() == 0 ? null : part.regions());
    facts.put("regions_done", part.regionsDone());
    facts.put("rows_per_second", part.rowsPerSecond());
    facts.put(
        "seconds_left", part.secondsLeft() == LoadProgress.UNKNOWN ? null : part.secondsLeft());
    return facts;
  }

  private static String line(LoadProgress.Part part, String subject) {
    int filled = part.percent() * BAR_WIDTH / 100;
    String bar = "#".repeat(filled) + "-".repeat(BAR_WIDTH - filled);
    return String.format(
        Locale.ROOT, "[%s] %3d%% %s: %s", bar, part.percent(), subject, pace(part));
  }

  private static String pace(LoadProgress.Part part) {
    if (part.regions() == 0) {
      return "waiting";
    }
    return String.format(
        Locale.ROOT,
        "%,d of %,d regions, %,d rows/s%s",
        part.regionsDone(),
        part.regions(),
        part.rowsPerSecond(),
        part.secondsLeft() == LoadProgress.UNKNOWN
            ? ""
            : ", " + Times.brief(Duration.ofSeconds(part.secondsLeft())) + " left");
  }
}
