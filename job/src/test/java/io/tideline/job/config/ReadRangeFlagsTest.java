package io.tideline.job.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tideline.core.settings.BadInputException;
import io.tideline.source.settings.ReadRange;
import java.time.Instant;
import java.time.ZoneId;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReadRangeFlagsTest {
  private static final long NOW = Instant.parse("2026-12-01T00:00:00Z").toEpochMilli() << 18;
  private static final ZoneId BERLIN = ZoneId.of("Europe/Berlin");

  @Test
  void existingRowsAreTheDefaultUnlessAStartIsGiven() {
    assertThat(resolve("", "0", "0"))
        .isEqualTo(new ReadRange(ReadRange.Startup.INITIAL, NOW, ReadRange.ENDLESS));
    assertThat(resolve("", "5", "9")).isEqualTo(new ReadRange(ReadRange.Startup.LATEST, 5, 9));
    assertThat(resolve("Initial", "5", "0").startup()).isEqualTo(ReadRange.Startup.INITIAL);
  }

  @ParameterizedTest
  @CsvSource({
    "2026-01-31 10:00:00, 2026-01-31T09:00:00Z",
    "2026-07-31T10:00, 2026-07-31T08:00:00Z",
    "2026-01-31 10:00:00.250 -05:00, 2026-01-31T15:00:00.250Z",
    "2026-10-25T02:30:00Z, 2026-10-25T02:30:00Z",
  })
  void aDateAndTimeIsInItsOffsetOrElseTheFeedsZone(String given, Instant meant) {
    assertThat(resolve("", given, "0").startTs()).isEqualTo(meant.toEpochMilli() << 18);
  }

  @ParameterizedTest
  @CsvSource({
    "earliest, 0, 0, 'must be initial, latest or snapshot'",
    "snapshot, 0, 9, Remove --target-ts",
    "'', 2026-01-31, 0, --start-ts must be a TSO",
    "'', -5, 0, --start-ts must be a TSO",
    "'', 0, 99999999999999999999, --target-ts must be a TSO",
    "'', 2026-10-25 02:30:00, 0, change of clocks",
    "'', 2026-03-29 02:30:00, 0, change of clocks",
    "'', 1969-01-01 00:00:00, 0, outside the years",
    "'', 0, 9999-01-01 00:00:00, outside the years",
    "'', 2027-01-01 00:00:00, 0, in the future",
    "'', 9, 5, before the start",
  })
  void refuses(String startup, String start, String target, String cause) {
    assertThatThrownBy(() -> resolve(startup, start, target))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining(cause);
  }

  @Test
  void aRestoreMayComeAfterItsTarget() {
    assertThat(ReadRangeFlags.parse("", "0", "", "5").resolve(NOW, BERLIN, true).targetTs())
        .isEqualTo(5);
  }

  private static ReadRange resolve(String startup, String start, String target) {
    return ReadRangeFlags.parse(startup, start, "", target).resolve(NOW, BERLIN, false);
  }
}
