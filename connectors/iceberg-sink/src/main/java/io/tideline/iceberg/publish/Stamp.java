package io.tideline.iceberg.publish;

import io.tideline.core.destination.Feed;
import io.tideline.iceberg.config.Marks;
import java.util.Map;
import org.apache.iceberg.TableMetadata;

/**
 * How far an Iceberg table has come, as its properties say. Each commit checks and moves it, which
 * makes a replay, a repeated commit and a leftover job harmless.
 *
 * @param ts the table has every row change up to this commit ts
 * @param schemaTs the commit ts of the last schema change that it has, which follows that ts's rows
 */
record Stamp(long ts, long schemaTs) {
  static final String SCHEMA_TS = "tideline.schema-ts";
  static final String EPOCH = "tideline.epoch";

  static Stamp of(TableMetadata table) {
    return new Stamp(table.propertyAsLong(Marks.TIDB_TS, 0), table.propertyAsLong(SCHEMA_TS, 0));
  }

  boolean hasChangeAt(long changeTs) {
    return ts > changeTs || schemaTs >= changeTs;
  }

  Map<String, String> properties(Feed feed) {
    return Map.of(
        Marks.TIDB_TS,
        Long.toString(ts),
        SCHEMA_TS,
        Long.toString(schemaTs),
        Marks.FEED,
        feed.id(),
        EPOCH,
        Long.toString(feed.epoch()));
  }
}
