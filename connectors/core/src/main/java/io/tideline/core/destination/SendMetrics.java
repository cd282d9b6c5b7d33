package io.tideline.core.destination;

import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.metrics.ThreadSafeSimpleCounter;

/**
 * Flink's standard sink metrics, for a destination that writes in an operator of its own.
 * Thread-safe.
 */
public final class SendMetrics {
  private final Counter records;
  private final Counter bytes;

  public SendMetrics(MetricGroup group) {
    records = group.counter("numRecordsSend", new ThreadSafeSimpleCounter());
    bytes = group.counter("numBytesSend", new ThreadSafeSimpleCounter());
  }

  public void onSent(long rows, long size) {
    records.inc(rows);
    bytes.inc(size);
  }
}
