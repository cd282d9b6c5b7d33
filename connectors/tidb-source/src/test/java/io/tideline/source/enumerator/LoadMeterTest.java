package io.tideline.source.enumerator;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.source.event.LoadProgress;
import io.tideline.source.event.LoadProgress.Part;
import io.tideline.source.split.SnapshotId;
import io.tideline.source.transport.Messages.Scanned;
import java.time.Instant;
import org.junit.jupiter.api.Test;

class LoadMeterTest {
  private static final SnapshotId BIG = new SnapshotId("big", 1);
  private static final SnapshotId SMALL = new SnapshotId("small", 1);

  private long seconds = 1000;
  private final LoadMeter meter = new LoadMeter(() -> Instant.ofEpochSecond(seconds));

  @Test
  void theWholeKeepsAFinishedTableUntilAllHaveEnded() {
    meter.onDealt(BIG, 18);
    meter.onDealt(SMALL, 2);
    seconds += 10;
    meter.onScanned(BIG, new Scanned(300, 3));
    meter.onScanned(SMALL, new Scanned(200, 2));
    meter.onFinished(SMALL);

    assertThat(meter.progress().tables()).isEqualTo(1);
    assertThat(meter.progress().whole()).isEqualTo(new Part("", 20, 5, 50, 30));
    assertThat(meter.progress().largest()).containsExactly(new Part("big", 18, 3, 30, 50));

    meter.onFinished(BIG);
    assertThat(meter.progress()).isEqualTo(LoadProgress.NONE);
    meter.onDealt(new SnapshotId("big", 2), 4);
    assertThat(meter.progress().whole()).isEqualTo(new Part("", 4, 0, 0, LoadProgress.UNKNOWN));
  }

  @Test
  void regionsFromBeforeARestartAreDoneButDoNotRaiseTheRate() {
    meter.onDealt(BIG, 2);
    meter.onDealt(BIG, 3);
    seconds += 10;
    meter.onScanned(BIG, new Scanned(100, 1));
    meter.onCounted(BIG, 20);
    meter.onCounted(SMALL, 7);

    assertThat(meter.progress().whole()).isEqualTo(new Part("", 20, 16, 10, 40));
  }

  @Test
  void aTableThatWaitsItsTurnLeavesTheWholeWithoutAnEstimate() {
    meter.onOwed(SMALL);
    meter.onDealt(BIG, 2);
    seconds += 10;
    meter.onScanned(BIG, new Scanned(100, 1));

    assertThat(meter.progress().whole().secondsLeft()).isEqualTo(LoadProgress.UNKNOWN);
    assertThat(meter.progress().largest())
        .containsExactly(
            new Part("big", 2, 1, 10, 10), new Part("small", 0, 0, 0, LoadProgress.UNKNOWN));
  }

  @Test
  void ofManyTablesOnlyTheLargestAreNamed() {
    for (int regions = 1; regions <= 50; regions++) {
      meter.onDealt(new SnapshotId("t" + regions, 1), regions);
    }

    assertThat(meter.progress().tables()).isEqualTo(50);
    assertThat(meter.progress().largest()).hasSize(10).allMatch(table -> table.regions() > 40);
  }
}
