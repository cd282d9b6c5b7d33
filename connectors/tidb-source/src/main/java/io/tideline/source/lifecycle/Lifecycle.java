package io.tideline.source.lifecycle;

import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Collections;
import java.util.List;

/**
 * What errors, retries and progress do to a feed's state. It does no I/O. Flink's restart strategy
 * does the waiting, with the backoff given here.
 */
public final class Lifecycle {
  public static final Duration FIRST_BACKOFF = Duration.ofSeconds(10);
  public static final Duration LONGEST_BACKOFF = Duration.ofSeconds(30);
  public static final double BACKOFF_FACTOR = 2;
  public static final double BACKOFF_JITTER = 0.1;

  private final InstantSource clock;
  private FeedState state;
  private long checkpoint;
  private long checkpointAtTrouble;
  private Instant movedAt;
  private boolean movedSinceTrouble;

  /**
   * @param movedAt the last progress, which may lie before a restart
   */
  /**
   * How long a feed may stand still before it is in warning. Progress shows only every other
   * checkpoint or so.
   */
  public static Duration stallLimit(Duration checkpointInterval) {
    return Collections.max(List.of(Duration.ofMinutes(1), checkpointInterval.multipliedBy(4)));
  }

  public Lifecycle(FeedState state, long checkpoint, Instant movedAt, InstantSource clock) {
    this.state = state;
    this.checkpoint = checkpoint;
    this.checkpointAtTrouble = checkpoint;
    this.movedAt = movedAt;
    this.clock = clock;
  }

  public FeedState state() {
    return state;
  }

  public Instant movedAt() {
    return movedAt;
  }

  public Duration standstill() {
    return Duration.between(movedAt, clock.instant());
  }

  /** A snapshot or a large transaction moves while the checkpoint stands. */
  public void onMoved() {
    movedAt = clock.instant();
  }

  /**
   * A move that is known to be new. It ends a warning at the next checkpoint, even the same one.
   */
  public void onMovedOn() {
    onMoved();
    movedSinceTrouble = true;
  }

  public void onCheckpoint(long ts) {
    if (ts > checkpoint) {
      checkpoint = ts;
      onMoved();
    }
    if (state == FeedState.WARNING && (ts > checkpointAtTrouble || movedSinceTrouble)) {
      state = FeedState.NORMAL;
    }
  }

  /** An error that a retry may mend. */
  public void onError(Duration stuckAfter) {
    if (state.isActive()) {
      state = standstill().compareTo(stuckAfter) >= 0 ? FeedState.FAILED : FeedState.PENDING;
    }
  }

  public void onRetry() {
    if (state == FeedState.PENDING) {
      warn();
    }
  }

  /** A problem that the job reports while it goes on. */
  public void onProblem() {
    if (state == FeedState.NORMAL || state == FeedState.WARNING) {
      warn();
    }
  }

  /** The one error that a stopped feed does not ignore. */
  public void onOvertakenByGc() {
    if (state.isActive() || state == FeedState.STOPPED) {
      state = FeedState.FAILED;
    }
  }

  private void warn() {
    state = FeedState.WARNING;
    checkpointAtTrouble = checkpoint;
    movedSinceTrouble = false;
  }
}
