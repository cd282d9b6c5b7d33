package io.tideline.mysql.progress;

import io.tideline.mysql.jdbc.Session;
import io.tideline.state.RawRow;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/**
 * The ranges of TiKV's keys whose existing rows the target has. A restart reads pages with other
 * bounds, and a table without a key could not tell a repeated row from an equal one.
 *
 * @param ts what the rows are read at
 */
public record LoadedRanges(String feed, String name, long ts) {
  /** An index cannot hold the longest keys. */
  private static final int PREFIX_BYTES = 1024;

  private static final String OF_LOAD =
      " FROM tideline_cdc.loads WHERE feed = ? AND name = ? AND ts = ?";

  private record Range(byte[] first, byte[] last) {
    boolean contains(byte[] key) {
      return Arrays.compareUnsigned(first, key) <= 0 && Arrays.compareUnsigned(key, last) <= 0;
    }
  }

  /**
   * Returns the rows of a page that no range covers, and records them. Call in their transaction.
   *
   * @param page consecutive rows, in key order
   */
  public List<RawRow> claim(Session session, List<RawRow> page) throws SQLException {
    List<Range> covered = around(session, page.get(0).key(), page.get(page.size() - 1).key());
    List<RawRow> fresh = new ArrayList<>();
    List<List<Object>> runs = new ArrayList<>();
    int start = 0;
    for (int i = 0; i <= page.size(); i++) {
      if (i == page.size() || isIn(covered, page.get(i))) {
        if (i > start) {
          byte[] last = page.get(i - 1).key();
          fresh.addAll(page.subList(start, i));
          runs.add(
              List.of(
                  feed,
                  name,
                  ts,
                  prefix(last),
                  ThreadLocalRandom.current().nextLong(),
                  page.get(start).key(),
                  last));
        }
        start = i + 1;
      }
    }
    session.insert(
        "INSERT INTO tideline_cdc.loads (feed, name, ts, last_prefix, id, first_key, last_key)",
        runs);
    return fresh;
  }

  /**
   * Ranges do not overlap, so of those that end after the page only the first can reach into it.
   */
  private List<Range> around(Session session, byte[] first, byte[] last) throws SQLException {
    byte[] end =
        session
            .query(
                "SELECT last_prefix"
                    + OF_LOAD
                    + " AND last_prefix > ? ORDER BY last_prefix LIMIT 1",
                row -> row.getBytes(1),
                feed,
                name,
                ts,
                prefix(last))
            .stream()
            .findFirst()
            .orElse(prefix(last));
    return session.query(
        "SELECT first_key, last_key" + OF_LOAD + " AND last_prefix BETWEEN ? AND ?",
        row -> new Range(row.getBytes(1), row.getBytes(2)),
        feed,
        name,
        ts,
        prefix(first),
        end);
  }

  private static boolean isIn(List<Range> ranges, RawRow row) {
    return !ranges.isEmpty() && ranges.stream().anyMatch(range -> range.contains(row.key()));
  }

  private static byte[] prefix(byte[] key) {
    return Arrays.copyOf(key, Math.min(key.length, PREFIX_BYTES));
  }
}
