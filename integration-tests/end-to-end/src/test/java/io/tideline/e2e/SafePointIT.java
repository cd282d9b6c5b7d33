package io.tideline.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.simulator.core.Hold;
import io.tideline.simulator.tidb.Table;
import java.time.Duration;
import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class SafePointIT extends SimulatedFeedTest {
  private String entry() {
    return feed.positionsIn(cluster.gc().servicePoints()).keySet().iterator().next();
  }

  private long safePoint() {
    return feed.safePointIn(cluster.gc().servicePoints());
  }

  @Test
  void itFollowsAnIdleFeedAndTheStartEntryGoes() throws Exception {
    createTable("orders");
    start(2);
    long now = cluster.now();
    feed.await("the safe point to move", () -> safePoint() > now);
    feed.await("one entry", () -> cluster.gc().servicePoints().keySet().equals(Set.of(entry())));
    assertThat(cluster.gc().timeToLive(entry()))
        .isBetween(Duration.ofHours(23), Duration.ofHours(24));
    feed.await("the gauge", () -> feed.metric("safePointTs") > now);
  }

  @Tag("long")
  @Test
  void aFeedWithoutProgressHoldsForGcTtlAndNoLonger() throws Exception {
    Table orders = createTable("orders");
    feed.config("gc-ttl = '1m'");
    start(1);
    feed.awaitWatermark(cluster.now());
    try (Hold silence = cluster.faults().silence(orders)) {
      // Past a renewal, which must not have given it a new minute.
      feed.await(
          "the entry to run down",
          () -> safePoint() > 0 && cluster.gc().timeToLive(entry()).toSeconds() < 42);
      feed.await("the gauge", () -> feed.metric("restorableUntilMillis") > 0);
      assertThat(feed.metric("restorableUntilMillis") - System.currentTimeMillis())
          .isBetween(1L, 45_000L);
    }
    feed.await("a new minute", () -> cluster.gc().timeToLive(entry()).toSeconds() > 50);
  }

  @Test
  void aRemovalThatTheFeedOverwritesStillEndsIt() throws Exception {
    createTable("orders");
    start(1);
    long now = cluster.now();
    feed.await("the safe point to move", () -> safePoint() > now);
    long first = safePoint();
    feed.await("a second write", () -> safePoint() > first);

    cluster.gc().deleteBeforeNextWrite(entry());

    assertThat(feed.awaitFailure()).contains("was removed");
    assertThat(cluster.gc().servicePoints()).isEmpty();
  }

  @Test
  @Tag("long")
  void itWaitsForKafka() throws Exception {
    Table orders = createTable("orders");
    start(1);
    feed.awaitWatermark(insert(orders, 0, 1).commit());
    stack.kafka.stop();
    try {
      long unconfirmed = insert(orders, 1, 2).commit();
      cluster.feeds().awaitResolved(orders, cluster.now() + (2_000L << 18));
      assertThat(cluster.gc().collect()).isLessThan(unconfirmed);
    } finally {
      stack.kafka.restart();
    }
    assertDelivered();
  }

  /** The position that a barrier sees is ahead of what the checkpoint before it restores. */
  @Test
  void itWaitsForACheckpointToComplete() throws Exception {
    Table orders = createTable("orders");
    feed.flink("execution.checkpointing.tolerable-failed-checkpoints", "1000000");
    start(1);
    feed.awaitWatermark(insert(orders, 0, 5).commit());
    feed.failAllCheckpoints();
    insert(orders, 5, 10).commit();
    String checkpoint = feed.cancel();
    assertThat(cluster.gc().collect()).isGreaterThan(feed.startTs());

    feed.restore(checkpoint, 1);
    assertDelivered();
  }

  @Test
  void aShortPdOutageIsSurvived() throws Exception {
    Table orders = createTable("orders");
    start(1);
    feed.awaitWatermark(cluster.now());
    try (Hold outage = cluster.faults().pdOutage()) {
      feed.awaitWatermark(insert(orders, 0, 5).commit());
    }
    cluster.faults().movePdLeader();
    long now = cluster.now();
    feed.await("the safe point to move", () -> safePoint() > now);
    assertDelivered();
    assertThat(feed.restarts()).isZero();
  }

  @Test
  void aSavepointThatGcHasPassedIsRefusedUnread() throws Exception {
    Table orders = createTable("orders");
    start(1);
    feed.awaitWatermark(insert(orders, 0, 5).commit());
    String savepoint = feed.stopWithSavepoint();
    cluster.begin().delete(orders, 1).commit();
    cluster.advanceClock(Duration.ofHours(25));
    // Only decided, so that GetGCSafePoint does not give it away.
    cluster.gc().decide(Duration.ZERO);

    feed.restore(savepoint, 1);
    assertThat(feed.awaitFailure()).contains("is behind TiDB's GC safe point");
    assertThat(cluster.feeds().checkpoints(orders)).hasSize(1);
    assertThat(cluster.gc().servicePoints()).isEmpty();
  }

  @Test
  void aRunningFeedFailsWhenGcOvertakesIt() throws Exception {
    Table orders = createTable("orders");
    start(1);
    feed.awaitWatermark(cluster.now());
    try (Hold silence = cluster.faults().silence(orders)) {
      long stuckBelow = cluster.now();
      feed.await(
          "GC to pass the feed",
          () -> {
            cluster.advanceClock(Duration.ofHours(25));
            return cluster.gc().decide(Duration.ZERO) > stuckBelow;
          });
      assertThat(feed.awaitFailure()).contains("is behind TiDB's GC safe point");
    }
  }
}
