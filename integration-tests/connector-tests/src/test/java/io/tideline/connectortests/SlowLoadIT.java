package io.tideline.connectortests;

import static io.tideline.simulator.types.Columns.bigint;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.simulator.tidb.Table;
import io.tideline.simulator.tidb.Transaction;
import java.time.Duration;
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
}
