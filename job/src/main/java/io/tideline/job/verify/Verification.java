package io.tideline.job.verify;

import com.google.common.base.Throwables;
import io.tideline.codec.catalog.Catalog;
import io.tideline.codec.catalog.TableDefinition;
import io.tideline.codec.schema.TableInfo;
import io.tideline.core.destination.Copy;
import io.tideline.core.destination.DestinationException;
import io.tideline.core.rules.RowEvents;
import io.tideline.core.rules.TableRules;
import io.tideline.job.config.FeedOutput;
import io.tideline.job.config.FlagRemedies;
import io.tideline.source.enumerator.CatalogScan;
import io.tideline.source.gc.SafePointLease;
import io.tideline.tikv.Threads;
import io.tideline.tikv.TikvException;
import io.tideline.tikv.Tso;
import io.tideline.tikv.cluster.TikvCluster;
import java.time.Duration;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/**
 * Compares a feed's tables with its destination's copy at one timestamp, and holds GC back
 * meanwhile. A DDL can show through the copy's snapshot, so a table that differs and has been
 * altered since is compared again at a later one.
 */
public final class Verification {
  private static final int ROUNDS = 5;
  private static final Duration LEASE = Duration.ofMinutes(10);
  private static final long REPORT_SECONDS = 5;

  /**
   * @param ts of the first comparison
   */
  public record Result(long ts, List<TableResult> tables) {
    public boolean isEqual() {
      return tables.stream()
          .allMatch(
              table ->
                  table.verdict() == TableResult.Verdict.EQUAL
                      || table.verdict() == TableResult.Verdict.SKIPPED);
    }
  }

  /** What the comparisons of one round share. */
  record Sides(TikvCluster cluster, Copy copy, ExecutorService scanners, LongAdder rowsRead) {}

  private final TikvCluster cluster;
  private final FeedOutput output;
  private final Copy.Request request;
  private final SafePointLease lease;
  private final Map<String, TableResult> results = new ConcurrentSkipListMap<>();
  private final LongAdder rowsRead = new LongAdder();

  public Verification(TikvCluster cluster, FeedOutput output, Copy.Request request) {
    this.cluster = cluster;
    this.output = output;
    this.request = request;
    lease =
        new SafePointLease(
            cluster.pd(), request.feedId(), cluster.pd().timestamp(), FlagRemedies.INSTANCE);
  }

  public Result run() throws DestinationException, InterruptedException, TimeoutException {
    output.config().rules().masks().requireSecrets();
    long first = 0;
    Set<String> again = null;
    try {
      for (int round = 0; round < ROUNDS && (again == null || !again.isEmpty()); round++) {
        // The feed's own safe point moves on once the copy is open, so this one comes first.
        lease.keep(0, cluster.pd().timestamp(), LEASE.plus(request.patience()));
        try (Copy copy = output.destination().openCopy(request)) {
          first = first == 0 ? copy.ts() : first;
          again = compare(copy, again);
        }
      }
    } finally {
      lease.releaseKept();
    }
    return new Result(first, List.copyOf(results.values()));
  }

  /**
   * Returns the names to compare again.
   *
   * @param only null for all. Names that are new since the last round are compared too
   */
  private Set<String> compare(Copy copy, @Nullable Set<String> only)
      throws DestinationException, InterruptedException {
    hold(copy.ts());
    Catalog catalog = CatalogScan.at(copy.ts(), cluster, output.config().tables());
    Map<String, TableDefinition> tables = new TreeMap<>(catalog.tables());
    if (only == null) {
      catalog
          .skippedTables()
          .forEach(
              name ->
                  results.put(
                      name,
                      TableResult.without(
                          name,
                          TableResult.Verdict.SKIPPED,
                          "It has no usable key, and force-replicate is not set.")));
    } else {

      only.forEach(results::remove);
      tables.entrySet().removeIf(table -> results.containsKey(table.getKey()));
    }
    request
        .progress()
        .accept("Comparing %d table(s) at %s".formatted(tables.size(), Tso.describe(copy.ts())));
    compareAll(copy, tables);
    Set<String> altered = new TreeSet<>(tables.keySet());
    altered.removeIf(
        name ->
            Objects.requireNonNull(results.get(name)).verdict() != TableResult.Verdict.DIFFERENT);
    if (!altered.isEmpty()) {
      Map<String, TableDefinition> now =
          CatalogScan.at(cluster.pd().timestamp(), cluster, output.config().tables()).tables();
      altered.removeIf(
          name ->
              // DDL that was undone again leaves no trace in the catalog, so an unreadable table
              // gets a second try.
              (only != null || Objects.requireNonNull(results.get(name)).problem() == null)
                  && now.containsKey(name)
                  && Arrays.equals(
                      Objects.requireNonNull(now.get(name)).json(),
                      Objects.requireNonNull(tables.get(name)).json()));
    }
    altered.forEach(
        name ->
            results.put(
                name,
                TableResult.without(
                    name,
                    TableResult.Verdict.UNSETTLED,
                    "DDL has changed it during each comparison. Try again when it is quiet.")));
    return altered;
  }

  private void compareAll(Copy copy, Map<String, TableDefinition> tables)
      throws DestinationException, InterruptedException {
    ExecutorService readers =
        Executors.newFixedThreadPool(request.readers(), Threads.named("verify"));
    Sides sides =
        new Sides(
            cluster,
            copy,
            Executors.newFixedThreadPool(request.readers(), Threads.named("verify-scan")),
            rowsRead);
    try {
      Map<String, Future<TableResult>> running = new LinkedHashMap<>();
      tables.forEach(
          (name, table) -> running.put(name, readers.submit(() -> compare(sides, name, table))));
      long reportAt = System.nanoTime() + TimeUnit.SECONDS.toNanos(REPORT_SECONDS);
      for (Map.Entry<String, Future<TableResult>> table : running.entrySet()) {
        while (!results.containsKey(table.getKey())) {
          try {
            results.put(
                table.getKey(),
                table.getValue().get(reportAt - System.nanoTime(), TimeUnit.NANOSECONDS));
          } catch (TimeoutException e) {
            reportAt = System.nanoTime() + TimeUnit.SECONDS.toNanos(REPORT_SECONDS);
            hold(copy.ts());
            request
                .progress()
                .accept(
                    "Compared %d of %d table(s); %d rows read from TiKV"
                        .formatted(
                            running.values().stream().filter(Future::isDone).count(),
                            running.size(),
                            rowsRead.sum()));
          }
        }
      }
      // Rows that GC had collected meanwhile would have been read as missing.
      hold(copy.ts());
    } catch (ExecutionException e) {
      Throwable cause =
          e.getCause() instanceof ExecutionException inner ? inner.getCause() : e.getCause();
      Throwables.throwIfInstanceOf(Objects.requireNonNull(cause), DestinationException.class);
      Throwables.throwIfUnchecked(cause);
      throw new IllegalStateException(cause);
    } finally {
      readers.shutdownNow();
      sides.scanners.shutdownNow();
    }
  }

  private TableResult compare(Sides sides, String name, TableDefinition definition)
      throws DestinationException, InterruptedException, ExecutionException {
    TableRules rules = output.config().rules();
    TableInfo table = TableInfo.parse(definition.json());
    if (!rules.eventsOf(table.sourceName(definition.database())).equals(RowEvents.ALL)) {
      return TableResult.without(
          name,
          TableResult.Verdict.SKIPPED,
          "An event filter keeps some of its changes from the target.");
    }
    return new TableComparison(sides, definition, rules.viewOf(definition.database(), table)).run();
  }

  private void hold(long ts) throws DestinationException {
    try {
      lease.keep(ts - 1, ts, LEASE);
    } catch (TikvException.Permanent e) {
      throw new DestinationException(
          "The copy stands at %s, which TiDB's GC has passed. Resume the feed, and verify while it runs."
              .formatted(Tso.describe(ts)),
          true);
    }
  }
}
