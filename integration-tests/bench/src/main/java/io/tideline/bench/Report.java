package io.tideline.bench;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.errorprone.annotations.FormatMethod;
import java.util.Locale;
import java.util.Objects;

/** The results as tables, or as JSON. */
final class Report {
  private final StringBuilder text = new StringBuilder();

  private Report() {}

  static String tables(Results results) {
    Report report = new Report();
    report.speeds(results);
    report.tableCosts(results);
    report.lags(results);
    report.slotCosts(results);
    results.restoreSeconds.forEach(
        (tables, seconds) ->
            report.line("Restore of %,d tables: first row %.1f s", tables, seconds));
    results.usedBytes.forEach(
        (rows, bytes) ->
            report.line("Live heap and native memory at %,d rows: %,d MiB", rows, bytes >> 20));
    report.line("");
    results.ratios.forEach(
        (ratio, value) ->
            report.line(
                "%-15s %6.2f  %-8s %s",
                ratio, value, ratio.target(), ratio.holds(value) ? "holds" : "MISSED"));
    return report.text.toString().strip();
  }

  static String json(Results results, Sizes sizes) throws JsonProcessingException {
    ObjectMapper json =
        new ObjectMapper().setPropertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE);
    ObjectNode root = json.createObjectNode();
    ObjectNode ratios = root.putObject("ratios");
    results.ratios.forEach((ratio, value) -> ratios.put(ratio.toString(), value));
    ArrayNode runs = root.putArray("runs");
    results.series.forEach(
        (name, series) -> {
          ObjectNode run = runs.addObject().put("name", name).putPOJO("faults", series.faults);
          run.put("crashes", series.crashes).put("log_bytes_per_row", series.logBytesPerRow);
          if (!series.samples.isEmpty()) {
            run.putPOJO("rows_per_second", series.perSecond())
                .putPOJO("rows_per_cpu_second", series.perCpuSecond())
                .putPOJO("samples", series.samples);
          }
        });
    root.putPOJO("tables", results.tableCosts)
        .putPOJO("lag", results.lags)
        .putPOJO("hot_table", results.slotCosts)
        .putPOJO("restore_seconds", results.restoreSeconds)
        .putPOJO("used_bytes", results.usedBytes)
        .putPOJO("peak_resident_bytes", results.peakResidentBytes)
        .putPOJO("sizes", sizes)
        .put("heap", Contender.HEAP_GIB + "g")
        .put("cores", Runtime.getRuntime().availableProcessors());
    return json.writerWithDefaultPrettyPrinter().writeValueAsString(root);
  }

  private void speeds(Results results) {
    line(
        "%-26s %-20s %-22s %-10s %-10s %s",
        "Thousands of rows", "a second", "a CPU-second", "Compiling", "Log a row", "Output");
    results.series.forEach(
        (name, series) -> {
          if (!series.samples.isEmpty()) {
            line(
                "%-26s %-20s %-22s %-10s %-10s %s",
                name,
                thousands(series.perSecond()),
                thousands(series.perCpuSecond()),
                Math.round(100 * series.total().compilerSeconds() / series.total().cpuSeconds())
                    + "%",
                series.logBytesPerRow == 0 ? "-" : Math.round(series.logBytesPerRow) + " B",
                series.faults.text() + (series.crashes > 0 ? "; crashes: " + series.crashes : ""));
          }
        });
    line("");
  }

  private void tableCosts(Results results) {
    for (Results.TableCost cost : results.tableCosts) {
      line(
          "%,7d tables: first row %.1f s, all subscribed %.1f s, idle %.1f%% of a core, checkpoint %,d KiB in %d ms",
          cost.tables(),
          cost.firstRowSeconds(),
          cost.allSubscribedSeconds(),
          100 * cost.idleCores(),
          cost.checkpointBytes() >> 10,
          cost.checkpointMillis());
    }
  }

  private void slotCosts(Results results) {
    for (Results.SlotCost cost : results.slotCosts) {
      line(
          "One table, %s: CPU a row %.2f us in the busiest slot and %.2f us in all, %,.0f rows a second, output %s",
          cost.name(),
          cost.busiestMicrosPerRow(),
          cost.allMicrosPerRow(),
          cost.rowsPerSecond(),
          Objects.requireNonNull(results.series.get(cost.name())).faults.text());
    }
  }

  private void lags(Results results) {
    for (Results.Lag lag : results.lags) {
      Results.Series series = results.series.get(lag.name());
      line(
          "Lag, %s: median %,d ms, p99 %,d ms, output %s",
          lag.name(),
          lag.medianMillis(),
          lag.p99Millis(),
          series == null ? "unchecked" : series.faults.text());
    }
  }

  private static String thousands(Spread spread) {
    return String.format(
        Locale.ROOT,
        "%.0f (%.0f to %.0f)",
        spread.median() / 1e3,
        spread.min() / 1e3,
        spread.max() / 1e3);
  }

  @FormatMethod
  private void line(String format, Object... values) {
    text.append(String.format(Locale.ROOT, format, values)).append('\n');
  }
}
