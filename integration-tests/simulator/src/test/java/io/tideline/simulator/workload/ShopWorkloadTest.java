package io.tideline.simulator.workload;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.ledger.CommittedChange;
import io.tideline.ledger.CommittedDdl;
import io.tideline.simulator.SimulatedCluster;
import io.tideline.simulator.core.Hold;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ShopWorkloadTest {
  @Test
  void theSameSeedGivesTheSameRowsWhateverGoesWrong() {
    assertThat(images(5, true))
        .hasSizeGreaterThan(600)
        .isEqualTo(images(5, false))
        .isNotEqualTo(images(6, false));
  }

  @Test
  void writesTheNewShapeAfterItsDdl() {
    try (var cluster = SimulatedCluster.builder().start()) {
      ShopWorkload shop = new ShopWorkload(cluster, 1);
      try (Hold unused = shop.runInBackground(500)) {
        shop.steps(50);
        shop.createReviews();
        shop.addCustomerTier();
        shop.dropOrderNote();
        shop.steps(200);
      }

      assertThat(shop.tables())
          .hasSize(5)
          .allSatisfy(table -> assertThat(table.rows()).isNotEmpty());
      assertThat(shop.customers().rows()).extracting(row -> row.get("tier")).contains("gold");
      assertThat(shop.orders().rows().get(0)).doesNotContainKey("note");
      assertThat(cluster.ledger().ddls())
          .extracting(CommittedDdl::sql)
          .endsWith(
              "ALTER TABLE `shop`.`customers` ADD COLUMN `tier` VARCHAR(10) NOT NULL DEFAULT 'basic'",
              "ALTER TABLE `shop`.`orders` DROP COLUMN `note`");
    }
  }

  private static List<Map<String, String>> images(long seed, boolean faults) {
    try (var cluster = SimulatedCluster.builder().start()) {
      ShopWorkload shop = new ShopWorkload(cluster, seed);
      for (int round = 0; round < 60; round++) {
        shop.steps(5);
        if (faults) {
          cluster.faults().injectRandom();
          cluster.gc().collect();
        }
      }
      return cluster.ledger().changes().stream().map(CommittedChange::after).toList();
    }
  }
}
