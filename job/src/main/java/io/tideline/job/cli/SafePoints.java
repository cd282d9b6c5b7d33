package io.tideline.job.cli;

import io.tideline.job.cli.terminal.Times;
import io.tideline.job.config.Flag;
import io.tideline.source.gc.FeedEntry;
import io.tideline.tikv.pd.ServiceEntry;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** {@code safepoints}. */
final class SafePoints {
  private static final String TIDB = "gc_worker";

  private SafePoints() {}

  static void run(Invocation invocation) throws InterruptedException {
    if (invocation.given.has(Flag.SERVE)) {
      SafePointExporter.serve(invocation);
      return;
    }
    List<ServiceEntry> entries =
        new ArrayList<>(invocation.cluster(invocation.given).pd().serviceEntries());
    entries.sort(Comparator.comparingLong(ServiceEntry::safePoint));
    long wanted =
        entries.stream()
            .filter(entry -> entry.serviceId().equals(TIDB))
            .mapToLong(ServiceEntry::safePoint)
            .findAny()
            .orElse(0);
    if (invocation.given.has(Flag.JSON)) {
      invocation.terminal.json(entries.stream().map(entry -> facts(entry, wanted)).toList());
      return;
    }
    List<List<String>> rows = new ArrayList<>();
    rows.add(List.of("SERVICE", "HOLDER", "KEEPS HISTORY SINCE", "UNTIL", "DELAYS GC"));
    for (ServiceEntry entry : entries) {
      rows.add(
          List.of(
              entry.serviceId(),
              holder(entry),
              entry.safePoint() == 0
                  ? "the beginning"
                  : Times.withDistance(Times.of(entry.safePoint())),
              entry.expiresAt().equals(Instant.MAX)
                  ? "for ever"
                  : Times.withDistance(entry.expiresAt()),
              entry.safePoint() < wanted ? "yes" : "no"));
    }
    invocation.terminal.table(rows);
  }

  private static Map<String, @Nullable Object> facts(ServiceEntry entry, long wanted) {
    Map<String, @Nullable Object> facts = new LinkedHashMap<>();
    facts.put("service_id", entry.serviceId());
    facts.put("holder", holder(entry));
    facts.put("safe_point_tso", entry.safePoint());
    facts.put("safe_point_time", Times.of(entry.safePoint()).toString());
    facts.put(
        "expires_at", entry.expiresAt().equals(Instant.MAX) ? null : entry.expiresAt().toString());
    facts.put("delays_gc", entry.safePoint() < wanted);
    return facts;
  }

  private static String holder(ServiceEntry entry) {
    String id = entry.serviceId();
    return FeedEntry.of(entry)
        .map(
            ours ->
                switch (ours.kind()) {
                  case POSITION -> "feed " + ours.feedId();
                  case START -> "a start of feed " + ours.feedId();
                  case KEPT -> "a savepoint of feed " + ours.feedId();
                })
        .orElse(
            id.equals(TIDB)
                ? "TiDB's own GC"
                : id.startsWith("ticdc") ? "TiCDC" : "another service");
  }
}
