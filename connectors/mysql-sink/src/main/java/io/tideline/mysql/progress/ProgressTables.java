package io.tideline.mysql.progress;

import io.tideline.mysql.jdbc.Session;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;

/** The database in which feeds keep their progress. Its layout is a stored format. */
public final class ProgressTables {
  public static final String DATABASE = "tideline_cdc";

  /** Of the layout, and of the way that rows are dealt to lanes. Each feed's row states it. */
  static final int VERSION = 1;

  private static final String NAME = " VARCHAR(261) NOT NULL";
  private static final String NUMBER = " BIGINT NOT NULL DEFAULT 0";

  /** The feed's own row comes first, so that its removal stops every job from starting. */
  private static final List<Map.Entry<String, String>> TABLES =
      List.of(
          Map.entry(
              "feeds",
              numbers("version cluster_id origin epoch stamp confirmed_ts sync_ts verify_ts")
                  + "PRIMARY KEY (feed)"),
          Map.entry(
              "writers",
              numbers("writer slot epoch first_group last_group commits")
                  + "PRIMARY KEY (feed, writer, slot)"),
          Map.entry(
              "names",
              "name"
                  + NAME
                  + ", fingerprint VARCHAR(64) NOT NULL DEFAULT '', "
                  + numbers("change_ts intent_ts intent_step load_ts loaded_ts had_rows")
                  + "PRIMARY KEY (feed, name)"),
          Map.entry(
              "lanes",
              "name"
                  + NAME
                  + ", position BLOB NOT NULL, "
                  + numbers("lane commit_ts")
                  + "PRIMARY KEY (feed, name, lane)"),
          Map.entry(
              "loads",
              "name"
                  + NAME
                  + ", last_prefix VARBINARY(1024) NOT NULL, first_key BLOB NOT NULL, last_key BLOB NOT NULL, "
                  + numbers("ts id")
                  + "PRIMARY KEY (feed, name, ts, last_prefix, id)"),
          Map.entry(
              "parked",
              "name"
                  + NAME
                  + ", touches"
                  + NAME
                  + ", phase VARCHAR(32) NOT NULL, "
                  + numbers("ts")
                  + "PRIMARY KEY (feed, name, touches)"));

  private ProgressTables() {}

  public static boolean exist(Session session) throws SQLException {
    return missing(session).isEmpty();
  }

  public static void create(Session session) throws SQLException {
    for (Map.Entry<String, String> table : missing(session)) {
      session.execute("CREATE DATABASE IF NOT EXISTS " + DATABASE);
      session.execute(
          "CREATE TABLE IF NOT EXISTS %s.%s (feed VARCHAR(128) CHARACTER SET ascii COLLATE ascii_bin NOT NULL, %s /*T![clustered_index] CLUSTERED */) ENGINE = InnoDB CHARACTER SET utf8mb4 COLLATE utf8mb4_bin"
              .formatted(DATABASE, table.getKey(), table.getValue()));
    }
  }

  /** Returns whether the feed had any rows. */
  public static boolean remove(Session session, String feed) throws SQLException {
    return exist(session) && delete(session, feed, TABLES);
  }

  /** Removes a feed's rows only if the job of this epoch began them and still owns them. */
  public static boolean withdraw(Session session, String feed, long epoch) throws SQLException {
    if (!exist(session)) {
      return false;
    }
    session.begin(true);
    FeedRow row = FeedRow.lock(session, feed);
    boolean own = row != null && row.origin() == epoch && row.epoch() == epoch;
    if (own) {
      delete(session, feed, TABLES);
    }
    session.commit();
    return own;
  }

  /** Deletes all but the feed's own row. */
  static void reset(Session session, String feed) throws SQLException {
    delete(session, feed, TABLES.subList(1, TABLES.size()));
  }

  private static boolean delete(
      Session session, String feed, List<Map.Entry<String, String>> tables) throws SQLException {
    long rows = 0;
    for (Map.Entry<String, String> table : tables) {
      rows +=
          session.update("DELETE FROM tideline_cdc." + table.getKey() + " WHERE feed = ?", feed);
    }
    return rows > 0;
  }

  private static List<Map.Entry<String, String>> missing(Session session) throws SQLException {
    List<String> found =
        session.strings(
            "SELECT table_name FROM information_schema.tables WHERE table_schema = ?", DATABASE);
    return TABLES.stream().filter(table -> !found.contains(table.getKey())).toList();
  }

  private static String numbers(String columns) {
    return columns.replace(" ", NUMBER + ", ") + NUMBER + ", ";
  }
}
