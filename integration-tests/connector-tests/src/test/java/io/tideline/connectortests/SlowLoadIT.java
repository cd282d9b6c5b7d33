package io.tideline.connectortests;

import static io.tideline.simulator.types.Columns.bigint;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.simulator.tidb.Table;
import io.tideline.simulator.tidb.Transaction;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.Test;

class SlowLoadIT extends ConnectorCase {
  private static final int ROWS = 1600;

  @Test
  void aFirstLoadHoldsGcForAsLongAsItMoves() throws Exception {
    Table table = sim.createTable("shop", "t", bigint("id").primaryKey());
    Transaction existing = sim.begin();
    IntStream.range(0, ROWS).forEach(id -> existing.insert(table, id));
    existing.commit();
    prepare(1);
    declare("t", "id BIGINT", "gc-ttl=1 min", "snapshot-rate=2kb");
    Received<Row> rows = query("SELECT * FROM t");
    start();
    // The job ages its progress by its own clock. These rows take over 10 s, so an entry of more
    // than 50 s after them shows that the load has counted.
    flink.rest.await(job, "a part of the load", () -> rows.values().size() > 1100);

    for (int round = 0; round < 3; round++) {
      sim.advanceClock(Duration.ofSeconds(25));
      flink.rest.await(
          job,
          "a new minute",
          () ->
              sim.gc().servicePoints().keySet().stream()
                  .anyMatch(
                      entry ->
                          !entry.contains("start") && sim.gc().timeToLive(entry).toSeconds() > 50));
      sim.gc().collect();
    }
    assertThat(rows.values()).as("the load still runs").hasSizeLessThan(ROWS);

    catchUp();
    assertThat(Changelog.result(rows.values()))
        .containsExactlyInAnyOrderElementsOf(Changelog.rows(table, "id"));
  }

  @Test
  void aQueryThatLoadsInSlicesLetsGcMoveAndEndsExact() throws Exception {
    Table table = sim.createTable("shop", "t", bigint("id").primaryKey(), bigint("n"));
    Transaction existing = sim.begin();
    IntStream.range(0, ROWS).forEach(id -> existing.insert(table, id, 0));
    existing.commit();
    prepare(2);
    declare(
        "t",
        "id BIGINT, n BIGINT",
        "gc-retention=0 s",
        "snapshot-rate=16kb",
        "snapshot-slice=300 ms");
    Received<Row> rows = query("SELECT * FROM t");
    start();
    flink.rest.await(job, "the first rows", () -> !rows.values().isEmpty());
    long begun = sim.now();

    AtomicInteger round = new AtomicInteger();
    Set<Boolean> gcPassedWhileOwed = new HashSet<>();
    flink.rest.await(
        job,
        "the load",
        () -> {
          int n = round.incrementAndGet();
          sim.begin()
              .update(table, n * 37 % ROWS, "n", n)
              .update(table, (ROWS / 2 + n * 37) % ROWS, "n", n)
              .commit();
          boolean passed = sim.gc().collect() > begun;
          boolean owed = Changelog.result(rows.values()).size() < ROWS;
          gcPassedWhileOwed.add(passed && owed);
          return !owed;
        });
    catchUp();

    assertThat(gcPassedWhileOwed).contains(true);
    assertThat(Changelog.result(rows.values()))
        .containsExactlyInAnyOrderElementsOf(Changelog.rows(table, "id", "n"));
  }
}
