package io.tideline.harness.validate;

import java.util.List;
import java.util.function.LongPredicate;

/**
 * What a running feed was asked for, each at the ts where the feed has placed it. Tables go by
 * {@code database.table}.
 */
public record Requested(List<Absence> absences, List<Backfill> backfills) {
  /** The filter leaves the table out above {@code fromTs}, and up to {@code toTs}. */
  public record Absence(String table, long fromTs, long toTs) {}

  /**
   * @param ids those that it covers, under whichever name they are later
   */
  public record Backfill(String table, long ts, LongPredicate ids) {}

  boolean isAbsent(String table, long ts) {
    return absences.stream()
        .anyMatch(out -> out.table.equals(table) && out.fromTs < ts && ts <= out.toTs);
  }
}
