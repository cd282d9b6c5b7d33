package io.tideline.source.enumerator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tideline.core.RunListener;
import io.tideline.core.destination.Coverage;
import io.tideline.source.decoded.OptionRemedies;
import io.tideline.source.settings.ReadRange;
import io.tideline.source.settings.SourceSettings;
import io.tideline.source.settings.StartOptions;
import io.tideline.source.split.SnapshotId;
import io.tideline.source.transport.Messages;
import io.tideline.source.transport.Messages.ReaderCheckpointed;
import io.tideline.source.transport.Messages.Scanned;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GlobalProgressTest {
  private static final Messages.Loads NO_LOADS =
      new Messages.Loads(List.of(), List.of(), false, new Coverage(0, 0, List.of()));
  private static final Instant LONG_AGO = Instant.parse("2020-01-01T00:00:00Z");

  @Test
  void theStandstillCountsAcrossRestoresButNotAcrossSubmissions() {
    assertThatThrownBy(restored(LONG_AGO)::onRestart)
        .rootCause()
        .hasMessageContaining("no progress since " + LONG_AGO);

    GlobalProgress resumed = restored(Instant.now());
    resumed.onRestart();
    assertThat(resumed.current().report().movedAt()).isAfter(LONG_AGO);
  }

  @ParameterizedTest
  @CsvSource({
    "100, false, false, 100, false",
    "101, false, false, 101, true",
    "200, true, false, 100, true",
    // A table that owes its existing rows stands one below the global checkpoint.
    "99, true, false, 200, true",
    "99, false, false, 200, false",
    "100, false, true, 200, true",
    // A reader that is ahead does not make up for one that stands.
    "200, false, true, 100, false"
  })
  void progressIsASnapshotOrTheSlowestPositionMoving(
      long ts, boolean snapshot, boolean slowest, long otherTs, boolean moved) {
    GlobalProgress progress = restored(LONG_AGO);
    SchemaTracker.Update schema = new SchemaTracker.Update(List.of(), 300, null);

    progress.onReport(
        0, new ReaderCheckpointed(otherTs, List.of(), NO_LOADS, Map.of(), false), 2, schema, null);
    progress.onReport(
        1,
        new ReaderCheckpointed(
            ts,
            List.of(),
            NO_LOADS,
            snapshot ? Map.of(new SnapshotId("t", 1), new Scanned(0, 0, 0)) : Map.of(),
            slowest),
        2,
        schema,
        null);

    assertThat(progress.current().report().movedAt().isAfter(LONG_AGO)).isEqualTo(moved);
    assertThat(progress.current().globalCheckpoint())
        .isEqualTo(Math.max(100, Math.min(ts, otherTs)));
  }

  private static GlobalProgress restored(Instant submittedAt) {
    StartOptions launch =
        new StartOptions(submittedAt, false, Duration.ofMinutes(30), List.of(), 0, false, null);
    ReadRange extent = new ReadRange(ReadRange.Startup.LATEST, 1, ReadRange.ENDLESS);
    return new GlobalProgress(
        new EnumeratorState("f", 1, 1, 100, List.of(), true, LONG_AGO, List.of()),
        new SourceSettings(
            "f",
            1,
            null,
            1,
            extent,
            null,
            null,
            launch,
            OptionRemedies.INSTANCE,
            RunListener.None.INSTANCE),
        List.of());
  }
}
