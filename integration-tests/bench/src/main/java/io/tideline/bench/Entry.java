package io.tideline.bench;

import io.tideline.bench.feed.Workload;

/**
 * A contender with its settings, on one workload.
 *
 * @param uriParameters what follows the protocol in Tideline's sink URI
 * @param config Tideline's config file
 * @param checkpointInterval empty for Tideline's default
 */
record Entry(
    String name,
    Contender.Kind kind,
    Workload workload,
    int tables,
    String uriParameters,
    String config,
    String checkpointInterval,
    Shape shape) {
  static final int FEW_TABLES = 10;

  static Entry of(String name, Contender.Kind kind, Workload workload) {
    return new Entry(name, kind, workload, FEW_TABLES, "", "", "", Shape.PLAIN);
  }

  static Entry tideline(String name) {
    return of(name, Contender.Kind.TIDELINE, Workload.SYSBENCH);
  }

  Entry atLeastOnce() {
    return new Entry(
        name, kind, workload, tables, "&delivery=at-least-once", config, checkpointInterval, shape);
  }

  Entry eventStoreMemory(String size) {
    String line = "event-store-memory = '%s'".formatted(size);
    return new Entry(name, kind, workload, tables, uriParameters, line, checkpointInterval, shape);
  }

  Entry withTables(int count) {
    return new Entry(name, kind, workload, count, uriParameters, config, checkpointInterval, shape);
  }

  Entry checkpointsEvery(String interval) {
    return new Entry(name, kind, workload, tables, uriParameters, config, interval, shape);
  }

  Entry in(Shape other) {
    return new Entry(
        name, kind, workload, tables, uriParameters, config, checkpointInterval, other);
  }
}
