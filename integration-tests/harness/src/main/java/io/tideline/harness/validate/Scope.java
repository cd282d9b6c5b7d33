package io.tideline.harness.validate;

import java.util.function.BiPredicate;

/**
 * What a feed owes its topic.
 *
 * @param startTs exclusive
 * @param endTs inclusive; later rows and DDL are not judged
 * @param tables takes a database and a table name
 */
public record Scope(long startTs, long endTs, BiPredicate<String, String> tables) {
  public Scope {
    if (endTs < startTs) {
      throw new IllegalArgumentException("End ts " + endTs + " is before start ts " + startTs);
    }
  }

  /** A statement about a database has no table for the predicate to judge. */
  boolean covers(String database, String table, long commitTs) {
    return commitTs > startTs
        && commitTs <= endTs
        && (table.isEmpty() || tables.test(database, table));
  }
}
