package io.tideline.connectortests;

import static io.tideline.simulator.types.Columns.bigint;
import static io.tideline.simulator.types.Columns.integer;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.harness.flink.StoredSavepoints;
import io.tideline.simulator.SimulatedCluster;
import io.tideline.simulator.tidb.Table;
import io.tideline.simulator.tidb.Transaction;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Restores the savepoints that releases have taken of a SQL job. Its sums hold existing rows and
 * changes, so a row that a restore loses or repeats shows in them.
 */
class StoredSqlIT extends ConnectorCase {
  private static final Path STORED = ROOT.resolve("integration-tests/savepoints");
  private static final Instant DAWN = Instant.parse("2026-01-01T00:00:00Z");
  private static final Duration HOUR = Duration.ofHours(1);
  private static final int GROUPS = 3;

  /** Not {@link Received}, whose state means nothing to another JVM. */
  private static final List<Row> CHANGES = new CopyOnWriteArrayList<>();

  private Table table;

  @BeforeEach
  void existingRows() {
    CHANGES.clear();
    sim.close();
    sim = SimulatedCluster.builder().clockAt(DAWN).start();
    table = sim.createTable("shop", "t", bigint("id").primaryKey(), integer("grp"), integer("v"));
    Transaction rows = sim.begin();
    for (int id = 0; id < 30; id++) {
      rows.insert(table, id, id % GROUPS, id + 1);
    }
    rows.commit();
    sim.advanceClock(HOUR);
  }

  @ParameterizedTest
  @ValueSource(strings = "707bd43")
  void sumsGoOnAtAnotherParallelism(String release) throws Exception {
    changesBeforeTheSavepoint();
    List<Row> changes = new ArrayList<>(sums());
    sim.advanceClock(HOUR);
    sim.begin().update(table, 0, "v", 5000).delete(table, 4).commit();

    sum(3, restoring(STORED.resolve(release).resolve("sql").toUri().toString()));
    catchUp();
    sim.begin().insert(table, 200, 2, 70_000, 0).commit();
    catchUp();

    assertThat(CHANGES).as("an update, a delete and an insert").hasSize(8);
    changes.addAll(CHANGES);
    assertThat(Changelog.result(changes))
        .containsExactlyInAnyOrderElementsOf(Changelog.result(sums()));
    assertThat(flink.rest.exceptionHistory(job)).isEmpty();
  }

  /** Run alone, to add a release's. */
  @Test
  @EnabledIfSystemProperty(named = "tideline.storeSavepoint", matches = ".+")
  void store() throws Exception {
    sum(2);
    catchUp();
    changesBeforeTheSavepoint();
    catchUp();
    String savepoint = stopWithSavepoint();

    assertThat(Changelog.result(CHANGES))
        .containsExactlyInAnyOrderElementsOf(Changelog.result(sums()));
    StoredSavepoints.copy(
        savepoint, STORED.resolve(System.getProperty("tideline.storeSavepoint")).resolve("sql"));
  }

  /** The timestamps vary a little between runs, so an hour lies on each side of them. */
  private void changesBeforeTheSavepoint() {
    sim.advanceClock(HOUR);
    table.addColumn(integer("added").defaultValue(7));
    sim.begin().insert(table, 100, 1, 1000, 0).update(table, 2, "v", 300).delete(table, 3).commit();
    sim.advanceClock(HOUR);
  }

  /** The stored state fits only this query, under the operator ids that Flink derives from it. */
  private void sum(int parallelism, String... settings) throws Exception {
    prepare(parallelism, settings);
    declare("t", "id BIGINT PRIMARY KEY NOT ENFORCED, grp INT, v INT", "feed-id=stored-sql");
    sql()
        .toChangelogStream(sql().sqlQuery("SELECT grp, COUNT(*), SUM(v) FROM t GROUP BY grp"))
        .map(row -> CHANGES.add(Row.copy(row)), Types.BOOLEAN);
    start();
  }

  /** What the query must give for the rows that the simulator has now. */
  private List<Row> sums() {
    List<Row> sums = new ArrayList<>();
    for (int group = 0; group < GROUPS; group++) {
      String name = String.valueOf(group);
      IntSummaryStatistics values =
          table.rows().stream()
              .filter(row -> row.get("grp").equals(name))
              .mapToInt(row -> Integer.parseInt(row.get("v")))
              .summaryStatistics();
      sums.add(Row.of(group, values.getCount(), values.getSum()));
    }
    return sums;
  }
}
