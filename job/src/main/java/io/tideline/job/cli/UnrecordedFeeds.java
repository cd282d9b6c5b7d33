package io.tideline.job.cli;

import io.tideline.job.cli.flink.EmbeddedFeed;
import io.tideline.source.gc.FeedEntry;
import io.tideline.tikv.pd.PdClient;
import io.tideline.tikv.pd.ServiceEntry;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Finds the feeds that have neither a record nor a job of their own. Asks once for all of them. */
final class UnrecordedFeeds {
  /** A little over two checkpoints at the default interval. */
  private static final Duration WATCH = Duration.ofSeconds(12);

  private final Invocation invocation;
  private @Nullable Map<String, EmbeddedFeed> embedded;
  private @Nullable List<ServiceEntry> firstSeen;
  private long watchedUntil;

  UnrecordedFeeds(Invocation invocation) {
    this.invocation = invocation;
  }

  Map<String, EmbeddedFeed> inOtherJobs() throws IOException, InterruptedException {
    if (embedded == null) {
      embedded =
          invocation.hasFlink()
              ? EmbeddedFeed.allIn(invocation.flink(), invocation.waiter)
              : Map.of();
    }
    return embedded;
  }

  /** Whether a job that Flink does not show is moving the feed's safe point. */
  boolean isMoving(String id, PdClient pd) throws IOException, InterruptedException {
    if (firstSeen == null) {
      firstSeen = pd.serviceEntries();
      watchedUntil = System.nanoTime() + WATCH.toNanos();
    }
    List<ServiceEntry> before = firstSeen;
    return invocation
        .waiter
        .atMost(Duration.ofNanos(watchedUntil - System.nanoTime()))
        .until(
            "the safe point of " + id + " to move",
            () ->
                FeedEntry.of(pd, id).stream().anyMatch(entry -> !before.contains(entry.stored())));
  }
}
