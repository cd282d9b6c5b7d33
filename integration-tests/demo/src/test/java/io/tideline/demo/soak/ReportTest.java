package io.tideline.demo.soak;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.tideline.harness.destination.Cut;
import io.tideline.harness.validate.Verdict;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ReportTest {
  @Test
  void aPlanFollowsFromItsSeedAndHasEveryKind() {
    assertThat(Fault.plan(5, 28, true, Set.of()))
        .isEqualTo(Fault.plan(5, 28, true, Set.of()))
        .isNotEqualTo(Fault.plan(10, 28, true, Set.of()))
        .containsAll(
            Stream.of(Fault.values())
                .filter(fault -> fault != Fault.FULL_DISK && fault.cut == null)
                .toList());
    assertThat(Fault.plan(5, 28, true, Set.of()).contains(Fault.FULL_DISK))
        .isEqualTo(FullDisk.isPossible());
    assertThat(Fault.plan(7, 100, false, Set.of()))
        .hasSize(100)
        .doesNotContain(Fault.KILL, Fault.KILL_JOB_MANAGER, Fault.HUGE_TRANSACTION);
  }

  @Test
  void cutsJoinOnlyThePlansOfADestinationThatHasThem() {
    assertThat(Fault.plan(5, 33, true, EnumSet.allOf(Cut.class)))
        .containsAll(EnumSet.complementOf(EnumSet.of(Fault.FULL_DISK)));
    assertThat(Fault.plan(5, 100, true, Set.of())).allMatch(fault -> fault.cut == null);
  }

  /** A seed that once found a fault must stay a test of it. */
  @Test
  void aSeedKeepsItsPlanForKafka() {
    assumeTrue(FullDisk.isPossible());
    assertThat(Fault.plan(1, 8, false, Set.of()).toString())
        .isEqualTo(
            "[FULL_DISK, TASK_FAILURE, PD_OUTAGE, LONG_TRANSACTION, CANCEL, REGION_TROUBLE, TASK_FAILURE, SILENT_REGION]");
    assertThat(Fault.plan(5, 8, true, Set.of()).toString())
        .isEqualTo(
            "[PD_OUTAGE, KILL, STORE_RESTART, HUGE_TRANSACTION, PD_ELECTION, PAUSE, CANCEL, SAVEPOINT]");
    assertThat(Fault.DESTINATION_DOWN.label("Kafka")).isEqualTo("kafka-down");
  }

  @Test
  void aFailureShowsItsSeedAndHistory() {
    assertThat(outcome(7, "total: off").report("--kill"))
        .containsSubsequence("seed 7 FAILED", "total: off", "a split", "soak --seed 7 --kill");
  }

  @Test
  void theLastLineIsCleanOnlyIfEverySeedPassed() {
    Tally tally = new Tally("Kafka");
    assertThat(tally.ok()).isFalse();

    tally.add(outcome(1));
    assertThat(tally.ok()).isTrue();
    assertThat(tally.lines())
        .endsWith("committed=5 delivered=5 missing=0 duplicated=0 out-of-order=0");

    tally.add(outcome(2, "the safe point has passed"));
    assertThat(tally.ok()).isFalse();
    assertThat(tally.lines())
        .last()
        .asString()
        .startsWith("committed=10")
        .endsWith(" failed-seeds=2");
  }

  private static Outcome outcome(long seed, String... problems) {
    return new Outcome(
        seed,
        new Verdict(5, 5, 0, 0, 0, List.of()),
        List.of(problems),
        Map.of(Fault.SPLIT, 1),
        Map.of(),
        List.of("a split"),
        Duration.ZERO);
  }
}
