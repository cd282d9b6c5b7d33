package io.tideline.bench;

import java.util.List;

/**
 * How much is measured.
 *
 * @param passes how often the contenders take turns
 * @param backlogs how many are measured in each turn, after a warm-up
 * @param rows of a sysbench backlog
 */
record Sizes(
    int passes, int mostWarmUps, int backlogs, int rows, List<Integer> tables, int lagSeconds) {
  static final Sizes FULL = new Sizes(2, 45, 4, 400_000, List.of(1_000, 10_000, 100_000), 15);
  static final Sizes QUICK = new Sizes(1, 1, 2, 160_000, List.of(10_000), 5);

  /** Of a backlog or a load for MySQL, which takes rows more slowly than Kafka. */
  int mysqlRows() {
    return rows / 2;
  }

  /** Of a backlog for Iceberg, whose check must apply each delete to every earlier file. */
  int icebergRows() {
    return rows / 2;
  }

  /** Those that an Iceberg table takes before it is scanned. */
  int icebergCommits() {
    return equals(QUICK) ? 50 : 500;
  }

  /** About as many bytes. */
  int wideRows() {
    return rows / 4;
  }
}
