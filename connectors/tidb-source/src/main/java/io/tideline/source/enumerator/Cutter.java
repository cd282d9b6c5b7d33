package io.tideline.source.enumerator;

import io.tideline.codec.catalog.SchemaChange;
import io.tideline.codec.catalog.TableDefinition;
import io.tideline.source.request.Request;
import io.tideline.source.split.KeySpans;
import io.tideline.source.split.TableRange;
import io.tideline.source.split.TableRanges;
import io.tideline.tikv.KeyRange;
import io.tideline.tikv.pd.PdClient;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Looks at each table's regions now and then, and asks the feed to cut or merge it. Each start of
 * the readers gets a new instance. Runs on Flink's coordinator thread.
 */
final class Cutter {
  private static final Duration PERIOD = Duration.ofMinutes(1);
  private static final int LOOKS_AT_ONCE = 256;

  /**
   * @param changeTs of the table's last change then. A later one makes the next look due
   */
  private record Look(long changeTs, Instant at) {}

  private final CutPlan plan;
  private final SchemaLog schemas;
  private final RequestDesk desk;
  private final Map<String, Look> looks = new HashMap<>();
  private CompletableFuture<?> looking = CompletableFuture.completedFuture(null);

  Cutter(CutPlan plan, SchemaLog schemas, RequestDesk desk) {
    this.plan = plan;
    this.schemas = schemas;
    this.desk = desk;
  }

  /**
   * @param isLoading a table that is cut must first read all the rows that it owes, in one slice
   */
  void onProgress(Predicate<String> isLoading) {
    if (!looking.isDone() || (!plan.cutting().isOn() && schemas.ranges().isEmpty())) {
      return;
    }
    Instant now = Instant.now();
    looks.values().removeIf(look -> look.at.plus(PERIOD).isBefore(now));
    schemas
        .settled()
        .filter(table -> isDue(table) && !isLoading.test(table.name()))
        .limit(LOOKS_AT_ONCE)
        .forEach(
            table -> {
              looks.put(table.name(), new Look(table.commitTs(), now));
              List<KeySpans> current = List.copyOf(schemas.cuts.rangesOf(table.name()));
              looking = desk.ask(pd -> look(table, current, pd));
            });
  }

  private boolean isDue(SchemaChange table) {
    Look last = looks.get(table.name());
    return (last == null || last.changeTs != table.commitTs())
        && (plan.cutting().isOn() || !schemas.cuts.rangesOf(table.name()).isEmpty());
  }

  /** Blocks. */
  private Request.@Nullable Ask look(SchemaChange change, List<KeySpans> current, PdClient pd) {
    TableDefinition table = Objects.requireNonNull(change.definition());
    if (!Cuts.fits(change.name(), table)) {
      return null;
    }
    List<KeyRange> regions = new ArrayList<>(TableRanges.byRegion(table, pd));
    regions.sort(Comparator.comparing(KeyRange::start, KeyRange.ORDER));
    List<TableRange> ranges = plan.of(change.name(), regions, current, pd.timestamp());
    return ranges == null ? null : new Request.Cut(change.name(), ranges);
  }
}
