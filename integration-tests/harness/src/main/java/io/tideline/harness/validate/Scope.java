package io.tideline.harness.validate;

import java.util.function.BiPredicate;

/**
 * What a feed owes its topic.
 *
 * @param startTs exclusive
 * @param endTs inclusive; later rows and DDL are not judged
 * @param tables takes a database and a table name, which is empty for the database's own DDL
 */
public record Scope(long startTs, long endTs, BiPredicate<String, String> tables, Spread spread) {
  /** How a feed spreads one table. A row's key is its {@code id}. */
  public enum Spread {
    NONE,
    /** A key keeps to its partition, and each partition keeps the table's order. */
    PARTITIONS,
    /** Only each key keeps its order, and its place between DDL. */
    RANGES
  }

  public Scope(long startTs, long endTs, BiPredicate<String, String> tables) {
    this(startTs, endTs, tables, Spread.NONE);
  }

  public Scope {
    if (endTs < startTs) {
      throw new IllegalArgumentException("End ts " + endTs + " is before start ts " + startTs);
    }
  }

  boolean covers(String database, String table, long commitTs) {
    return commitTs > startTs && commitTs <= endTs && tables.test(database, table);
  }
}
