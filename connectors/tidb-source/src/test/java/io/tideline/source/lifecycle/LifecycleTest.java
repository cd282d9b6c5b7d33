package io.tideline.source.lifecycle;

import static io.tideline.source.lifecycle.FeedState.FAILED;
import static io.tideline.source.lifecycle.FeedState.NORMAL;
import static io.tideline.source.lifecycle.FeedState.PENDING;
import static io.tideline.source.lifecycle.FeedState.WARNING;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LifecycleTest {
  private static final Duration STUCK = Duration.ofMinutes(30);

  private Instant now = Instant.EPOCH;
  private final Lifecycle feed = in(NORMAL);

  @Test
  void aRetriedFeedIsNormalOnlyPastItsLastRetryAndItsLastProblem() {
    feed.onError(STUCK);
    assertThat(feed.state()).isEqualTo(PENDING);
    feed.onRetry();
    feed.onCheckpoint(100);
    feed.onMoved();
    assertThat(feed.state()).isEqualTo(WARNING);
    feed.onCheckpoint(101);
    assertThat(feed.state()).isEqualTo(NORMAL);

    feed.onProblem();
    feed.onCheckpoint(101);
    assertThat(feed.state()).isEqualTo(WARNING);
    feed.onCheckpoint(102);
    assertThat(feed.state()).isEqualTo(NORMAL);
  }

  @Test
  void aLoadThatMovesAgainIsNormalAtItsNextCheckpoint() {
    feed.onMovedOn();
    feed.onProblem();
    feed.onCheckpoint(100);
    assertThat(feed.state()).isEqualTo(WARNING);

    feed.onMovedOn();
    assertThat(feed.state()).isEqualTo(WARNING);
    feed.onCheckpoint(100);
    assertThat(feed.state()).isEqualTo(NORMAL);
  }

  @Test
  void errorsWithoutProgressFailTheFeedAcrossRetries() {
    pass(STUCK.minusSeconds(1));
    feed.onError(STUCK);
    feed.onRetry();
    feed.onCheckpoint(100);
    pass(Duration.ofSeconds(1));
    feed.onError(STUCK);

    assertThat(feed.state()).isEqualTo(FAILED);
  }

  @Test
  void anIdleFeedAndAMovingSnapshotAreNeverStuck() {
    for (int round = 1; round <= 10; round++) {
      pass(STUCK.minusSeconds(1));
      feed.onError(STUCK);
      assertThat(feed.state()).isEqualTo(PENDING);
      feed.onRetry();
      if (round % 2 == 0) {
        feed.onMoved();
      } else {
        feed.onCheckpoint(100 + round);
      }
    }
  }

  @ParameterizedTest
  @CsvSource({"STOPPED, FAILED", "FAILED, FAILED", "FINISHED, FINISHED", "REMOVED, REMOVED"})
  void anEndedFeedIgnoresAllButGc(FeedState state, FeedState afterGc) {
    Lifecycle ended = in(state);
    pass(STUCK);
    ended.onError(STUCK);
    ended.onRetry();
    ended.onProblem();
    ended.onCheckpoint(200);
    assertThat(ended.state()).isEqualTo(state);

    ended.onOvertakenByGc();
    assertThat(ended.state()).isEqualTo(afterGc);
  }

  private Lifecycle in(FeedState state) {
    return new Lifecycle(state, 100, now, () -> now);
  }

  private void pass(Duration time) {
    now = now.plus(time);
  }
}
