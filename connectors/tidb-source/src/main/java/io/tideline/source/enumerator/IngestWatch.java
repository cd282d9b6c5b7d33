package io.tideline.source.enumerator;

import com.google.protobuf.ByteString;
import io.tideline.codec.catalog.ImportJobs;
import io.tideline.codec.catalog.SchemaChange;
import io.tideline.codec.catalog.TableDefinition;
import io.tideline.codec.schema.TableInfo;
import io.tideline.source.split.TableRanges;
import io.tideline.tikv.Threads;
import io.tideline.tikv.cluster.TikvCluster;
import io.tideline.tikv.kv.KeyProbe;
import io.tideline.tikv.kv.SnapshotScanner;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds the physical imports that leave no job to follow: Lightning's, and IMPORT INTO from a
 * SELECT. Both fill an empty table. So it looks at the first key of each captured table or
 * partition in turn, and when one that was empty has a key, asks TiKV how that was written.
 */
final class IngestWatch implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(IngestWatch.class);
  private static final long PERIOD_SECONDS = 2;
  private static final int LOOKS_PER_PERIOD = 20;

  /** The rows under one physical id. */
  private static final class Rows {
    final long physicalId;
    String name = "";

    /** The feed owes what is ingested above this ts. */
    long owedAfter;

    boolean wasEmpty;

    Rows(long physicalId, long owedAfter) {
      this.physicalId = physicalId;
      this.owedAfter = owedAfter;
    }
  }

  private final TikvCluster cluster;
  private final KeyProbe probe;
  private final @Nullable ImportJobs jobs;
  private final Consumer<UnsentImports.Import> found;
  private final ScheduledExecutorService thread = Threads.single("ingest-watch");
  private final Map<String, TableDefinition> tables = new HashMap<>();
  private final Map<Long, Rows> byPhysicalId = new HashMap<>();
  private final Set<Rows> inTurn = new LinkedHashSet<>();
  private long resolvedTs;

  IngestWatch(
      TikvCluster cluster, @Nullable ImportJobs jobs, Consumer<UnsentImports.Import> found) {
    this.cluster = cluster;
    this.jobs = jobs;
    this.found = found;
    probe = new KeyProbe(cluster);
  }

  /** Call once the tables of the start are noted, so that the first looks come at once. */
  @SuppressWarnings("FutureReturnValueIgnored") // A round runs until close, and throws nothing.
  void start() {
    thread.scheduleWithFixedDelay(this::round, 0, PERIOD_SECONDS, TimeUnit.SECONDS);
  }

  void note(SchemaTracker.Update update) {
    thread.execute(
        () -> {
          update.changes().forEach(this::apply);
          resolvedTs = update.resolvedTs();
        });
  }

  @Override
  public void close() {
    Threads.stop(thread);
  }

  private void apply(SchemaChange change) {
    TableDefinition table = change.definition();
    if (table == null) {
      tables.remove(change.name());
      return;
    }
    tables.put(change.name(), table);
    for (long id : table.physicalIds()) {
      Rows rows = byPhysicalId.computeIfAbsent(id, unused -> new Rows(id, change.commitTs()));
      rows.name = change.name();
      rows.owedAfter = change.bringsRows() ? change.commitTs() : rows.owedAfter;
      // A new or truncated table counts as empty even if a snapshot of it is owed: Lightning may
      // have created it from a dump, and fill it only after that snapshot.
      rows.wasEmpty |= change.createsOrTruncates();
      inTurn.add(rows);
    }
  }

  private void round() {
    for (Rows rows : inTurn.stream().limit(LOOKS_PER_PERIOD).toList()) {
      inTurn.remove(rows);
      TableDefinition table = tables.get(rows.name);
      if (table == null || !table.physicalIds().contains(rows.physicalId)) {
        byPhysicalId.remove(rows.physicalId);
        continue;
      }
      inTurn.add(rows);
      try {
        look(rows, table);
      } catch (RuntimeException e) {
        // The readers report an outage of TiKV, and these rows keep their turn in the next cycle.
        LOG.debug("TiKV did not show the first row of {}.", rows.name, e);
        return;
      }
    }
  }

  private void look(Rows rows, TableDefinition table) {
    ByteString first = probe.firstKey(TableRanges.rowsOf(rows.physicalId));
    if (first == null || !rows.wasEmpty) {
      rows.wasEmpty = first == null;
      return;
    }
    long ingestedAt = probe.ingestedAt(first).orElse(0);
    if (ingestedAt > resolvedTs) {
      // The catalog has not been followed that far, and a change up to there may send the table
      // anew. The next look decides.
      return;
    }
    if (ingestedAt > rows.owedAfter && !hasRunningJob(TableInfo.parse(table.json()).id())) {
      found.accept(new UnsentImports.Import(rows.name, ingestedAt));
    }
    rows.wasEmpty = false;
  }

  /** Whether an IMPORT INTO job is filling the table. Its end sends the table anew anyway. */
  private boolean hasRunningJob(long tableId) {
    ImportJobs table = jobs;
    List<ImportJobs.Job> all = new ArrayList<>();
    if (table != null) {
      new SnapshotScanner(cluster, resolvedTs)
          .scan(TableRanges.rowsOf(table.id()), (key, value) -> all.add(table.decode(key, value)));
    }
    return all.contains(new ImportJobs.Job(tableId, false));
  }
}
