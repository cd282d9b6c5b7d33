package io.tideline.clienttests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tideline.simulator.core.Hold;
import io.tideline.simulator.core.Sent;
import io.tideline.simulator.core.Simulation;
import io.tideline.tikv.KeyRange;
import io.tideline.tikv.TikvException;
import io.tideline.tikv.cluster.TikvCluster;
import io.tideline.tikv.pd.Region;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class ClientPdTest extends ClusterCase {
  @Test
  void findsTheLeaderThroughAFollowerAndGetsItsTimestamps() {
    long before = sim.now();
    long ts = cluster.pd().timestamp();
    assertThat(ts).isStrictlyBetween(before, sim.now());
    assertThat(cluster.pd().clusterId()).isEqualTo(Simulation.CLUSTER_ID);
    assertThat(sim.sent(Sent.PD_NOT_LEADER)).isZero();
  }

  @Test
  void timestampsGrowAcrossLeaderChanges() {
    long last = cluster.pd().timestamp();
    for (int move = 0; move < 4; move++) {
      faults.movePdLeader();
      long next = cluster.pd().timestamp();
      assertThat(next).isGreaterThan(last);
      last = next;
    }
    assertThat(sim.sent(Sent.PD_NOT_LEADER)).isEqualTo(4);
  }

  @Test
  void waitsOutAnElection() {
    long before = cluster.pd().timestamp();
    Hold election = faults.pdElection();
    CompletableFuture<Long> ts = CompletableFuture.supplyAsync(cluster.pd()::timestamp);
    sim.awaitSent(Sent.PD_NOT_LEADER);
    assertThat(ts).isNotDone();
    election.release();
    assertThat(ts.join()).isGreaterThan(before);
  }

  @Test
  void namesTheAddressAndTheCauseWhenPdStaysAway() {
    try (Hold unused = faults.pdOutage();
        TikvCluster impatient = connect(Duration.ofMillis(100))) {
      assertThatThrownBy(impatient.pd()::timestamp)
          .isExactlyInstanceOf(TikvException.class)
          .hasMessageContainingAll("PD at 127.0.0.1:", "PD is down", "Check that PD is running");
    }
  }

  @Test
  void listsRegionsWithRawBoundsUpToALimit() {
    faults.splitAt(table, 10);
    faults.splitAt(table, 20);
    faults.pdHeaderErrors(2);

    List<Region> regions = cluster.pd().regions(rangeOf(table), 10);

    assertThat(regions).hasSize(3);
    assertThat(regions.get(1).range())
        .isEqualTo(new KeyRange(table.recordKey(10), table.recordKey(20)));
    assertThat(cluster.pd().regions(rangeOf(table), 2)).isEqualTo(regions.subList(0, 2));
    assertThat(sim.sent(Sent.PD_HEADER_ERROR)).isEqualTo(2);
  }

  @Test
  void stopsAtAGapOrARegionWithoutALeader() {
    LongStream.range(1, 6).forEach(id -> faults.splitAt(table, id));
    List<Region> all = cluster.pd().regions(rangeOf(table), 10);
    for (int round = 0; round < 10; round++) {
      faults.gappedRegionAnswers(round % 2);
      faults.leaderlessRegionAnswers(1 - round % 2);
      List<Region> prefix = cluster.pd().regions(rangeOf(table), 10);
      assertThat(prefix).hasSizeLessThan(all.size()).isEqualTo(all.subList(0, prefix.size()));
    }
  }
}
