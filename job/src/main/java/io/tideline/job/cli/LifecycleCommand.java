package io.tideline.job.cli;

import static io.tideline.source.lifecycle.FeedState.FAILED;
import static io.tideline.source.lifecycle.FeedState.FINISHED;
import static io.tideline.source.lifecycle.FeedState.NORMAL;
import static io.tideline.source.lifecycle.FeedState.STOPPED;
import static io.tideline.source.lifecycle.FeedState.WARNING;

import io.tideline.source.lifecycle.FeedState;
import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Collectors;

/** What an operator can ask of a feed, and in which states. */
public enum LifecycleCommand {
  PAUSE,
  RESUME,
  UPDATE,
  BACKFILL,
  SAVEPOINT,
  REMOVE;

  public Optional<String> refusalIn(FeedState state) {
    if (worksIn(state)) {
      return Optional.empty();
    }
    return Optional.of(
        "it is %s, and %s works only in these states: %s"
            .formatted(
                state,
                name().toLowerCase(Locale.ROOT),
                Arrays.stream(FeedState.values())
                    .filter(this::worksIn)
                    .map(FeedState::toString)
                    .collect(Collectors.joining(", "))));
  }

  private boolean worksIn(FeedState state) {
    return switch (this) {
      case PAUSE -> state.isActive();
      case RESUME -> state == STOPPED || state == FAILED || state == FINISHED;
      case UPDATE -> state != FeedState.REMOVED;
      case BACKFILL -> state != FeedState.REMOVED && state != FINISHED;
      case SAVEPOINT -> state == NORMAL || state == WARNING;
      case REMOVE -> true;
    };
  }
}
