package io.tideline.e2e.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

/** The feed in PD. */
class SafePointConformanceIT extends ScenarioTest {
  @Test
  void pdListsASafePointThatFollowsTheFeed() throws Exception {
    notes("idle");
    scenario.start();
    String id = "tideline-" + scenario.feed.id;
    long now = db.now();

    scenario.feed.await(
        "the safe point",
        () -> db.safePoints().containsKey(id) && db.safePoints().get(id).ts() > now);
    scenario.feed.await(
        "the start's entry to go",
        () -> db.safePoints().keySet().stream().noneMatch(key -> key.startsWith(id + ".")));

    Database.SafePoint listed = db.safePoints().get(id);
    assertThat(listed.timeToLive())
        .isBetween(Scenario.GC_TTL.minusMinutes(2), Scenario.GC_TTL.plusMinutes(1));
    scenario.feed.awaitWatermark(listed.ts());
  }

  @Test
  void aStartBehindGcIsRefusedAndLeavesNothingInPd() {
    scenario.feed.from(db.collectedTs());

    assertThatThrownBy(() -> scenario.feed.start(1))
        .hasMessageContaining("is behind TiDB's GC safe point");
    assertThat(db.safePoints().keySet()).noneMatch(id -> id.contains(scenario.feed.id));
  }
}
