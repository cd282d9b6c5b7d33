package io.tideline.bench;

import io.tideline.bench.feed.Layout;

/**
 * How the busy table lies in TiKV, and how a feed spreads it.
 *
 * @param partitions of its topic. With more than one, each key has its own
 * @param ranges whether the table is cut into key ranges
 */
record Shape(Layout layout, int parallelism, int partitions, boolean ranges) {
  static final Shape PLAIN = new Shape(Layout.RANDOM, 1, 1, false);
  static final Shape LIVE = new Shape(Layout.LIVE, 1, 1, false);

  /** Lines for Tideline's config file. */
  String config() {
    return (partitions > 1
            ? "sink.dispatchers = [{matcher = ['*.*'], partition = 'index-value'}]\n"
            : "")
        + (parallelism > 1 ? "scheduler.enable-table-across-nodes = true\n" : "")
        + (ranges ? "scheduler.region-threshold = 2\n" : "");
  }
}
