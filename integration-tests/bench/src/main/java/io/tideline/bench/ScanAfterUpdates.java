package io.tideline.bench;

import io.tideline.bench.feed.PreparedCluster;
import io.tideline.bench.feed.Workload;
import io.tideline.demo.Screen;
import io.tideline.simulator.SimulatedCluster;
import io.tideline.simulator.tidb.Table;
import io.tideline.simulator.tidb.Transaction;
import io.tideline.simulator.types.Column;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.Snapshot;

/**
 * What many commits of updates cost a reader of an Iceberg table, beside a fresh load of the same
 * rows. The table is scanned as it was after each of the last commits, as its cost rises until
 * compaction comes round, and the slowest of those counts.
 */
record ScanAfterUpdates(Arena arena, Sizes sizes, Results results, Screen progress) {
  private static final int ROWS = 200_000;
  private static final int UPDATES_PER_COMMIT = 200;
  private static final int ROWS_PER_TRANSACTION = 1000;
  private static final int LAST_COMMITS = 12;
  private static final int SCANS = 5;
  private static final Duration LIMIT = Duration.ofMinutes(5);

  private static final Entry UPDATED =
      Entry.of("Iceberg scan, updated", Contender.Kind.TIDELINE_ICEBERG, Workload.SYSBENCH);
  private static final Entry FRESH =
      Entry.of("Iceberg scan, fresh", Contender.Kind.TIDELINE_ICEBERG, Workload.SYSBENCH);

  void run() throws Exception {
    progress.announce("Iceberg scan after %d commits".formatted(sizes.icebergCommits()));
    Contender contender = arena.contender(UPDATED.kind());
    Random random = new Random(1);
    try (SimulatedCluster cluster =
        SimulatedCluster.builder().resolvedTsInterval(Duration.ofMillis(50)).start()) {
      Table table =
          cluster.createTable(
              PreparedCluster.DATABASE,
              PreparedCluster.BUSY_TABLE,
              Workload.SYSBENCH.columns().toArray(Column[]::new));
      for (int from = 0; from < ROWS; from += ROWS_PER_TRANSACTION) {
        Transaction transaction = cluster.begin();
        for (long id = from; id < from + ROWS_PER_TRANSACTION; id++) {
          transaction.insert(table, Workload.SYSBENCH.row(id, random));
        }
        transaction.commit();
      }
      IcebergOutput updated = load(contender, cluster);
      for (int commit = 0; commit < sizes.icebergCommits(); commit++) {
        Transaction transaction = cluster.begin();
        random
            .longs(0, ROWS)
            .distinct()
            .limit(UPDATES_PER_COMMIT)
            .forEach(id -> transaction.update(table, id, "k", random.nextInt()));
        awaitCommit(contender, updated, transaction.commit());
      }
      contender.stopFeed();
      IcebergOutput fresh = load(contender, cluster);
      contender.stopFeed();
      compare(updated, fresh, table);
    }
  }

  private IcebergOutput load(Contender contender, SimulatedCluster cluster) throws IOException {
    Path dir = Files.createTempDirectory(arena.workspace.dir(), "scan");
    Path warehouse = dir.resolve("warehouse");
    long before = cluster.now();
    List<String> words =
        new ArrayList<>(
            LakeRace.feedWords(cluster.pdAddresses(), IcebergOutput.sinkUri(warehouse), dir));
    words.add("-Dexecution.checkpointing.interval=200ms");
    contender.startFeed(words);
    IcebergOutput output = new IcebergOutput(warehouse);
    awaitCommit(contender, output, before);
    return output;
  }

  private static void awaitCommit(Contender contender, IcebergOutput output, long ts) {
    LakeRun.await(
        contender,
        "a snapshot at " + ts,
        LIMIT,
        () ->
            output.commits().stream()
                .anyMatch(
                    snapshot ->
                        Long.parseLong(snapshot.summary().getOrDefault("tideline.tidb-ts", "0"))
                            >= ts));
  }

  private void compare(IcebergOutput updated, IcebergOutput fresh, Table source)
      throws IOException {
    List<Snapshot> last = last(updated, LAST_COMMITS);
    Snapshot loaded = last(fresh, 1).get(0);
    results.add(UPDATED, List.of(), faults(updated, last.get(last.size() - 1), source));
    results.add(FRESH, List.of(), faults(fresh, loaded, source));
    List<List<Sample>> samples =
        Stream.<List<Sample>>generate(ArrayList::new).limit(last.size()).toList();
    // The first round warms the reader up.
    for (int round = 0; round <= SCANS; round++) {
      for (int i = 0; i < last.size(); i++) {
        Sample sample = scan(updated, last.get(i));
        if (round > 0) {
          samples.get(i).add(sample);
        }
      }
      results.add(
          FRESH, round > 0 ? List.of(scan(fresh, loaded)) : List.of(), OutputCheck.Faults.NONE);
    }
    results.add(
        UPDATED,
        Collections.min(
            samples,
            Comparator.comparingDouble(
                scans -> Spread.of(scans.stream().mapToDouble(Sample::perCpuSecond)).median())),
        OutputCheck.Faults.NONE);
    results.ratios.put(
        Ratio.ICEBERG_SCAN,
        results.of(FRESH).perCpuSecond().median() / results.of(UPDATED).perCpuSecond().median());
  }

  private static List<Snapshot> last(IcebergOutput output, int count) {
    List<Snapshot> all =
        output.commits().stream()
            .sorted(Comparator.comparingLong(Snapshot::sequenceNumber))
            .toList();
    return all.subList(all.size() - count, all.size());
  }

  private static OutputCheck.Faults faults(IcebergOutput output, Snapshot snapshot, Table source)
      throws IOException {
    Set<List<String>> owed =
        source.rows().stream()
            .map(
                row ->
                    Workload.SYSBENCH.columns().stream()
                        .map(column -> String.valueOf(row.get(column.name())))
                        .toList())
            .collect(Collectors.toCollection(HashSet::new));
    AtomicLong wrong = new AtomicLong();
    output.scan(
        snapshot.snapshotId(),
        row -> wrong.addAndGet(owed.remove(IcebergOutput.texts(row)) ? 0 : 1));
    return new OutputCheck.Faults(owed.size(), 0, wrong.get(), 0, 0);
  }

  private static Sample scan(IcebergOutput output, Snapshot snapshot) throws IOException {
    AtomicLong rows = new AtomicLong();
    Sample before = meters(0);
    output.scan(snapshot.snapshotId(), row -> rows.incrementAndGet());
    return meters(rows.get()).minus(before);
  }

  /** Of the threads that scan: this one, and those that Iceberg plans and loads deletes on. */
  private static Sample meters(long rows) {
    ThreadMXBean threads = ManagementFactory.getThreadMXBean();
    long nanos =
        Thread.getAllStackTraces().keySet().stream()
            .filter(
                thread ->
                    thread.equals(Thread.currentThread())
                        || thread.getName().startsWith("iceberg-"))
            .mapToLong(thread -> threads.getThreadCpuTime(thread.getId()))
            .sum();
    return new Sample(rows, System.nanoTime() / 1e9, nanos / 1e9, 0);
  }
}
