package io.tideline.source.reader;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.source.settings.ScanRate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class StorePaceTest {
  private static final long SECOND = 1_000_000_000;
  private long now;
  private final StorePace pace = new StorePace(ScanRate.upTo(1000));

  @Test
  void readsOfOneStoreQueueUpAndOthersDoNot() {
    assertThat(pace.dueNanos(1, 1000, false, 0)).isEqualTo(SECOND);
    assertThat(pace.dueNanos(1, 2000, false, 0)).isEqualTo(3 * SECOND);
    assertThat(pace.dueNanos(2, 1000, false, 0)).isEqualTo(SECOND);
  }

  @Test
  void aNewRateCountsForLaterReads() {
    pace.dueNanos(1, 1000, false, 0);
    pace.setRate(ScanRate.upTo(4000));

    assertThat(pace.dueNanos(1, 4000, false, 0)).isEqualTo(2 * SECOND);
  }

  @Test
  void idleTimeEarnsNoBurst() {
    pace.dueNanos(1, 1000, false, 0);

    assertThat(pace.dueNanos(1, 1000, false, 60 * SECOND)).isEqualTo(61 * SECOND);
  }

  @Test
  void theRateRisesToTheCapAndFallsToTheBaseForABusyStoreAlone() {
    pace.setRate(new ScanRate(1000, 4000));
    assertThat(pace.isAboveBase()).isFalse();
    assertThat(IntStream.range(0, 4).mapToObj(unused -> millisFor4000(1, false)))
        .containsExactly(4000L, 2000L, 1000L, 1000L);
    assertThat(pace.isAboveBase()).isTrue();

    assertThat(IntStream.range(0, 4).mapToObj(unused -> millisFor4000(1, true)))
        .containsExactly(1000L, 2000L, 4000L, 4000L);
    assertThat(pace.isAboveBase()).isFalse();
    millisFor4000(1, false);
    millisFor4000(2, false);
    assertThat(millisFor4000(1, false)).isEqualTo(3636);
    assertThat(millisFor4000(2, false)).isEqualTo(2000);
  }

  private long millisFor4000(long store, boolean busy) {
    now += 100 * SECOND;
    return (pace.dueNanos(store, 4000, busy, now) - now) / 1_000_000;
  }
}
