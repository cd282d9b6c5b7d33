package io.tideline.job.cli;

import io.tideline.job.cli.terminal.Exit;
import io.tideline.source.lifecycle.FeedState;
import io.tideline.tikv.Tso;
import java.io.IOException;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Looks at a feed again and again, for {@code query --watch} and {@code create --wait}. */
final class Following {
  private static final Duration INTERVAL = Duration.ofSeconds(2);

  private Following() {}

  static void untilItEnds(Invocation invocation, String id, Consumer<FeedStatus> show)
      throws IOException, InterruptedException {
    show.accept(follow(invocation, id, feed -> false, show));
  }

  /**
   * Returns once the destination has confirmed a ts, and all rows that were owed there.
   *
   * @param done what has happened whatever becomes of the load, with a place for the feed's id
   */
  static void untilLoaded(Invocation invocation, String id, long ts, String done)
      throws IOException, InterruptedException {
    // The last slice was read before the load was first seen to be over.
    long[] goal = {Long.MAX_VALUE};
    Predicate<FeedStatus> loaded =
        feed -> {
          boolean owes = feed.checkpointTs() < ts || feed.load().tables() > 0;
          goal[0] =
              owes
                  ? Long.MAX_VALUE
                  : Math.min(goal[0], Tso.of(feed.measuredAt().toEpochMilli(), 0));
          return feed.checkpointTs() >= goal[0];
        };
    String[] shown = {""};
    FeedStatus last =
        follow(
            invocation,
            id,
            loaded,
            feed -> {
              String line = describe(feed);
              if (!line.equals(shown[0])) {
                invocation.terminal.progress(line);
              }
              shown[0] = line;
            });
    if (!loaded.test(last) && last.state() != FeedState.FINISHED) {
      throw Exit.FAILED.because(
          "%s, and is %s before its existing rows were delivered.%s See tideline query."
              .formatted(done.formatted(id), last.state(), errorOf(last)));
    }
  }

  /** Returns the first status that is the goal or of a feed that has ended, without showing it. */
  private static FeedStatus follow(
      Invocation invocation, String id, Predicate<FeedStatus> goal, Consumer<FeedStatus> show)
      throws IOException, InterruptedException {
    FeedStatus feed = Observer.of(invocation, id);
    while (feed.state().isActive() && !goal.test(feed)) {
      show.accept(feed);
      Thread.sleep(INTERVAL.toMillis());
      feed = Observer.of(invocation, id);
    }
    return feed;
  }

  private static String describe(FeedStatus feed) {
    if (feed.state() != FeedState.NORMAL) {
      return "The feed's state is %s.%s".formatted(feed.state(), errorOf(feed));
    }
    return feed.load().tables() > 0
        ? new ShownLoad(feed.load()).summary()
        : "Waiting for a checkpoint";
  }

  private static String errorOf(FeedStatus feed) {
    return feed.error() == null ? "" : " " + feed.error().message();
  }
}
