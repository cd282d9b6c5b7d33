package io.tideline.mysql.progress;

import io.tideline.mysql.jdbc.Session;
import io.tideline.state.Position;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/**
 * What the target held of one table name when a task began. Replays up to there are dropped.
 *
 * @param changeTs as in {@link NameRow}
 * @param lanes the last row of each lane that has had any since
 */
public record Applied(long changeTs, Map<Integer, Position> lanes) {
  public static final Applied NOTHING = new Applied(0, Map.of());

  /** Call after the claim, when no earlier writer can move them. */
  public static Map<String, Applied> read(Session session, String feed, Predicate<String> isOwn)
      throws SQLException {
    Map<String, Applied> all = new HashMap<>();
    session.forEach(
        "SELECT name, change_ts FROM tideline_cdc.names WHERE feed = ?",
        row -> {
          if (isOwn.test(row.getString(1))) {
            all.put(row.getString(1), new Applied(row.getLong(2), new HashMap<>()));
          }
        },
        feed);
    session.forEach(
        "SELECT name, lane, position FROM tideline_cdc.lanes WHERE feed = ?",
        row -> {
          if (isOwn.test(row.getString(1))) {
            all.computeIfAbsent(row.getString(1), name -> new Applied(0, new HashMap<>()))
                .lanes
                .put(row.getInt(2), Position.fromBytes(row.getBytes(3)));
          }
        },
        feed);
    return all;
  }

  /** Call in the transaction of the rows. */
  public static void write(Session session, String feed, String name, Map<Integer, Position> lanes)
      throws SQLException {
    session.insert(
        "REPLACE INTO tideline_cdc.lanes (feed, name, lane, commit_ts, position)",
        lanes.entrySet().stream()
            .map(
                lane ->
                    List.<Object>of(
                        feed,
                        name,
                        lane.getKey(),
                        lane.getValue().commitTs(),
                        lane.getValue().bytes()))
            .toList());
  }

  /** Whether a row committed after a timestamp has been applied. */
  public static boolean hasRowAfter(Session session, String feed, String name, long ts)
      throws SQLException {
    return session.number(
            "SELECT MAX(commit_ts) FROM tideline_cdc.lanes WHERE feed = ? AND name = ?", feed, name)
        > ts;
  }

  public boolean covers(int lane, Position row) {
    return row.commitTs() <= changeTs
        || (!lanes.isEmpty() && !row.isAfter(lanes.getOrDefault(lane, Position.NONE)));
  }
}
