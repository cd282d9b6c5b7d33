package io.tideline.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.simulator.core.Hold;
import io.tideline.simulator.core.Sent;
import io.tideline.simulator.feed.FeedError;
import io.tideline.simulator.tidb.Table;
import io.tideline.simulator.tidb.Transaction;
import io.tideline.simulator.workload.ShopWorkload;
import java.util.List;
import org.junit.jupiter.api.Test;

class RegionsIT extends SimulatedFeedTest {
  @Test
  void splitMergeAndLeaderMoveBetweenPrewriteAndCommit() throws Exception {
    Table orders = createTable("orders");
    start(2);
    insert(orders, 0, 100).commit();
    List<Runnable> faults =
        List.of(
            () -> cluster.faults().splitAt(orders, 50),
            () -> cluster.faults().moveLeader(orders),
            () -> cluster.faults().mergeAt(orders, 50));
    int id = 0;
    for (Runnable fault : faults) {
      cluster.feeds().awaitLive(orders);
      Transaction transaction =
          cluster
              .begin()
              .update(orders, id, "note", "long ".repeat(100))
              .delete(orders, 60 + id)
              .insert(orders, 200 + id++, "new")
              .prewrite();
      int registrations = cluster.feeds().checkpoints(orders).size();
      fault.run();
      cluster.feeds().awaitLive(orders);
      assertThat(cluster.feeds().checkpoints(orders)).hasSizeGreaterThan(registrations);
      transaction.commit();
    }
    assertDelivered();
    assertThat(cluster.sent(Sent.NOT_LEADER)).isPositive();
    assertThat(cluster.sent(Sent.EPOCH_NOT_MATCH)).isPositive();
    assertThat(feed.restarts()).isZero();
  }

  @Test
  void aCommitThatArrivesBeforeItsPrewrite() throws Exception {
    Table orders = createTable("orders");
    start(1);
    insert(orders, 0, 3).commit();
    cluster.feeds().awaitLive(orders);
    Transaction transaction =
        cluster.begin().update(orders, 0, "note", "long ".repeat(100)).delete(orders, 1).prewrite();
    try (Hold scan = cluster.faults().holdScans(orders)) {
      cluster.faults().fail(orders, FeedError.REGION_NOT_FOUND);
      cluster.feeds().awaitScanning(orders);
      transaction.commit();
      cluster.awaitSent(Sent.COMMIT_AHEAD_OF_PREWRITE);
    }
    assertDelivered();
    assertThat(feed.restarts()).isZero();
  }

  @Test
  void aSilentRegionHoldsTheWatermarkButNotOtherTables() throws Exception {
    Table silent = createTable("silent");
    Table lively = createTable("lively");
    start(1);
    feed.awaitWatermark(cluster.now());
    try (Hold silence = cluster.faults().silence(silent)) {
      long heldBack = insert(silent, 0, 1).commit();
      insert(lively, 0, 1).commit();
      feed.await("the other table's row", () -> !feed.rows().isEmpty());
      feed.awaitNewCheckpoint();
      feed.awaitNewCheckpoint();
      assertThat(feed.rows()).allMatch(row -> row.table().equals("lively"));
      assertThat(feed.watermark()).isLessThan(heldBack);
      assertThat(cluster.gc().collect()).isLessThan(heldBack);
    }
    assertDelivered();
  }

  @Test
  void randomFaultsUnderLoadAndEagerGc() throws Exception {
    ShopWorkload shop = new ShopWorkload(cluster, 5);
    start(3);
    try (Hold gc = cluster.gc().runEagerly();
        Hold writes = shop.runInBackground(100)) {
      for (Runnable ddl :
          List.<Runnable>of(shop::addCustomerTier, shop::createReviews, shop::dropOrderNote)) {
        for (int round = 0; round < 3; round++) {
          for (int fault = 0; fault < 5; fault++) {
            shop.steps(5);
            cluster.faults().injectRandom();
          }
          if (round == 1) {
            ddl.run();
          }
          feed.awaitWatermark(shop.step());
        }
      }
    }
    assertDelivered();
    assertThat(feed.restarts()).as("%s", cluster.faults().history()).isZero();
    assertThat(cluster.gc().safePoint()).isGreaterThan(feed.startTs());
  }
}
