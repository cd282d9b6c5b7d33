package io.tideline.iceberg.publish;

import io.tideline.core.destination.Feed;
import io.tideline.iceberg.config.Marks;
import java.util.HashMap;
import java.util.Map;
import org.apache.iceberg.TableMetadata;

/**
 * How far an Iceberg table has come, as its properties say. Each commit checks and moves it, which
 * makes a replay, a repeated commit and a leftover job harmless.
 *
 * @param ts the table has every row change up to this commit ts
 * @param schemaTs the commit ts of the last schema change that it has, which follows that ts's rows
 * @param partialTs as in {@link Marks#PARTIAL}; zero if the table is whole
 */
record Stamp(long ts, long schemaTs, long partialTs) {
  static final String SCHEMA_TS = "tideline.schema-ts";
  static final String EPOCH = "tideline.epoch";

  static Stamp of(TableMetadata table) {
    return new Stamp(
        table.propertyAsLong(Marks.TIDB_TS, 0),
        table.propertyAsLong(SCHEMA_TS, 0),
        table.propertyAsLong(Marks.PARTIAL, 0));
  }

  boolean hasChangeAt(long changeTs) {
    return ts > changeTs || schemaTs >= changeTs;
  }

  Stamp afterRows(long commitTs) {
    return new Stamp(commitTs, schemaTs, partialTs);
  }

  Stamp afterChange(long changeTs) {
    return new Stamp(changeTs, changeTs, partialTs);
  }

  /** What a snapshot's summary says of it. */
  Map<String, String> summary() {
    return partialTs == 0
        ? Map.of(Marks.TIDB_TS, Long.toString(ts))
        : Map.of(Marks.TIDB_TS, Long.toString(ts), Marks.PARTIAL, Long.toString(partialTs));
  }

  Map<String, String> properties(Feed feed) {
    Map<String, String> all = new HashMap<>(summary());
    all.putAll(
        Map.of(
            SCHEMA_TS,
            Long.toString(schemaTs),
            Marks.FEED,
            feed.id(),
            EPOCH,
            Long.toString(feed.epoch())));
    return all;
  }
}
