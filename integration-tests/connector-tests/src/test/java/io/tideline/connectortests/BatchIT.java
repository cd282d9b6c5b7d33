package io.tideline.connectortests;

import static io.tideline.simulator.tidb.TableSpec.table;
import static io.tideline.simulator.types.Columns.bigint;
import static io.tideline.simulator.types.Columns.varchar;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tideline.simulator.tidb.Table;
import io.tideline.simulator.tidb.Transaction;
import io.tideline.tikv.cluster.TikvCluster;
import io.tideline.tikv.pd.ServiceSafePoint;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;
import org.apache.flink.table.functions.ScalarFunction;
import org.apache.flink.types.Row;
import org.apache.flink.util.CloseableIterator;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** SQL in batch mode. */
class BatchIT extends ConnectorCase {
  private static final AtomicInteger SEEN = new AtomicInteger();
  private static volatile Runnable onRow;

  private Table numbers;

  /** Passes its argument on, after the test has had its turn in the reading task. */
  public static final class Hook extends ScalarFunction {
    private static final long serialVersionUID = 1L;

    public Long eval(Long id) {
      if (SEEN.incrementAndGet() == 150) {
        onRow.run();
      }
      return id;
    }
  }

  @BeforeEach
  void fill() {
    SEEN.set(0);
    numbers =
        sim.createTable(
            table("shop", "t", bigint("id").primaryKey(), varchar("note", 20))
                .partitionByRange("id", 300, 1000));
    Transaction rows = sim.begin();
    LongStream.range(0, 600).forEach(id -> rows.insert(numbers, id, "note " + id));
    rows.commit();
    LongStream.of(100, 200, 400, 500).forEach(id -> sim.faults().splitAt(numbers, id));
    prepare(2, "execution.runtime-mode=BATCH");
    declare("t", "id BIGINT, note STRING");
    sql().createTemporarySystemFunction("hook", Hook.class);
  }

  @Test
  void readsOneMomentThroughWritesGcAndAFailedTask() throws Exception {
    List<String> before = Changelog.rows(numbers, "id", "note");
    onRow =
        () -> {
          sim.begin().delete(numbers, 0).delete(numbers, 599).insert(numbers, 700, "late").commit();
          sim.gc().collect();
          throw new IllegalStateException("A task fails in mid-read.");
        };

    assertThat(select("SELECT hook(id), note FROM t ORDER BY 1")).isEqualTo(before);
    assertThat(SEEN.get()).isGreaterThan(600);
    Awaitility.await("the safe point to go").until(() -> sim.gc().servicePoints().isEmpty());
  }

  @Test
  void aReadThatGcMayHavePassedFails() {
    onRow =
        () -> {
          try (TikvCluster cluster =
              new TikvCluster(List.of(sim.pdAddresses()), Duration.ofSeconds(30))) {
            long now = sim.now();
            // The other reader's end renews the entry.
            do {
              sim.gc()
                  .servicePoints()
                  .keySet()
                  .forEach(id -> new ServiceSafePoint(cluster.pd(), id).release());
            } while (sim.gc().collect() < now);
          }
        };

    assertThatThrownBy(() -> select("SELECT MAX(hook(id)) FROM t")).hasStackTraceContaining("GC");
    sim.takeViolations();
  }

  private List<String> select(String query) throws Exception {
    List<Row> rows = new ArrayList<>();
    try (CloseableIterator<Row> result = sql().executeSql(query).collect()) {
      result.forEachRemaining(rows::add);
    }
    return Changelog.result(rows);
  }
}
