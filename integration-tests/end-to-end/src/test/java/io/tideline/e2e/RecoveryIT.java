package io.tideline.e2e;

import static io.tideline.simulator.types.Columns.integer;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.harness.kafka.GatedKafka;
import io.tideline.simulator.SimulatedCluster;
import io.tideline.simulator.core.Hold;
import io.tideline.simulator.core.Simulation;
import io.tideline.simulator.tidb.Table;
import io.tideline.simulator.tidb.Transaction;
import io.tideline.simulator.workload.ShopWorkload;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RecoveryIT extends SimulatedFeedTest {
  @Test
  @Tag("long")
  void taskFailuresLoseAndRepeatNothing() throws Exception {
    ShopWorkload shop = new ShopWorkload(cluster, 2);
    start(2);
    try (Hold gc = cluster.gc().runEagerly();
        Hold writes = shop.runInBackground(100)) {
      feed.awaitWatermark(shop.step());
      shop.addCustomerTier();
      feed.failTasks();
      shop.createReviews();
      feed.awaitWatermark(shop.dropOrderNote());
      feed.failTasks();
      feed.awaitWatermark(shop.step());
    }
    assertDelivered();
  }

  @Test
  void aFailureBeforeTheFirstCheckpointKeepsTheStart() throws Exception {
    Table orders = createTable("orders");
    long before = cluster.now();
    // No --start-ts: the job must remember the "now" that it was submitted at.
    feed.flink("execution.checkpointing.interval", "10min").flags("--startup=latest").start(1);
    feed.from(before);
    cluster.feeds().awaitLive(orders);
    insert(orders, 0, 10).commit();
    feed.failTasks();
    feed.await("the rows again", () -> feed.metric("rowsDelivered") == 10);
    assertThat(stack.rest.completedCheckpoints(feed.job())).isZero();

    String savepoint = stack.rest.stopWithSavepoint(feed.job(), stack.dir.resolve("savepoints"));
    feed.flink("execution.checkpointing.interval", "200ms").restore(savepoint, 1);
    assertDelivered();
  }

  @Test
  void savepointsRestoreAtOtherParallelisms() throws Exception {
    ShopWorkload shop = new ShopWorkload(cluster, 3);
    Table older = createTable("older");
    start(1);
    insert(older, 0, 5).commit();
    try (Hold gc = cluster.gc().runEagerly()) {
      for (int parallelism : new int[] {3, 2}) {
        String savepoint;
        try (Hold writes = shop.runInBackground(100)) {
          feed.awaitWatermark(shop.steps(100));
          savepoint = feed.stopWithSavepoint();
        }
        Table items = createTable("made_while_stopped_" + parallelism);
        insert(items, 0, 20).commit();
        Transaction deletes = cluster.begin();
        items.keys().subList(0, 5).forEach(key -> deletes.delete(items, key));
        deletes.delete(older, parallelism).commit();
        shop.products().addColumn(integer("added_" + parallelism).defaultValue(parallelism));
        cluster.gc().collect();
        feed.restore(savepoint, parallelism);
      }
      shop.steps(50);
      assertDelivered();
    }
    assertThat(feed.restarts()).isZero();
  }

  @Test
  void aStopSucceedsWhileTheEnumeratorHasNewsAllTheTime() throws Exception {
    try (SimulatedCluster busy =
            SimulatedCluster.builder().resolvedTsInterval(Duration.ofMillis(1)).start();
        Feed stopped = new Feed(stack, busy.pdAddresses())) {
      stopped.from(busy.now()).start(3);
      for (int round = 0; round < 8; round++) {
        stopped.awaitWatermark(busy.now());
        String savepoint = stopped.stopWithSavepoint();
        assertThat(stack.rest.exceptionHistory(stopped.job())).isEmpty();
        stopped.restore(savepoint, 3);
      }
      stopped.awaitWatermark(busy.now());
    }
  }

  @Test
  void aRestoreIgnoresAStartTsThatGcHasPassed() throws Exception {
    Table busy = createTable("busy");
    Table quiet = createTable("quiet");
    start(2);
    insert(quiet, 0, 1).commit();
    long lastQuietRow = cluster.now();
    feed.awaitWatermark(insert(busy, 0, 10).commit());
    cluster.gc().collectPast(lastQuietRow);
    // Far enough that the quiet table's split is behind GC too.
    cluster.gc().collectPast(cluster.now());
    String savepoint = feed.stopWithSavepoint();
    cluster.begin().delete(busy, 3).update(quiet, 0, "note", "changed").commit();
    long collected = cluster.gc().collect();
    int earlier = cluster.feeds().checkpoints(quiet).size();

    feed.restore(savepoint, 3);
    assertDelivered();
    assertThat(collected).isGreaterThan(feed.startTs());
    assertThat(cluster.feeds().checkpoints(quiet).stream().skip(earlier))
        .isNotEmpty()
        .allMatch(pulledFrom -> pulledFrom >= collected);
  }

  @Test
  @Tag("long")
  void aCancelledFeedResumesFromItsRetainedCheckpoint() throws Exception {
    ShopWorkload shop = new ShopWorkload(cluster, 4);
    start(3);
    try (Hold gc = cluster.gc().runEagerly();
        Hold writes = shop.runInBackground(100)) {
      feed.awaitWatermark(shop.steps(20));
      feed.restore(feed.cancel(), 2);
      feed.awaitWatermark(shop.step());
    }
    assertDelivered();
  }

  @Test
  void aCheckpointInsideATransactionResumesAtItsRow(@TempDir Path dir) throws Exception {
    Table orders = createTable("orders");
    int rows = 60_000;
    try (GatedKafka kafka = new GatedKafka(dir)) {
      writeTo(kafka.broker);
      feed.config("event-store-memory = '1mb'").flink("execution.checkpointing.interval", "10ms");
      // The cancel's abort then times out soon, which must not bring the TaskManager down.
      feed.uriParameters("enable-tidb-extension=true&properties.max.block.ms=5000");
      start(1);
      feed.awaitWatermark(cluster.now());

      // The first checkpoint with any of its rows stays the last.
      kafka.refuseCommits("");
      insert(orders, 0, rows).commit();
      feed.await("a commit", kafka::hasRefused);
      String checkpoint = feed.cancel();
      kafka.allowCommits();
      feed.flink("execution.checkpointing.interval", "200ms").restore(checkpoint, 2);

      assertDelivered();
      feed.await(
          "a part to be replayed, and the rest sent",
          () -> {
            long replayed = feed.metric("rowsReplayed");
            return replayed > 0
                && replayed < rows
                && replayed + feed.metric("rowsDelivered") == rows;
          });
      feed.cancel();
    }
  }

  @Test
  void withoutSnapshotsNewFilterRulesTakeOverAtTheRestoredPosition() throws Exception {
    Table removed = createTable("removed");
    Table added = createTable("added");
    insert(added, 0, 2).commit();
    feed.config("filter.rules = ['shop.removed']");
    start(2);
    feed.awaitWatermark(insert(removed, 0, 2).commit());
    String savepoint = feed.stopWithSavepoint();
    insert(added, 2, 4).insert(removed, 2, "not sent").commit();

    feed.config("filter.rules = ['shop.added']").restore(savepoint, 1);
    feed.awaitWatermark(cluster.now());

    assertThat(feed.rows())
        .extracting(row -> row.table() + " " + row.after().get("id"))
        .containsExactlyInAnyOrder("removed 0", "removed 1", "added 2", "added 3");
  }

  @Test
  void damagedStateIsRefused() throws Exception {
    start(1);
    String savepoint = feed.stopWithSavepoint();
    Savepoints.replace(
        savepoint,
        "\0\0\0" + (char) feed.id.length() + feed.id,
        "\1\0\0" + (char) feed.id.length() + feed.id);

    feed.restore(savepoint, 1);

    assertThat(feed.awaitFailure()).contains("A stored enumerator state is damaged");
  }

  @Test
  void stateOfAnotherClusterIsRefused() throws Exception {
    start(1);
    String savepoint = feed.stopWithSavepoint();
    // Every simulated cluster has the same id, which the enumerator stores behind the feed's.
    String feedId = "\0\0\0" + (char) feed.id.length() + feed.id;
    Savepoints.replace(savepoint, feedId + (char) (Simulation.CLUSTER_ID >>> 56), feedId + "\1");

    feed.restore(savepoint, 1);

    assertThat(feed.awaitFailure()).contains("but --pd leads to cluster " + Simulation.CLUSTER_ID);
  }

  @Test
  void stateOfAnotherFeedIsRefused() throws Exception {
    start(1);
    String savepoint = feed.stopWithSavepoint();

    try (Feed other = new Feed(stack, cluster.pdAddresses())) {
      other.restore(savepoint, 1);

      assertThat(other.awaitFailure()).contains("Pass --changefeed-id " + feed.id);
      assertThat(cluster.gc().servicePoints().keySet()).noneMatch(name -> name.contains(other.id));
    }
  }
}
