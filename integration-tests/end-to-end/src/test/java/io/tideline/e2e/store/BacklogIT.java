package io.tideline.e2e.store;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.e2e.SimulatedFeedTest;
import io.tideline.simulator.core.Hold;
import io.tideline.simulator.tidb.Table;
import io.tideline.simulator.tidb.Transaction;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class BacklogIT extends SimulatedFeedTest {
  private static final String NOTE = "x".repeat(1000);
  private static final int MEMORY = 128 << 10;
  private static final int ROWS_PER_DISK = 1024;

  /** Such small spills stay in RocksDB, where 3 MB hold 1 MB of rows. */
  private static final String BUDGETS = "event-store-memory = '128kb'\nevent-store-disk = '3mb'\n";

  @Test
  void aBacklogOfFiveDisksDrainsThroughFaultsAndDdl() throws Exception {
    Table orders = createTable("orders");
    Table items = createTable("items");
    feed.config(BUDGETS).from(cluster.now());
    for (int id = 0; id < 5 * ROWS_PER_DISK; id += 8) {
      // So that a scan in key order is not one in commit order.
      fill(id % 32 == 0 ? items : orders, id * 7919L % 65536 * 8, 8).commit();
      if (id == 2 * ROWS_PER_DISK) {
        orders.truncate();
      }
    }
    feed.start(1);
    try (Hold unused = cluster.faults().injectRandomEvery(Duration.ofMillis(300))) {
      feed.awaitWatermark(cluster.now());
    }

    assertDelivered();
    assertThat(feed.restarts()).isZero();
    feed.await("cuts", () -> feed.metric("eventStoreCuts") >= 4);
    feed.await("empty files", () -> feed.metric("eventStoreDiskBytes") < 200 << 10);
  }

  @Test
  void aBacklogThatSpillsToFilesOfItsOwnDrainsThroughFaults() throws Exception {
    Table orders = createTable("orders");
    feed.config("event-store-memory = '512kb'\nevent-store-disk = '3mb'\n").from(cluster.now());
    for (int id = 0; id < 6 * ROWS_PER_DISK; id += 8) {
      fill(orders, id * 7919L % 65536 * 8, 8).commit();
    }

    feed.start(1);
    try (Hold unused = cluster.faults().injectRandomEvery(Duration.ofMillis(300))) {
      feed.awaitWatermark(cluster.now());
    }

    assertDelivered();
    assertThat(feed.restarts()).isZero();
    feed.await("a cut", () -> feed.metric("eventStoreCuts") > 0);
    feed.await("empty files", () -> feed.metric("eventStoreDiskBytes") < 200 << 10);
  }

  @Test
  void anOpenTransactionOfFiveDisksLeavesTheHeapAndOtherTablesAlone() throws Exception {
    Table orders = createTable("orders");
    Table items = createTable("items");
    feed.config(BUDGETS);
    start(1);
    cluster.feeds().awaitLive(orders);
    Transaction huge = fill(orders, 0, 5 * ROWS_PER_DISK).prewrite();
    insert(items, 0, 3).commit();
    feed.await("the other table's rows", () -> feed.rows().size() == 3);
    feed.await("dropped prewrites", () -> feed.metric("eventStoreCuts") > 0);
    assertThat(feed.metric("eventStoreDiskBytes")).isLessThanOrEqualTo(3 << 20);
    assertThat(feed.metric("eventStoreMemoryBytes")).isLessThanOrEqualTo(MEMORY);
    assertThat(feed.metric("rowsPulled")).isLessThanOrEqualTo(3);

    // Its prewrites come again with a scan, which its commits overtake.
    try (Hold unused = cluster.faults().holdScans(orders)) {
      cluster.faults().moveLeader(orders);
      cluster.feeds().awaitScanning(orders);
      huge.commit();
    }

    assertDelivered();
    assertThat(feed.restarts()).isZero();
    feed.await("an empty store", () -> feed.metric("eventStoreMemoryBytes") == 0);
  }

  @Test
  void transactionsOfSeveralDisksCommitOrRollBackAmongSmallOnes() throws Exception {
    Table orders = createTable("orders");
    feed.config(BUDGETS);
    start(1);
    cluster.feeds().awaitLive(orders);

    Transaction kept = fill(orders, 100, 3 * ROWS_PER_DISK).prewrite();
    Transaction small = fill(orders, 0, 2).prewrite();
    Transaction undone = fill(orders, 100_000, 3 * ROWS_PER_DISK).prewrite();
    feed.await("dropped prewrites", () -> feed.metric("eventStoreCuts") > 1);
    small.commit();
    undone.rollback();
    try (Hold unused = cluster.faults().injectRandomEvery(Duration.ofMillis(500))) {
      kept.commit();
      fill(orders, 2, 2).commit();
      feed.awaitWatermark(cluster.now());
    }

    assertDelivered();
    assertThat(feed.restarts()).isZero();
  }

  private Transaction fill(Table table, long from, int rows) {
    Transaction transaction = cluster.begin();
    for (long id = from; id < from + rows; id++) {
      transaction.insert(table, id, NOTE);
    }
    return transaction;
  }
}
