package io.tideline.source.reader;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class StorePaceTest {
  private static final long SECOND = 1_000_000_000;
  private final StorePace pace = new StorePace(1000);

  @Test
  void readsOfOneStoreQueueUpAndOthersDoNot() {
    assertThat(pace.dueNanos(1, 1000, 0)).isEqualTo(SECOND);
    assertThat(pace.dueNanos(1, 2000, 0)).isEqualTo(3 * SECOND);
    assertThat(pace.dueNanos(2, 1000, 0)).isEqualTo(SECOND);
  }

  @Test
  void aNewRateCountsForLaterReads() {
    pace.dueNanos(1, 1000, 0);
    pace.setRate(4000);

    assertThat(pace.dueNanos(1, 4000, 0)).isEqualTo(2 * SECOND);
  }

  @Test
  void idleTimeEarnsNoBurst() {
    pace.dueNanos(1, 1000, 0);

    assertThat(pace.dueNanos(1, 1000, 60 * SECOND)).isEqualTo(61 * SECOND);
  }
}
