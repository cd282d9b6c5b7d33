package io.tideline.simulator;

import static io.tideline.simulator.types.Columns.integer;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.tideline.simulator.core.Hold;
import io.tideline.simulator.tidb.Transaction;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class SimulatorGcTest extends SimulatorCase {
  @Test
  void strictModeFailsAReadBelowTheSafePoint() {
    long safePoint = sim.gc().collect();
    stored(table.id(), safePoint);
    assertThat(sim.takeViolations()).isEmpty();

    stored(table.id(), safePoint - 1);
    assertThatThrownBy(sim::close)
        .isInstanceOf(AssertionError.class)
        .hasMessageContaining("KvScan at " + (safePoint - 1) + ", below the GC safe point");
  }

  @Test
  void strictModeFailsASubscriptionBelowTheSafePoint() {
    long safePoint = sim.gc().collect();
    fed(table.id(), safePoint);
    assertThat(sim.takeViolations()).isEmpty();

    fed(table.id(), safePoint - 1);
    assertThatThrownBy(sim::close)
        .isInstanceOf(AssertionError.class)
        .hasMessageContaining("a subscription at " + (safePoint - 1) + ", below the GC safe point");
  }

  @Test
  void strictModeFailsASubscriptionThatGcOvertakesInTheQueue() {
    WireFeed feed = wire.open(rangeOf(table));
    try (Hold unused = sim.faults().queueScans(table)) {
      feed.send(feed.request(sim.now()));
      sim.feeds().awaitQueued(table);
      sim.gc().collect();
    }
    feed.scanRows();
    assertThat(sim.takeViolations()).singleElement().asString().contains("below the GC safe point");
  }

  @Test
  void collectedVersionsAreMissingWithoutAnError() {
    restart(SimulatedCluster.builder().strict(false));
    long start = sim.now();
    long inserted = insert(table, 1, 2, 3);
    sim.begin().update(table, 1, "v", "second").delete(table, 2).commit();
    long defined = sim.now();
    table.addColumn(integer("extra"));
    assertThat(stored(table.id(), inserted)).containsExactly(1L, 2L, 3L);
    assertThat(fed(table.id(), start)).hasSize(5);
    assertThat(definition("t", defined).get("cols")).hasSize(2);

    sim.gc().collect();

    assertThat(stored(table.id(), inserted)).containsExactly(3L);
    assertThat(wire.changesAfter(rangeOf(table), start))
        .extracting(row -> idOf(row.getKey()), row -> row.getOldValue().size())
        .containsExactly(tuple(1L, 0), tuple(3L, 0));
    assertThat(definition("t", defined).isMissingNode()).isTrue();
    assertThat(stored(table.id(), sim.now())).containsExactly(1L, 3L);
  }

  @Test
  void servicesAndRunningTransactionsHoldGcBack() {
    long position = insert(table, 1);
    sim.gc().setServicePoint("service", position, Duration.ofMinutes(1));
    sim.begin().delete(table, 1).commit();
    Transaction running = sim.begin();

    assertThat(sim.gc().collect()).isEqualTo(position);
    assertThat(stored(table.id(), position)).containsExactly(1L);

    sim.advanceClock(Duration.ofMinutes(2));
    assertThat(sim.gc().collect()).isEqualTo(running.startTs() - 1);
  }

  @Test
  void resolvesOldLocksAndDestroysDroppedTables() {
    sim.begin().insert(table, 1, "a").insert(table, 2, "b").commitPrimary();
    sim.begin().insert(table, 3, "c").prewrite().abandon();
    sim.gc().collect();
    assertThat(sim.locks(table)).isZero();

    table.drop();
    assertThat(stored(table.id(), sim.now())).containsExactly(1L, 2L);
    sim.gc().collect();
    assertThat(stored(table.id(), sim.now())).isEmpty();
  }
}
