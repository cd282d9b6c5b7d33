package io.tideline.mysql.write;

import io.tideline.core.destination.Coverage;
import io.tideline.core.destination.DestinationControl;
import io.tideline.core.destination.DestinationException;
import io.tideline.core.destination.Feed;
import io.tideline.core.settings.CredentialException;
import io.tideline.mysql.config.MysqlSettings;
import io.tideline.mysql.jdbc.Errors;
import io.tideline.mysql.jdbc.Link;
import io.tideline.mysql.jdbc.Session;
import io.tideline.mysql.progress.FeedRow;
import io.tideline.mysql.progress.NameRow;
import java.sql.SQLException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Writes confirmed progress into the feed's row, and records each syncpoint that it reaches. */
final class MysqlControl implements DestinationControl {
  /** What TiCDC calls its cluster and a feed's namespace unless it is told otherwise. */
  private static final String DEFAULT = "default";

  private final Feed feed;
  private final MysqlSettings settings;
  private final Link link;
  private boolean hasSyncpointTable;

  MysqlControl(Feed feed, MysqlSettings settings) {
    this.feed = feed;
    this.settings = settings;
    link = new Link(settings.access());
  }

  /** TiCDC's table, which sync-diff-inspector and users' queries know. */
  private static void createSyncpointTable(Session session) throws SQLException {
    session.execute("CREATE DATABASE IF NOT EXISTS tidb_cdc");
    session.execute(
        "CREATE TABLE IF NOT EXISTS tidb_cdc.syncpoint_v1 (ticdc_cluster_id VARCHAR(255), changefeed VARCHAR(255), primary_ts VARCHAR(18), secondary_ts VARCHAR(18),"
            + " created_at TIMESTAMP NOT NULL DEFAULT CURRENT_TIMESTAMP, INDEX (created_at), PRIMARY KEY (changefeed, primary_ts))");
  }

  @Override
  public void mark(Cut cut) throws DestinationException {
    if (!cut.isNew()) {
      return;
    }
    try {
      boolean whole = cut.coverage().isWholeAt(cut.ts());
      long syncTs = link.transaction(session -> confirm(session, cut.ts(), whole));
      MysqlSettings.Syncpoints syncpoints = settings.syncpoints();
      if (syncpoints != null && syncTs != 0 && syncTs <= cut.ts() && whole) {
        mark(syncTs, syncpoints, cut.coverage());
      }
    } catch (SQLException e) {
      throw Errors.explained(settings.access(), e);
    }
  }

  @Override
  public @Nullable String problem(Duration patience) {
    try {
      Session.open(settings.access(), patience).close();
      return null;
    } catch (SQLException e) {
      return Errors.explained(settings.access(), e).getMessage();
    } catch (CredentialException e) {
      return e.getMessage();
    }
  }

  @Override
  public void close() {
    link.close();
  }

  /** Returns the next syncpoint; zero if there is none, or the feed is no longer this job's. */
  private long confirm(Session session, long ts, boolean whole) throws SQLException {
    FeedRow row = FeedRow.lock(session, feed.id());
    if (row == null || row.epoch() != feed.epoch()) {
      return 0;
    }
    FeedRow.confirm(session, feed.id(), ts);
    if (whole) {
      NameRow.endLoads(session, feed.id(), ts);
    }
    return row.syncTs();
  }

  private void mark(long primaryTs, MysqlSettings.Syncpoints syncpoints, Coverage coverage)
      throws SQLException {
    long next = syncpoints.next(primaryTs, feed.upstream());
    String name = DEFAULT + "/" + feed.id();
    if (!hasSyncpointTable) {
      link.retrying(
          session -> {
            createSyncpointTable(session);
            return true;
          });
    }
    // After a failure the next try creates the table again, which someone may have dropped.
    hasSyncpointTable = false;
    long secondaryTs =
        link.transaction(
            session -> {
              FeedRow row = FeedRow.lock(session, feed.id());
              if (row == null || row.syncTs() != primaryTs) {
                return 0L;
              }
              FeedRow.moveSyncpoint(session, feed.id(), primaryTs, next);
              // An earlier job may have gone past it before this one set the hold.
              if (FeedRow.furthest(session, feed.id()) > primaryTs
                  || !coverage.isWholeAt(primaryTs)) {
                return 0L;
              }
              long ts = session.number("SELECT @@tidb_current_ts");
              session.update(
                  "INSERT IGNORE INTO tidb_cdc.syncpoint_v1 (ticdc_cluster_id, changefeed, primary_ts, secondary_ts) VALUES (?, ?, ?, ?)",
                  DEFAULT,
                  name,
                  primaryTs,
                  ts);
              session.update(
                  "DELETE FROM tidb_cdc.syncpoint_v1 WHERE changefeed = ? AND created_at < NOW() - INTERVAL ? SECOND",
                  name,
                  syncpoints.retention().toSeconds());
              return ts;
            });
    hasSyncpointTable = true;
    if (secondaryTs != 0) {
      link.retrying(session -> session.execute("SET GLOBAL tidb_external_ts = " + secondaryTs));
    }
  }
}
