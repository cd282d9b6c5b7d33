package io.tideline.mysql.progress;

import io.tideline.mysql.jdbc.Session;
import java.sql.SQLException;
import java.util.Map;

/**
 * How far the schema changes and the load of one table name have come.
 *
 * @param changeTs its last schema change. All rows up to there are applied too
 * @param intentTs a change that is begun; zero for none
 * @param intentStep how many statements of that change are done
 * @param fingerprint the target's schema before the next one; empty if that was not sent
 * @param loadTs what its existing rows, or their latest slice, are read at
 * @param loadedTs the same, once all of them are in
 * @param hadRows whether the table held rows before that load
 */
public record NameRow(
    long changeTs,
    long intentTs,
    int intentStep,
    String fingerprint,
    long loadTs,
    long loadedTs,
    boolean hadRows) {
  private static final NameRow NONE = new NameRow(0, 0, 0, "", 0, 0, false);

  public static NameRow read(Session session, String feed, String name, boolean locking)
      throws SQLException {
    return session
        .query(
            "SELECT change_ts, intent_ts, intent_step, fingerprint, load_ts, loaded_ts, had_rows FROM tideline_cdc.names WHERE feed = ? AND name = ?"
                + (locking ? " FOR UPDATE" : ""),
            row ->
                new NameRow(
                    row.getLong(1),
                    row.getLong(2),
                    row.getInt(3),
                    row.getString(4),
                    row.getLong(5),
                    row.getLong(6),
                    row.getBoolean(7)),
            feed,
            name)
        .stream()
        .findFirst()
        .orElse(NONE);
  }

  public static boolean isAnyLoading(Session session, String feed) throws SQLException {
    return session.number(
            "SELECT 1 FROM tideline_cdc.names WHERE feed = ? AND load_ts > loaded_ts LIMIT 1", feed)
        == 1;
  }

  /**
   * Ends the loads that a confirmed timestamp covers, and forgets their key ranges. No table may
   * lack rows there.
   */
  public static void endLoads(Session session, String feed, long confirmedTs) throws SQLException {
    for (String name :
        session.strings(
            "SELECT name FROM tideline_cdc.names WHERE feed = ? AND load_ts > loaded_ts AND load_ts <= ?",
            feed,
            confirmedTs)) {
      session.update(
          "UPDATE tideline_cdc.names SET loaded_ts = load_ts WHERE feed = ? AND name = ? AND load_ts <= ?",
          feed,
          name,
          confirmedTs);
      session.update(
          "DELETE FROM tideline_cdc.loads WHERE feed = ? AND name = ? AND ts <= ?",
          feed,
          name,
          confirmedTs);
    }
  }

  public static void intend(
      Session session, String feed, String name, long ts, int step, String fingerprint)
      throws SQLException {
    session.update(
        "INSERT INTO tideline_cdc.names (feed, name, intent_ts, intent_step, fingerprint) VALUES (?, ?, ?, ?, ?) ON DUPLICATE KEY UPDATE intent_ts = VALUES(intent_ts), intent_step = VALUES(intent_step), fingerprint = VALUES(fingerprint)",
        feed,
        name,
        ts,
        step,
        fingerprint);
  }

  /** Records a schema change as done. It stands in for the positions of the name's lanes. */
  public static void pass(Session session, String feed, String name, long ts) throws SQLException {
    session.update(
        "INSERT INTO tideline_cdc.names (feed, name, change_ts) VALUES (?, ?, ?) ON DUPLICATE KEY UPDATE change_ts = VALUES(change_ts), intent_ts = 0, intent_step = 0, fingerprint = ''",
        feed,
        name,
        ts);
    session.update("DELETE FROM tideline_cdc.lanes WHERE feed = ? AND name = ?", feed, name);
  }

  public static void beginLoad(Session session, String feed, String name, long ts, boolean hadRows)
      throws SQLException {
    session.update(
        "UPDATE tideline_cdc.names SET load_ts = ?, had_rows = ? WHERE feed = ? AND name = ?",
        ts,
        hadRows,
        feed,
        name);
  }

  /**
   * Notes later slices, by name and ts. The table may have had another name when its load began, so
   * it counts as having had rows if any loading table has.
   */
  public static void beginSlices(Session session, String feed, Map<String, Long> slices)
      throws SQLException {
    boolean hadRows =
        session.number(
                "SELECT 1 FROM tideline_cdc.names WHERE feed = ? AND load_ts > loaded_ts AND had_rows > 0 LIMIT 1",
                feed)
            == 1;
    for (Map.Entry<String, Long> slice : slices.entrySet()) {
      beginLoad(session, feed, slice.getKey(), slice.getValue(), hadRows);
    }
  }
}
