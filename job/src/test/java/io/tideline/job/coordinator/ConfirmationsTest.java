package io.tideline.job.coordinator;

import static io.tideline.core.destination.Confirmation.EVERYTHING;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.core.destination.Confirmation;
import io.tideline.core.destination.Coverage;
import io.tideline.source.event.LoadProgress;
import io.tideline.source.event.Progress;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

class ConfirmationsTest {
  private final Confirmations confirmations = new Confirmations();

  @Test
  void everyCommitterMustReportTheSameCheckpoint() {
    confirmations.onBarrier(1, at(10));
    confirmations.onBarrier(2, at(20));

    assertThat(report(1, 0, 2, EVERYTHING)).isNull();
    assertThat(report(1, 0, 2, EVERYTHING)).isNull();
    assertThat(report(2, 0, 2, EVERYTHING)).isNull();
    assertThat(report(1, 1, 2, EVERYTHING)).isEqualTo(new Confirmations.Confirmed(at(10), 10));
    assertThat(report(2, 1, 2, EVERYTHING)).isEqualTo(new Confirmations.Confirmed(at(20), 20));
  }

  @Test
  void aLateReportCannotTakeProgressBack() {
    confirmations.onBarrier(1, at(10));
    confirmations.onBarrier(2, at(20));

    assertThat(report(2, 0, 1, EVERYTHING)).isEqualTo(new Confirmations.Confirmed(at(20), 20));
    assertThat(report(1, 0, 1, EVERYTHING)).isNull();
  }

  @Test
  void aReportFromBeforeTheRestoreConfirmsNothing() {
    confirmations.onBarrier(8, at(80));

    assertThat(report(7, 0, 1, EVERYTHING)).isNull();
  }

  @Test
  void aSubtaskThatHoldsChangesBackBoundsTheConfirmationUntilItReportsAgain() {
    confirmations.onBarrier(1, at(10));
    assertThat(report(1, 0, 2, EVERYTHING)).isNull();

    assertThat(report(1, 1, 2, 7)).isEqualTo(new Confirmations.Confirmed(at(10), 7));
    assertThat(report(1, 1, 2, EVERYTHING)).isEqualTo(new Confirmations.Confirmed(at(10), 10));
  }

  private Confirmations.Confirmed report(long checkpoint, int subtask, int subtasks, long through) {
    return confirmations.onReport(new Confirmation(checkpoint, subtask, subtasks, through));
  }

  private static Progress at(long ts) {
    return new Progress(
        ts,
        null,
        false,
        new Coverage(0, 0, List.of()),
        new Progress.Report(Instant.EPOCH, 0, null, LoadProgress.NONE));
  }
}
