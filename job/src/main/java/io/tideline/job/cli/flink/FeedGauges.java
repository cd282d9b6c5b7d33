package io.tideline.job.cli.flink;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.tideline.job.cli.terminal.Waiter;
import io.tideline.source.event.LoadProgress;
import io.tideline.source.event.TableFigures;
import io.tideline.source.lifecycle.Lifecycle;
import io.tideline.tikv.Tso;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What a running feed said of itself at one instant.
 *
 * @param checkpointTs zero if Flink has no metrics of it yet
 * @param problem empty unless it is in warning
 * @param stalls what holds each reader's slowest tables
 * @param tables each reader's with the most lag and the most rows
 */
public record FeedGauges(
    Instant at,
    long checkpointTs,
    boolean warning,
    String problem,
    List<String> stalls,
    LoadProgress load,
    List<TableFigures> tables) {
  /** The job may be of a later release, which says more. */
  private static final ObjectMapper JSON =
      new ObjectMapper().disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);

  private static final Duration ONE_INSTANT = Duration.ofSeconds(1);
  private static final Pattern OF_JOB =
      Pattern.compile(
          ".*(GC_coordinator\\.(checkpointTs|checkpointLagMillis|state|problem|load)|\\.stall|\\.topTables)");
  private static final Pattern OF_SOURCE =
      Pattern.compile(
          "0\\..*\\.(checkpointTs|checkpointLagMillis|standstillMillis)|.*\\.(stall|topTables)");

  /**
   * @param source the vertex that reads the feed, in a job that is not Tideline's own
   */
  static @Nullable FeedGauges read(Rest rest, String job, @Nullable String source, Waiter waiter)
      throws IOException, InterruptedException {
    List<String> endpoints = new ArrayList<>();
    long runsSince = 0;
    for (JsonNode vertex : rest.get(job).path("vertices")) {
      if (!vertex.path("status").asText().matches("RUNNING|FINISHED")) {
        return null;
      }
      if (source == null || vertex.path("id").asText().equals(source)) {
        endpoints.add(job + "/vertices/" + vertex.path("id").asText() + "/metrics");
      }
      runsSince = Math.max(runsSince, vertex.path("start-time").asLong());
    }
    if (endpoints.isEmpty()) {
      return null;
    }
    Pattern wanted = source == null ? OF_JOB : OF_SOURCE;
    long oldest =
        Math.max(runsSince, System.currentTimeMillis() - Metrics.FETCH_INTERVAL.toMillis());
    Map<String, List<String>> values = new HashMap<>();
    waiter
        .atMost(Metrics.FETCH_INTERVAL)
        .until(
            "Flink's metrics",
            () -> {
              // A refresh between two requests would mix an old stall with a new checkpoint.
              long before = fetch(rest, endpoints, wanted, values);
              long after = fetch(rest, endpoints, wanted, values);
              return after >= oldest && after - before <= ONE_INSTANT.toMillis();
            });
    return of(values, source == null ? null : stallLimit(rest, job));
  }

  private static FeedGauges of(Map<String, List<String>> values, @Nullable Duration stallLimit)
      throws IOException {
    long checkpointTs = Metrics.number(values, "checkpointTs");
    if (checkpointTs == 0) {
      return new FeedGauges(
          Instant.now(),
          0,
          true,
          "Flink has no metrics of the job yet.",
          List.of(),
          LoadProgress.NONE,
          List.of());
    }
    Instant at = Instant.ofEpochMilli(sampledAt(values));
    List<String> stalls = values.getOrDefault("stall", List.of());
    List<TableFigures> tables = new ArrayList<>();
    for (String top : values.getOrDefault("topTables", List.of())) {
      tables.addAll(List.of(JSON.readValue(top, TableFigures[].class)));
    }
    long standstill = Metrics.number(values, "standstillMillis");
    if (stallLimit != null && standstill > stallLimit.toMillis()) {
      String problem = "The feed has made no progress since " + at.minusMillis(standstill) + ".";
      return new FeedGauges(at, checkpointTs, true, problem, stalls, LoadProgress.NONE, tables);
    }
    return new FeedGauges(
        at,
        checkpointTs,
        Metrics.number(values, "state") != 0,
        String.join("", values.getOrDefault("problem", List.of())),
        stalls,
        values.containsKey("load")
            ? JSON.readValue(values.get("load").get(0), LoadProgress.class)
            : LoadProgress.NONE,
        tables);
  }

  /**
   * Returns when the values were taken. The readers' vertex comes first, the coordinator's last.
   */
  private static long fetch(
      Rest rest, List<String> endpoints, Pattern wanted, Map<String, List<String>> values)
      throws InterruptedException {
    values.clear();
    for (String endpoint : endpoints) {
      values.putAll(Metrics.read(rest, endpoint, wanted));
    }
    return sampledAt(values);
  }

  private static long sampledAt(Map<String, List<String>> values) {
    return Tso.millis(Metrics.number(values, "checkpointTs"))
        + Metrics.number(values, "checkpointLagMillis");
  }

  /** As the GC coordinator judges it. A source does not know its job's interval. */
  private static Duration stallLimit(Rest rest, String job) throws InterruptedException {
    long interval = rest.get(job + "/checkpoints/config").path("interval").asLong();
    return Lifecycle.stallLimit(Duration.ofMillis(interval));
  }
}
