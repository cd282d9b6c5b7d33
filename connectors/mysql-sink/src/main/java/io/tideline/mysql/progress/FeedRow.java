package io.tideline.mysql.progress;

import io.tideline.mysql.jdbc.Session;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * A feed's own row in the target.
 *
 * @param origin the epoch of the last start without state, from which all its progress counts
 * @param epoch that of the newest job
 * @param stamp counts checkpoints
 * @param confirmedTs the target has every change up to here
 * @param syncTs the next syncpoint, above which no change may be applied; zero for none
 * @param verifyTs the same for {@code tideline verify}
 */
public record FeedRow(
    long version,
    long clusterId,
    long origin,
    long epoch,
    long stamp,
    long confirmedTs,
    long syncTs,
    long verifyTs) {
  private static final String SELECT =
      "SELECT version, cluster_id, origin, epoch, stamp, confirmed_ts, sync_ts, verify_ts FROM tideline_cdc.feeds WHERE feed = ?";

  public static @Nullable FeedRow read(Session session, String feed) throws SQLException {
    return first(session, SELECT, feed);
  }

  public static @Nullable FeedRow lock(Session session, String feed) throws SQLException {
    return first(session, SELECT + " FOR UPDATE", feed);
  }

  /** The highest commit ts that has left a trace in any of the feed's tables. */
  public static long furthest(Session session, String feed) throws SQLException {
    return Math.max(
        session.number(
            "SELECT MAX(GREATEST(change_ts, intent_ts, load_ts)) FROM tideline_cdc.names WHERE feed = ?",
            feed),
        session.number("SELECT MAX(commit_ts) FROM tideline_cdc.lanes WHERE feed = ?", feed));
  }

  public static void confirm(Session session, String feed, long ts) throws SQLException {
    session.update(
        "UPDATE tideline_cdc.feeds SET confirmed_ts = GREATEST(confirmed_ts, ?) WHERE feed = ?",
        ts,
        feed);
  }

  public static void moveSyncpoint(Session session, String feed, long from, long to)
      throws SQLException {
    session.update(
        "UPDATE tideline_cdc.feeds SET sync_ts = ? WHERE feed = ? AND sync_ts = ?", to, feed, from);
  }

  /** Returns false if the hold was not at {@code from}. */
  public static boolean moveVerifyHold(Session session, String feed, long from, long to)
      throws SQLException {
    return session.update(
            "UPDATE tideline_cdc.feeds SET verify_ts = ? WHERE feed = ? AND verify_ts = ?",
            to,
            feed,
            from)
        > 0;
  }

  /** No change above this may be applied for now. */
  public long hold() {
    return Math.min(
        syncTs == 0 ? Long.MAX_VALUE : syncTs, verifyTs == 0 ? Long.MAX_VALUE : verifyTs);
  }

  /** Why a feed of the given cluster, zero if unknown, must not use this row; else null. */
  public @Nullable String refusalOf(String feed, long ownClusterId) {
    if (version > ProgressTables.VERSION) {
      return "The progress of feed %s in the target has version %d, and this Tideline reads up to %d. Use the release that wrote it, or a newer one."
          .formatted(feed, version, ProgressTables.VERSION);
    }
    return clusterId == 0 || ownClusterId == 0 || clusterId == ownClusterId
        ? null
        : "A feed %s of another TiDB cluster writes to this target. Choose another --changefeed-id, or remove that feed."
            .formatted(feed);
  }

  private static @Nullable FeedRow first(Session session, String sql, String feed)
      throws SQLException {
    return session
        .query(
            sql,
            row ->
                new FeedRow(
                    row.getLong(1),
                    row.getLong(2),
                    row.getLong(3),
                    row.getLong(4),
                    row.getLong(5),
                    row.getLong(6),
                    row.getLong(7),
                    row.getLong(8)),
            feed)
        .stream()
        .findFirst()
        .orElse(null);
  }
}
