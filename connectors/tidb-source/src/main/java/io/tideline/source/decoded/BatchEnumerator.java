package io.tideline.source.decoded;

import io.tideline.codec.catalog.TableDefinition;
import io.tideline.core.Failures;
import io.tideline.source.enumerator.CatalogScan;
import io.tideline.source.enumerator.ClosingClasses;
import io.tideline.source.gc.SafePointLease;
import io.tideline.source.settings.SourceSettings;
import io.tideline.source.split.FeedSplit;
import io.tideline.source.split.SnapshotId;
import io.tideline.source.split.SnapshotShare;
import io.tideline.source.split.TableRanges;
import io.tideline.tikv.TikvException;
import io.tideline.tikv.cluster.TikvCluster;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Hands out regions as readers ask for them, and holds GC back until the job ends. Its methods run
 * on Flink's coordinator thread, and its I/O on the context's worker.
 */
final class BatchEnumerator implements SplitEnumerator<FeedSplit, Void> {
  private static final long RENEWAL_MILLIS = 60_000;
  private static final Logger LOG = LoggerFactory.getLogger(BatchEnumerator.class);

  private final SplitEnumeratorContext<FeedSplit> context;
  private final SourceSettings settings;
  private final TikvCluster cluster;
  private final SafePointLease lease;
  private final Deque<FeedSplit> unread = new ArrayDeque<>();
  private final Set<Integer> asking = new LinkedHashSet<>();
  private boolean planned;
  private boolean closed;

  BatchEnumerator(SplitEnumeratorContext<FeedSplit> context, SourceSettings settings) {
    this.context = context;
    this.settings = settings;
    cluster = settings.connect();
    lease = SafePointLease.of(settings, cluster.pd());
  }

  @Override
  public void start() {
    ClosingClasses.load();
    context.callAsync(
        this::plan,
        (splits, failure) -> {
          rethrow(failure);
          unread.addAll(splits);
          planned = true;
          serve();
        });
    context.callAsync(
        this::hold,
        (held, failure) -> {
          // Each reader's end is checked, so a renewal may fail without harm.
          if (failure != null) {
            LOG.warn("The GC safe point is not renewed yet. {}", failure.getMessage());
          }
        },
        RENEWAL_MILLIS,
        RENEWAL_MILLIS);
  }

  @Override
  public void handleSplitRequest(int subtask, @Nullable String host) {
    asking.add(subtask);
    serve();
  }

  @Override
  public void addSplitsBack(List<FeedSplit> splits, int subtask) {
    unread.addAll(splits);
    asking.remove(subtask);
  }

  @Override
  public void addReader(int subtask) {}

  @Override
  public Void snapshotState(long checkpointId) {
    throw new UnsupportedOperationException("Batch mode takes no checkpoints.");
  }

  @Override
  public synchronized void close() {
    closed = true;
    try {
      lease.releaseKept();
    } catch (TikvException e) {
      LOG.warn("The GC safe point stays for a few more minutes. {}", e.getMessage());
    } finally {
      cluster.close();
    }
  }

  private List<FeedSplit> plan() {
    long ts = settings.range().startTs();
    hold();
    Map<String, TableDefinition> tables = CatalogScan.at(ts, cluster, settings.tables()).tables();
    if (tables.isEmpty()) {
      throw Failures.permanent(
          "The table was dropped or renamed while the query was planned. Run the query again.");
    }
    List<FeedSplit> splits = new ArrayList<>();
    tables.forEach(
        (name, table) ->
            TableRanges.byRegion(table, cluster.pd())
                .forEach(
                    range ->
                        splits.add(
                            new SnapshotShare(new SnapshotId(name, ts), table, List.of(range)))));
    return splits;
  }

  /** A renewal that is under way must not bring the entry back after {@link #close}. */
  private synchronized long hold() {
    long ts = settings.range().startTs();
    return closed ? 0 : lease.keep(ts - 1, ts, SafePointLease.START_TTL);
  }

  private void serve() {
    if (!planned) {
      return;
    }
    for (int subtask : asking) {
      if (!unread.isEmpty()) {
        context.assignSplit(unread.remove(), subtask);
      } else {
        end(subtask);
      }
    }
    asking.clear();
  }

  /** TiKV serves collected history without an error, so a reader ends only if GC is still held. */
  private void end(int subtask) {
    try {
      hold();
    } catch (RuntimeException e) {
      rethrow(e);
    }
    context.signalNoMoreSplits(subtask);
  }

  private void rethrow(@Nullable Throwable failure) {
    if (failure != null) {
      throw settings.reported(failure);
    }
  }
}
