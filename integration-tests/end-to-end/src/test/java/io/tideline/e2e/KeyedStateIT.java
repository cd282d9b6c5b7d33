package io.tideline.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.simulator.tidb.Table;
import io.tideline.state.TableState;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The same savepoint, restored whole and with one of its keyed states made unreachable. */
class KeyedStateIT extends SimulatedFeedTest {
  private String savepoint;

  @BeforeEach
  void stopWithRowsToCome() throws Exception {
    Table orders = createTable("orders");
    start(1);
    feed.awaitWatermark(insert(orders, 0, 5).commit());
    savepoint = feed.stopWithSavepoint();
    insert(orders, 5, 10).commit();
  }

  @Test
  void bothAreRestoredFromRocksDb() throws Exception {
    feed.restore(savepoint, 1);
    assertDelivered();
    try (Stream<Path> files = Files.walk(stack.dir.resolve("tmp"), 4)) {
      assertThat(files.filter(path -> path.toString().contains("job_" + feed.job())))
          .as("the job's RocksDB instance")
          .anyMatch(path -> Files.exists(path.resolve("db/CURRENT")));
    }
  }

  @Test
  void withoutTheTableCheckpointsTheFeedFails() throws Exception {
    hide(TableState.CHECKPOINT);
    feed.restore(savepoint, 1);
    assertThat(feed.awaitFailure()).contains("its checkpoint stands at the beginning");
    assertThat(feed.rows()).hasSize(5);
  }

  @Test
  void withoutTheSchemaSnapshotsTheFeedFails() throws Exception {
    hide(TableState.SCHEMAS);
    feed.restore(savepoint, 1);
    assertThat(feed.awaitFailure()).contains("`shop`.`orders` has rows but no schema snapshot");
    assertThat(feed.rows()).hasSize(5);
  }

  /** Renames the state in place, to a name of the same length. */
  private void hide(String state) throws IOException {
    Savepoints.replace(savepoint, state, "x".repeat(state.length()));
  }
}
