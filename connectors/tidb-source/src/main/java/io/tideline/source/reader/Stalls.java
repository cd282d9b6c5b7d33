package io.tideline.source.reader;

import io.tideline.tikv.Tso;
import java.time.Duration;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.LongSupplier;

/**
 * Tells how far behind one reader is, and why. Any thread may ask, since the task thread may be the
 * one that is blocked.
 */
final class Stalls {
  /** Well above TiKV's second between two resolved ts, and above an ordinary transaction. */
  private static final Duration LIMIT = Duration.ofSeconds(10);

  private static final int TABLES_NAMED = 3;

  /** Holds a table's position still, since it could move while the list is sorted. */
  private record Behind(TableStream table, long position) {}

  private final Collection<TableStream> tables;
  private final Duration slice;
  private final LongSupplier clock;
  private final long createdMillis;
  private volatile long schemaResolvedTs = TidbSourceReader.NOT_STARTED;
  private volatile long endTs = Long.MAX_VALUE;

  /**
   * @param tables a live view that any thread may read
   */
  Stalls(Collection<TableStream> tables, Duration slice, LongSupplier clock) {
    this.tables = tables;
    this.slice = slice;
    this.clock = clock;
    createdMillis = clock.getAsLong();
  }

  void onSchemaResolved(long ts, long end) {
    endTs = end;
    schemaResolvedTs = ts;
  }

  /** The age of the ts up to which TiKV has sent everything. Tables in a snapshot do not count. */
  long resolvedLagMillis() {
    long schemaTs = schemaResolvedTs;
    return schemaTs == TidbSourceReader.NOT_STARTED
        ? clock.getAsLong() - createdMillis
        : lagMillis(tables.stream().mapToLong(TableStream::resolvedTs).reduce(schemaTs, Math::min));
  }

  /** The age of a table's position; zero until the reader is started. */
  long lagMillis(TableStream table) {
    long schemaTs = schemaResolvedTs;
    return schemaTs == TidbSourceReader.NOT_STARTED ? 0 : lagMillis(table.position(schemaTs));
  }

  /** Empty when no table is far behind. Shows names, ids and timestamps, but no key or value. */
  String describe() {
    long schemaTs = schemaResolvedTs;
    if (schemaTs == TidbSourceReader.NOT_STARTED) {
      return resolvedLagMillis() > LIMIT.toMillis()
          ? "Nothing is read yet: the JobManager is still protecting the position in PD or reading the catalog."
          : "";
    }
    List<Behind> behind =
        tables.stream()
            // A slice holds its table still for as long as it is meant to, and the load's figures
            // show it.
            .filter(
                table ->
                    !table.split().isSnapshotPending()
                        || lagMillis(table) > LIMIT.plus(slice).toMillis())
            .map(table -> new Behind(table, table.position(schemaTs)))
            .filter(one -> lagMillis(one.position) > LIMIT.toMillis())
            .sorted(Comparator.comparingLong(Behind::position))
            .toList();
    StringJoiner text = new StringJoiner(" ");
    for (Behind one : behind.subList(0, Math.min(TABLES_NAMED, behind.size()))) {
      text.add(
          "%s is %d s behind: %s."
              .formatted(
                  one.table.split().name(),
                  lagMillis(one.position) / 1000,
                  one.table.holder(schemaTs).replaceFirst("\\.$", "")));
    }
    if (behind.size() > TABLES_NAMED) {
      text.add("Others that are behind: " + (behind.size() - TABLES_NAMED) + ".");
    }
    return text.toString();
  }

  private long lagMillis(long ts) {
    return ts >= endTs ? 0 : Math.max(0, clock.getAsLong() - Tso.millis(ts));
  }
}
