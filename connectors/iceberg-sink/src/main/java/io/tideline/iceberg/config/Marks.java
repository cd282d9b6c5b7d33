package io.tideline.iceberg.config;

import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.util.SnapshotUtil;
import org.jspecify.annotations.Nullable;

/** The names by which a feed marks its tables and snapshots. They are a stored format. */
public final class Marks {
  /** Begins each of a feed's keys in a snapshot's summary, and each of its table properties. */
  public static final String PREFIX = "tideline.";

  /** In a snapshot's summary: the TSO at which the snapshot equals TiDB's table. */
  public static final String TIDB_TS = PREFIX + "tidb-ts";

  /**
   * In a snapshot's summary and as a table property, only while the table lacks existing rows: the
   * TSO of the last slice that it has.
   */
  public static final String PARTIAL = PREFIX + "partial-ts";

  /** A table property: the id of the feed that writes the table. */
  public static final String FEED = PREFIX + "feed";

  /** A table property: a part of the names of the feed's files of this table, and of no others. */
  public static final String FILE_PREFIX = PREFIX + "file-prefix";

  private static final String SYNCPOINT = "syncpoint-";

  private Marks() {}

  public static String syncpointTag(long ts) {
    return SYNCPOINT + ts;
  }

  /** The TSO in the name of a syncpoint's tag; zero for any other name. */
  public static long syncpointOf(String tag) {
    return tag.matches(SYNCPOINT + "[1-8]?\\d{1,18}")
        ? Long.parseLong(tag.substring(SYNCPOINT.length()))
        : 0;
  }

  /** The newest of some snapshots that a feed has committed. Other engines' lack its timestamp. */
  public static @Nullable Snapshot newestOwn(Iterable<Snapshot> newestFirst) {
    for (Snapshot snapshot : newestFirst) {
      if (snapshot.summary().containsKey(TIDB_TS)) {
        return snapshot;
      }
    }
    return null;
  }

  /** The TSO at which the table's current snapshot equals TiDB's table; zero if it names none. */
  public static long tsOf(Table table) {
    Snapshot own = newestOwn(SnapshotUtil.currentAncestors(table));
    return own == null ? 0 : Long.parseLong(own.summary().get(TIDB_TS));
  }
}
