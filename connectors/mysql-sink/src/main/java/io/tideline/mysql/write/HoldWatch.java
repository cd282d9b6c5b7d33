package io.tideline.mysql.write;

import io.tideline.core.destination.Feed;
import io.tideline.mysql.config.MysqlSettings;
import io.tideline.mysql.jdbc.Link;
import io.tideline.mysql.jdbc.Session;
import io.tideline.mysql.progress.FeedRow;
import io.tideline.mysql.progress.NameRow;
import io.tideline.tikv.Threads;
import io.tideline.tikv.Tso;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Follows the timestamp at which all tables must stand still, for a syncpoint or for {@code
 * tideline verify}. A hold that cannot be met soon is given up, since the tables' backlogs grow
 * meanwhile.
 */
final class HoldWatch implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(HoldWatch.class);

  private record Reached(long ts, long sinceNanos, boolean urgent) {}

  private final Feed feed;
  private final MysqlSettings settings;
  private final Duration patience;
  private final Link link;
  private final ScheduledExecutorService thread = Threads.single("mysql-holds");
  private volatile long limit = Long.MAX_VALUE;
  private volatile Reached reached = new Reached(0, 0, false);

  HoldWatch(Feed feed, MysqlSettings settings, Duration patience) {
    this.feed = feed;
    this.settings = settings;
    this.patience = patience;
    link = new Link(settings.access());
  }

  @SuppressWarnings("FutureReturnValueIgnored") // A look that fails is repeated.
  void start(FeedRow row) {
    limit = row.hold();
    thread.scheduleWithFixedDelay(this::look, 1, 1, TimeUnit.SECONDS);
  }

  long limit() {
    return limit;
  }

  /**
   * Whether work at a commit ts must wait. Call on the task thread.
   *
   * @param urgent whether a checkpoint waits for that work, so that the hold could never end
   */
  boolean stops(long commitTs, boolean urgent) {
    long at = limit;
    if (commitTs > at && (reached.ts != at || (urgent && !reached.urgent))) {
      reached = new Reached(at, System.nanoTime(), urgent);
    }
    return commitTs > at;
  }

  /** For the end of the input, after which no checkpoint may come. */
  void giveUp() {
    reached = new Reached(limit, System.nanoTime(), true);
  }

  @Override
  public void close() {
    link.close();
    Threads.stop(thread);
  }

  private void look() {
    try {
      limit = link.once(this::nextLimit);
    } catch (SQLException | RuntimeException e) {
      // The writers and each checkpoint meet the same trouble, and report it.
      LOG.debug("The feed's row in the target cannot be read.");
    }
  }

  private long nextLimit(Session session) throws SQLException {
    FeedRow row = FeedRow.read(session, feed.id());
    Reached held = reached;
    if (row == null || row.epoch() != feed.epoch()) {
      return limit;
    }
    if (held.ts == row.hold()
        && held.ts != Long.MAX_VALUE
        && (held.urgent
            || System.nanoTime() - held.sinceNanos > patience.toNanos()
            || NameRow.isAnyLoading(session, feed.id()))) {
      LOG.warn(
          "The tables go on past {} without a consistent cut: one of them is loading, or far behind.",
          Tso.describe(held.ts));
      FeedRow.moveVerifyHold(session, feed.id(), held.ts, 0);
      MysqlSettings.Syncpoints syncpoints = settings.syncpoints();
      FeedRow.moveSyncpoint(
          session,
          feed.id(),
          held.ts,
          syncpoints == null ? 0 : syncpoints.next(held.ts, feed.upstream()));
      return nextLimit(session);
    }
    return row.hold();
  }
}
