package io.tideline.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.ledger.CommittedChange;
import io.tideline.simulator.workload.ShopWorkload;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class SimulatorSeedTest {
  @Test
  void theSameSeedGivesTheSameHistory() {
    assertThat(history(3, 3)).hasSizeGreaterThan(200).isEqualTo(history(3, 3));
  }

  @Test
  void eachSeedMatters() {
    assertThat(history(3, 3)).isNotEqualTo(history(4, 3)).isNotEqualTo(history(3, 4));
  }

  /** Faults and changes. Timestamps follow the wall clock, so each stands as its rank. */
  private static List<Object> history(long clusterSeed, long workloadSeed) {
    try (SimulatedCluster sim = SimulatedCluster.builder().seed(clusterSeed).start()) {
      ShopWorkload shop = new ShopWorkload(sim, workloadSeed);
      List<Object> history = new ArrayList<>();
      for (int round = 0; round < 30; round++) {
        shop.steps(3);
        history.add(sim.faults().injectRandom());
      }
      List<CommittedChange> changes = sim.ledger().changes();
      List<Long> commits =
          changes.stream().map(CommittedChange::commitTs).distinct().sorted().toList();
      for (CommittedChange change : changes) {
        history.add(
            Arrays.asList(
                commits.indexOf(change.commitTs()),
                change.table(),
                change.before(),
                change.after()));
      }
      return history;
    }
  }
}
