package io.tideline.tikv;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;

class TsoTest {
  @Test
  void putsMillisecondsAboveTheCounter() {
    assertThat(Tso.of(1_000, 5)).isEqualTo(262_144_005L);
    assertThat(Tso.describe(262_144_005L)).isEqualTo("262144005 (1970-01-01T00:00:01Z)");
  }

  @Test
  void goesBackNoFurtherThanZero() {
    assertThat(Tso.minus(Tso.of(1_000, 5), Duration.ofMillis(400))).isEqualTo(Tso.of(600, 5));
    assertThat(Tso.minus(Tso.of(1_000, 5), Duration.ofDays(1_000_000))).isZero();
  }
}
