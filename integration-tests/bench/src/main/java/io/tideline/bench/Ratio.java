package io.tideline.bench;

import java.util.Locale;

/** The figures that the benchmark is judged by. */
enum Ratio {
  VS_PEER(">=", 3),
  VS_LIMIT(">=", 0.5),
  LIVE_VS_LIMIT(">=", 0.5),
  HOT_TABLE(">=", 2.5),
  EXACTLY_ONCE(">=", 0.9),
  SPILLED(">=", 0.7),
  MANY_TABLES(">=", 0.8),
  BACKLOG_10X("<=", 1.2),
  RESTORE_10X("<=", 1.2),
  MEMORY_10X("<=", 1.2),
  LAG("<=", 1.25),
  MYSQL_VS_LIMIT(">=", 0.7),
  MYSQL_LAG("<=", 1),
  FILES_VS_LIMIT(">=", 0.5),
  ICEBERG_VS_PEER(">=", 1.5),
  ICEBERG_SCAN("<=", 2);

  private final String relation;
  private final double target;

  Ratio(String relation, double target) {
    this.relation = relation;
    this.target = target;
  }

  boolean needsMysql() {
    return this == MYSQL_VS_LIMIT || this == MYSQL_LAG;
  }

  boolean holds(double value) {
    return relation.equals(">=") ? value >= target : value <= target;
  }

  String target() {
    return relation + " " + target;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
