package io.tideline.source.enumerator;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.codec.catalog.SchemaChange;
import io.tideline.codec.catalog.TableDefinition;
import io.tideline.core.destination.Coverage;
import io.tideline.source.event.LoadProgress;
import io.tideline.source.event.Progress;
import io.tideline.source.settings.ReadRange;
import io.tideline.source.split.ScheduledChange;
import io.tideline.source.split.TableLoad;
import io.tideline.source.split.TableSplit;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

class OpeningsTest {
  private static final List<ScheduledChange> SCHEMAS =
      List.of(table("known", 10), table("added", 10), table("later", 12));

  @Test
  void aFirstLoadThatAnEarlierReleaseStoredUnopenedIsStillOwed() {
    assertThat(
            restored(11, ReadRange.Startup.LATEST)
                .complete(List.of(TableSplit.fresh("known")), SCHEMAS, at(false)))
        .containsExactly(
            TableSplit.opening("known", 10, true), TableSplit.opening("added", 10, false));
  }

  @Test
  void aTableThatIsAddedToAFeedAtItsEndIsOwedLater() {
    Openings openings = restored(1, ReadRange.Startup.INITIAL);
    TableSplit known = TableSplit.opening("known", 10, false);

    assertThat(openings.complete(List.of(known), SCHEMAS, at(true))).containsExactly(known);
    assertThat(openings.begun(SCHEMAS, at(true))).containsExactly("known");
  }

  @Test
  void aTableThatIsAddedBehindAWatermarkReadsNothingThere() {
    assertThat(restored(1, ReadRange.Startup.INITIAL).complete(List.of(), SCHEMAS, at(false, 11)))
        .extracting(TableSplit::load)
        .containsExactly(TableLoad.SKIPS_FIRST_SLICE, TableLoad.SKIPS_FIRST_SLICE);
  }

  private static Openings restored(long startTs, ReadRange.Startup startup) {
    return new Openings(
        new EnumeratorState("f", 1, startTs, 10, List.of(), true, Instant.EPOCH, List.of()),
        new ReadRange(startup, startTs, ReadRange.ENDLESS));
  }

  private static Progress at(boolean finished) {
    return at(finished, 10);
  }

  private static Progress at(boolean finished, long othersTs) {
    return new Progress(
        10,
        null,
        finished,
        new Coverage(0, othersTs, List.of()),
        new Progress.Report(Instant.EPOCH, 0, null, LoadProgress.NONE));
  }

  private static ScheduledChange table(String name, long ts) {
    TableDefinition table = new TableDefinition("db", "{}".getBytes(UTF_8), List.of(1L));
    return new ScheduledChange(new SchemaChange(name, ts, table, null), List.of());
  }
}
