package io.tideline.clienttests;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.simulator.SimulatedCluster;
import io.tideline.simulator.core.Hold;
import io.tideline.simulator.core.Sent;
import io.tideline.simulator.feed.FeedError;
import io.tideline.tikv.TikvException;
import io.tideline.tikv.feed.CommittedWrite;
import io.tideline.tikv.feed.FeedListener;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class ClientErrorsTest extends ClusterCase {
  @ParameterizedTest
  @EnumSource(
      mode = EnumSource.Mode.EXCLUDE,
      names = {"COMPATIBILITY", "CLUSTER_ID_MISMATCH"})
  void resumesFromTheResolvedTsAfter(FeedError error) {
    Recorder feed = followLive();
    awaitResolved(feed, insert(1));
    Hold delay = faults.delay(table);
    long unseen = insert(2);
    faults.fail(table, error);
    delay.release();

    assertComplete(feed, 2);
    assertThat(feed.repeats()).isZero();
    assertThat(sim.feeds().checkpoints(table)).hasSize(2).allMatch(ts -> ts < unseen);
  }

  @ParameterizedTest
  @CsvSource({"COMPATIBILITY, version 6.2.0", "CLUSTER_ID_MISMATCH, belongs to cluster"})
  void givesUpOn(FeedError error, String message) {
    followLive();
    faults.fail(table, error);
    assertThat(failure.join())
        .isInstanceOf(TikvException.Permanent.class)
        .hasMessageContaining(message);
  }

  @Test
  void triesAgainWhileTheStoreIsBusy() {
    faults.busyRegistrations(3);
    Recorder feed = follow(table, sim.now());
    insert(1);
    assertComplete(feed, 1);
    assertThat(sim.sent(Sent.SERVER_IS_BUSY)).isEqualTo(3);
  }

  @Test
  void asksForAnUpgradeOfAStoreWithoutMultiplexing() {
    restart(SimulatedCluster.builder().withoutFeedV2());
    follow(table, sim.now());
    assertThat(failure.join())
        .isInstanceOf(TikvException.Permanent.class)
        .hasMessageContaining("Upgrade TiKV");
  }

  @Test
  void aSlowListenerIsCutOffByTheStoreAndCatchesUp() {
    restart(SimulatedCluster.builder().feedMemoryQuota(100_000));
    Recorder feed = followLive();
    synchronized (feed) {
      for (int id = 0; sim.sent(Sent.CONGESTED) == 0; id++) {
        sim.begin().insert(table, id, "x".repeat(100_000)).commit();
      }
    }
    assertComplete(feed);
  }

  @Test
  void subscribesAgainToASilentRegion() {
    stallLimit = Duration.ofMillis(40);
    Recorder feed = followLive();
    try (Hold unused = faults.silence(table)) {
      long unresolved = insert(1);
      until(() -> feed.repeats() > 0);
      assertThat(feed.resolvedTs()).isLessThan(unresolved);
    }
    assertComplete(feed, 1);
  }

  @Test
  void noResolvedTsFollowsRowsThatAListenerFailedToTake() {
    RuntimeException diskFull = new IllegalStateException("disk full");
    Recorder positions = new Recorder(table, sim.now());
    FeedListener failing =
        new FeedListener() {
          @Override
          public void onWrites(List<CommittedWrite> writes) {
            throw diskFull;
          }

          @Override
          public void onResolved(long ts) {
            positions.onResolved(ts);
          }
        };
    feed().subscribe(rangeOf(table), positions.startTs, failing);
    sim.feeds().awaitLive(table);
    long dropped = insert(1);

    assertThat(failure.join()).isSameAs(diskFull);
    until(() -> sim.feeds().openStreams() == 0);
    assertThat(positions.resolvedTs()).isLessThan(dropped);
  }

  @Test
  void aClosedFeedLeavesNothingAtTheStores() {
    followLive();
    feed().close();
    until(() -> sim.feeds().openStreams() == 0);
    assertThat(sim.feeds().subscriptions(table)).isZero();
    assertThat(failure).isNotDone();
  }
}
