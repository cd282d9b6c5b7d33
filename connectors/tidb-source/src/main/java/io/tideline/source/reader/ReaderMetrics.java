package io.tideline.source.reader;

import io.tideline.source.event.FeedEvent;
import io.tideline.source.event.SnapshotBatch;
import io.tideline.source.event.TableBatch;
import io.tideline.state.RowBlock;
import io.tideline.state.store.EventStore;
import io.tideline.tikv.Threads;
import io.tideline.tikv.Tso;
import io.tideline.tikv.feed.FeedCounts;
import java.util.Locale;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.groups.SourceReaderMetricGroup;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Publishes the metrics of one reader as a whole, and logs its stalls. */
final class ReaderMetrics implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(ReaderMetrics.class);

  private final SourceReaderMetricGroup group;
  private final ScheduledExecutorService logThread = Threads.single("stalls");

  @SuppressWarnings("FutureReturnValueIgnored") // It only logs.
  ReaderMetrics(
      SourceReaderMetricGroup group,
      Stalls stalls,
      Intake intake,
      FeedCounts feed,
      EventStore store) {
    this.group = group;
    group.gauge("stall", stalls::describe);
    gauge("resolvedLagMillis", stalls::resolvedLagMillis);
    gauge("currentFetchEventTimeLag", () -> intake.fetchLagMillis);
    group.counter("rowsPulled", view(() -> intake.rows));
    group.counter("bytesPulled", view(() -> intake.bytes));
    for (FeedCounts.RegionState state : FeedCounts.RegionState.values()) {
      group.addGroup("phase", lowerCase(state)).gauge("regions", () -> feed.regions(state));
    }
    for (FeedCounts.ErrorKind kind : FeedCounts.ErrorKind.values()) {
      group.addGroup("kind", lowerCase(kind)).counter("errors", view(() -> feed.errors(kind)));
    }
    group.setPendingRecordsGauge(store::rows);
    gauge("eventStoreMemoryBytes", store::memoryUsed);
    gauge("eventStoreDiskBytes", store::diskUsed);
    group.counter("eventStoreCuts", view(store::cuts));
    group.counter("eventStoreRangesFetched", view(store::rangesFetched));
    group.counter("eventStoreRangesApplied", view(store::rangesApplied));
    logThread.scheduleAtFixedRate(() -> log(stalls.describe()), 1, 1, TimeUnit.MINUTES);
  }

  /**
   * Emits with the timestamp from which Flink derives its own lag metric.
   *
   * @param otherwiseTs the ts to use for an event without rows
   */
  void emit(@Nullable FeedEvent event, long otherwiseTs, ReaderOutput<FeedEvent> output) {
    if (event == null) {
      return;
    }
    RowBlock rows =
        event instanceof TableBatch changes
            ? changes.rows()
            : event instanceof SnapshotBatch existing ? existing.rows() : RowBlock.EMPTY;
    group.getIOMetricGroup().getNumRecordsInCounter().inc(rows.size());
    group.getIOMetricGroup().getNumBytesInCounter().inc(rows.rowBytes());
    long ts = rows.isEmpty() ? otherwiseTs : rows.last().commitTs();
    output.collect(event, Tso.millis(ts));
  }

  @Override
  public void close() {
    Threads.stop(logThread);
  }

  private void gauge(String name, LongSupplier value) {
    group.gauge(name, value::getAsLong);
  }

  private static void log(String stall) {
    if (!stall.isEmpty()) {
      LOG.warn("The feed is held back. {}", stall);
    }
  }

  private static String lowerCase(Enum<?> value) {
    return value.name().toLowerCase(Locale.ROOT);
  }

  /** A count that is kept in a module without Flink, or by another thread. */
  private static Counter view(LongSupplier count) {
    return new Counter() {
      @Override
      public long getCount() {
        return count.getAsLong();
      }

      @Override
      public void inc() {
        inc(1);
      }

      @Override
      public void inc(long amount) {
        throw new UnsupportedOperationException("This counter is a view.");
      }

      @Override
      public void dec() {
        inc(-1);
      }

      @Override
      public void dec(long amount) {
        inc(-amount);
      }
    };
  }
}
