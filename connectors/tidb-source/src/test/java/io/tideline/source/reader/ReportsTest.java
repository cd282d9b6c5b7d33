package io.tideline.source.reader;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.source.split.SnapshotId;
import io.tideline.source.transport.Messages.ReaderCheckpointed;
import io.tideline.source.transport.Messages.Scanned;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ReportsTest {
  private final Reports reports = new Reports();

  @Test
  void aCompletedCheckpointSpeaksForEarlierOnesButNotLaterOnes() {
    reports.onCheckpoint(1, report(10, "a"), false);
    reports.onCheckpoint(2, report(20, "b"), false);
    reports.onCheckpoint(3, report(30, "c"), false);

    ReaderCheckpointed second = reports.onComplete(2);

    assertThat(second.ts()).isEqualTo(20);
    assertThat(second.scanned().keySet())
        .extracting(SnapshotId::name)
        .containsExactlyInAnyOrder("a", "b");
    assertThat(reports.onComplete(1)).isNull();
  }

  @Test
  void theEndTakesTwoCompletedCheckpointsBehindItsNews() {
    for (int id = 1; id <= 3; id++) {
      assertThat(reports.mayEnd()).isFalse();
      reports.onCheckpoint(id, report(10, "a"), id > 1);
      reports.onComplete(id);
    }

    assertThat(reports.mayEnd()).isTrue();
  }

  @Test
  void rowsReadBeforeAnAbortedCheckpointStillCountAsAMove() {
    SnapshotId id = new SnapshotId("t", 1);
    for (int checkpoint = 0; checkpoint < 2; checkpoint++) {
      reports.onCheckpoint(
          checkpoint,
          new ReaderCheckpointed(9, List.of(), null, Map.of(id, new Scanned(5, 1, 1)), false),
          false);
    }
    reports.onCheckpoint(2, report(9, "a"), false);

    assertThat(reports.onComplete(2).scanned()).containsEntry(id, new Scanned(10, 2, 2));
  }

  private static ReaderCheckpointed report(long ts, String scanned) {
    return new ReaderCheckpointed(
        ts, List.of(), null, Map.of(new SnapshotId(scanned, 1), new Scanned(1, 1, 0)), false);
  }
}
