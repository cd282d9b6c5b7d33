package io.tideline.source.enumerator;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.source.event.LoadProgress;
import io.tideline.source.event.LoadProgress.Part;
import io.tideline.source.transport.Messages.Scanned;
import java.time.Instant;
import org.junit.jupiter.api.Test;

class LoadMeterTest {
  private static final String BIG = "big";
  private static final String SMALL = "small";

  private long seconds = 1000;
  private final LoadMeter meter = new LoadMeter(() -> Instant.ofEpochSecond(seconds));

  @Test
  void theWholeKeepsAFinishedTableUntilAllHaveEnded() {
    meter.onPlanned(BIG, 18, 18);
    meter.onPlanned(SMALL, 2, 2);
    seconds += 10;
    meter.onScanned(BIG, new Scanned(300, 3, 0));
    meter.onScanned(SMALL, new Scanned(200, 2, 0));
    meter.onFinished(SMALL);

    assertThat(meter.progress().tables()).isEqualTo(1);
    assertThat(meter.progress().whole()).isEqualTo(new Part("", 20, 5, 50, 30));
    assertThat(meter.progress().largest()).containsExactly(new Part("big", 18, 3, 30, 50));

    meter.onFinished(BIG);
    assertThat(meter.progress()).isEqualTo(LoadProgress.NONE);
    meter.onPlanned(BIG, 4, 4);
    assertThat(meter.progress().whole()).isEqualTo(new Part("", 4, 0, 0, LoadProgress.UNKNOWN));
  }

  @Test
  void regionsFromBeforeARestartAreDoneButDoNotRaiseTheRate() {
    meter.onPlanned(BIG, 20, 5);
    seconds += 10;
    meter.onScanned(BIG, new Scanned(100, 1, 0));
    meter.onPlanned(BIG, 20, 4);

    assertThat(meter.progress().whole()).isEqualTo(new Part("", 20, 16, 10, 40));
  }

  @Test
  void aTableThatWaitsItsTurnLeavesTheWholeWithoutAnEstimate() {
    meter.onOwed(SMALL);
    meter.onPlanned(BIG, 2, 2);
    seconds += 10;
    meter.onScanned(BIG, new Scanned(100, 1, 0));

    assertThat(meter.progress().whole().secondsLeft()).isEqualTo(LoadProgress.UNKNOWN);
    assertThat(meter.progress().largest())
        .containsExactly(
            new Part("big", 2, 1, 10, 10), new Part("small", 0, 0, 0, LoadProgress.UNKNOWN));
  }

  @Test
  void ofManyTablesOnlyTheLargestAreNamed() {
    for (int regions = 1; regions <= 50; regions++) {
      meter.onPlanned("t" + regions, regions, regions);
    }

    assertThat(meter.progress().tables()).isEqualTo(50);
    assertThat(meter.progress().largest()).hasSize(10).allMatch(table -> table.regions() > 40);
  }
}
