package io.tideline.job.coordinator;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.source.event.LoadProgress;
import io.tideline.source.event.Progress;
import io.tideline.source.lifecycle.FeedState;
import java.time.Duration;
import java.time.Instant;
import org.apache.flink.metrics.groups.UnregisteredMetricsGroup;
import org.junit.jupiter.api.Test;

class FeedHealthTest {
  private Instant now = Instant.EPOCH;
  private final FeedHealth health =
      new FeedHealth(
          "Kafka", 100, false, Duration.ofMinutes(1), () -> now, new UnregisteredMetricsGroup());

  @Test
  void aStallIsAWarningUntilTheCheckpointMoves() {
    now = now.plusSeconds(50);
    health.onReport(new Progress.Report(now, 0, null, LoadProgress.NONE));
    now = now.plusSeconds(50);
    assertThat(health.state()).isEqualTo(FeedState.NORMAL);

    health.onReport(
        new Progress.Report(now.minusSeconds(50), 0, "The catalog waits.", LoadProgress.NONE));
    now = now.plusSeconds(11);
    assertThat(health.problem())
        .isEqualTo("The feed has made no progress since 1970-01-01T00:00:50Z. The catalog waits.");

    health.onConfirmed(101);
    assertThat(health.state()).isEqualTo(FeedState.NORMAL);
    assertThat(health.problem()).isEmpty();
  }

  @Test
  void aLoadThatMovesAgainIsNormalThoughItsCheckpointStands() {
    now = now.plusSeconds(1);
    health.onReport(new Progress.Report(now, 0, null, LoadProgress.NONE));
    now = now.plusSeconds(61);
    assertThat(health.state()).isEqualTo(FeedState.WARNING);
    health.onConfirmed(100);
    assertThat(health.state()).isEqualTo(FeedState.WARNING);

    health.onReport(new Progress.Report(now, 0, null, LoadProgress.NONE));
    health.onConfirmed(100);
    assertThat(health.state()).isEqualTo(FeedState.NORMAL);
  }

  @Test
  void aSilentKafkaIsAWarningUntilItAnswers() {
    health.onDestination("Kafka does not answer.");
    assertThat(health.state()).isEqualTo(FeedState.WARNING);
    assertThat(health.problem()).isEqualTo("Kafka does not answer.");

    health.onDestination(null);
    assertThat(health.state()).isEqualTo(FeedState.NORMAL);
  }
}
