package io.tideline.bench;

import io.tideline.bench.feed.Rows;
import io.tideline.demo.Screen;
import io.tideline.harness.flink.FlinkRest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** What more tables and a longer backlog cost. */
record Growth(Arena arena, Sizes sizes, Results results, Screen progress) {
  /** A checkpoint interval, so that every window has the same work in it. */
  private static final Duration IDLE_WINDOW = Duration.ofSeconds(5);

  void tables() throws Exception {
    List<Entry> entries =
        Stream.concat(Stream.of(Entry.FEW_TABLES), sizes.tables().stream())
            .map(count -> Entry.tideline("sysbench, " + count + " tables").withTables(count))
            .toList();
    Entry few = entries.get(0);
    Entry most = entries.get(entries.size() - 1);
    for (Entry entry : entries) {
      measure(entry, /* withCosts= */ true);
    }
    for (int pass = 1; pass < sizes.passes(); pass++) {
      measure(few, /* withCosts= */ false);
      measure(most, /* withCosts= */ false);
    }
    results.ratios.put(Ratio.MANY_TABLES, speed(most) / speed(few));
  }

  /** The smaller comes last, so that any warming counts against the ratio. */
  void restore() throws Exception {
    int most = sizes.tables().get(sizes.tables().size() - 1);
    double large = restoreSeconds(most);
    results.ratios.put(Ratio.RESTORE_10X, large / 10 / restoreSeconds(most / 10));
  }

  /** Comes first, while no other run has raised the native memory of the JVM. */
  void backlog() throws Exception {
    Entry small = Entry.tideline("sysbench, 1x backlog");
    Entry large = Entry.tideline("sysbench, 10x backlog");
    progress.announce(large.name());
    try (Run run = new Run(arena, small, 0)) {
      run.backlogs(0, sizes.rows(), sizes.mostWarmUps());
      long before = run.usedBytesUnder(sizes.rows());
      results.peakResidentBytes.put(sizes.rows(), run.contender.peakResidentBytes());
      // It also takes paths that the compiler has not seen yet.
      long after = run.usedBytesUnder(10 * sizes.rows());
      List<Sample> larges = new ArrayList<>();
      List<Sample> smalls = new ArrayList<>();
      for (int pass = 0; pass < sizes.passes(); pass++) {
        larges.add(run.backlog(10 * sizes.rows()));
        // Afterwards, so that any warming that is left counts against the ratio.
        smalls.addAll(run.backlogs(sizes.backlogs(), sizes.rows(), 0));
      }

      OutputCheck.Faults faults = run.judge(ts -> {});
      results.add(small, smalls, faults);
      results.add(large, larges, faults);
      results.peakResidentBytes.put(10 * sizes.rows(), run.contender.peakResidentBytes());
      results.usedBytes.put(sizes.rows(), before);
      results.usedBytes.put(10 * sizes.rows(), after);
      results.ratios.put(Ratio.BACKLOG_10X, speed(small) / speed(large));
      results.ratios.put(Ratio.MEMORY_10X, (double) after / before);
    }
  }

  private double restoreSeconds(int tables) throws Exception {
    Entry entry = Entry.tideline("restore, " + tables + " tables").withTables(tables);
    progress.announce(entry.name());
    try (Run run = new Run(arena, entry, 0)) {
      run.backlog(Rows.REGIONS);
      double seconds = run.restoreSeconds();
      results.add(entry, List.of(), run.judge(ts -> {}));
      results.restoreSeconds.put(tables, seconds);
      return seconds;
    }
  }

  /** A median could leave out the backlogs that meet a checkpoint. */
  private double speed(Entry entry) {
    return results.of(entry).total().perSecond();
  }

  private void measure(Entry entry, boolean withCosts) throws Exception {
    progress.announce(entry.name());
    try (Run run = new Run(arena, entry, 0)) {
      run.backlog(Rows.REGIONS);
      double firstRow = run.meters(0).minus(run.atStart).seconds();
      int regions = entry.tables() + Rows.REGIONS - 1;
      run.await("every subscription", () -> run.cluster.changes.regionsSubscribed() == regions);
      double subscribed = run.meters(0).minus(run.atStart).seconds();
      List<Sample> samples =
          run.backlogs(sizes.passes() * sizes.backlogs(), sizes.rows(), sizes.mostWarmUps());
      run.cluster.changes.catchUp(0);
      results.add(entry, samples, run.judge(ts -> {}));
      if (!withCosts) {
        return;
      }
      Sample before = run.meters(0);
      Thread.sleep(IDLE_WINDOW.multipliedBy(sizes.passes()).toMillis());
      Sample idle = run.meters(0).minus(before);
      FlinkRest.CheckpointCost checkpoint = run.lastCheckpoint();
      results.tableCosts.add(
          new Results.TableCost(
              entry.tables(),
              firstRow,
              subscribed,
              idle.cpuSeconds() / idle.seconds(),
              checkpoint.bytes(),
              checkpoint.millis()));
    }
  }
}
