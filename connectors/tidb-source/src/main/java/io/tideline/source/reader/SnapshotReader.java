package io.tideline.source.reader;

import io.tideline.codec.catalog.TableDefinition;
import io.tideline.source.event.SnapshotBatch;
import io.tideline.source.split.SnapshotId;
import io.tideline.source.split.SnapshotShare;
import io.tideline.source.transport.Messages.Scanned;
import io.tideline.state.RawRow;
import io.tideline.state.RowBlock;
import io.tideline.tikv.KeyRange;
import io.tideline.tikv.Threads;
import io.tideline.tikv.cluster.TikvCluster;
import io.tideline.tikv.kv.SnapshotScanner;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.MetricGroup;
import org.jspecify.annotations.Nullable;

/**
 * Scans one reader's shares of snapshots, a page at a time and each table in turn. Its methods run
 * on the task thread, and a scan position moves only as its page is emitted.
 */
public final class SnapshotReader implements AutoCloseable {
  private static final int PAGES_IN_FLIGHT = 4;
  private static final long MAX_PAGE_BYTES = 1 << 20;

  private static final class Share {
    final SnapshotId id;
    final TableDefinition definition;
    final Deque<Scan> waiting = new ArrayDeque<>();
    final List<Scan> inFlight = new ArrayList<>();

    Share(SnapshotShare dealt) {
      id = dealt.id();
      definition = dealt.definition();
    }
  }

  /**
   * What is left of one range. A begun range keeps its scanner, which has learnt the size of the
   * rows and which locks it may read past.
   */
  private record Scan(KeyRange rest, @Nullable SnapshotScanner scanner) {}

  private record Fetched(
      Share share, Scan scan, SnapshotScanner scanner, SnapshotScanner.Page page) {}

  private final TikvCluster cluster;
  private final StorePace pace;
  private final long pageBytes;
  private final Runnable onFetched;
  private final Consumer<Throwable> onFailure;
  private final ExecutorService threads =
      Executors.newFixedThreadPool(PAGES_IN_FLIGHT, Threads.named("snapshot"));
  private final Map<SnapshotId, Share> shares = new HashMap<>();
  private final Deque<Share> turns = new ArrayDeque<>();
  private final Queue<Fetched> fetched = new ConcurrentLinkedQueue<>();
  private final List<SnapshotId> finished = new ArrayList<>();
  private final Map<SnapshotId, Scanned> scanned = new HashMap<>();
  private final Counter regionsTotal;
  private final Counter regionsDone;
  private final Counter rows;
  private int inFlight;

  public SnapshotReader(
      TikvCluster cluster,
      double bytesPerSecond,
      MetricGroup metrics,
      Runnable onFetched,
      Consumer<Throwable> onFailure) {
    this.cluster = cluster;
    this.onFetched = onFetched;
    this.onFailure = onFailure;
    pace = new StorePace(bytesPerSecond);
    pageBytes = (long) Math.min(MAX_PAGE_BYTES, bytesPerSecond / PAGES_IN_FLIGHT);
    regionsTotal = metrics.counter("snapshotRegionsTotal");
    regionsDone = metrics.counter("snapshotRegionsDone");
    rows = metrics.counter("snapshotRows");
  }

  public void add(SnapshotShare dealt) {
    Share share = shares.computeIfAbsent(dealt.id(), unused -> new Share(dealt));
    dealt.ranges().forEach(range -> enqueue(share, new Scan(range, null)));
    regionsTotal.inc(dealt.ranges().size());
    // A large share comes in several messages. If an earlier piece is done already, the share must
    // not be reported as finished while this one is unread.
    finished.remove(dealt.id());
  }

  public boolean hasFetched() {
    return !fetched.isEmpty();
  }

  /** Returns the next rows, if some have been fetched, and fetches more. */
  public @Nullable SnapshotBatch poll() {
    Fetched next = fetched.poll();
    SnapshotBatch batch = next == null ? null : take(next);
    while (inFlight < PAGES_IN_FLIGHT && !turns.isEmpty()) {
      fetchFrom(turns.remove());
    }
    return batch;
  }

  public List<SnapshotShare> splits() {
    return shares.values().stream()
        .map(
            share ->
                new SnapshotShare(
                    share.id,
                    share.definition,
                    Stream.concat(share.inFlight.stream(), share.waiting.stream())
                        .map(Scan::rest)
                        .toList()))
        .toList();
  }

  /** The snapshots whose shares have been emitted since the last call. */
  public List<SnapshotId> takeFinished() {
    List<SnapshotId> taken = List.copyOf(finished);
    finished.clear();
    return taken;
  }

  /** Has each snapshot of which a page has been emitted since the last call, even an empty one. */
  Map<SnapshotId, Scanned> takeScanned() {
    Map<SnapshotId, Scanned> taken = Map.copyOf(scanned);
    scanned.clear();
    return taken;
  }

  /** Pages keep their size. */
  void setRate(double bytesPerSecond) {
    pace.setRate(bytesPerSecond);
  }

  @Override
  public void close() {
    Threads.stop(threads);
  }

  private void enqueue(Share share, Scan scan) {
    if (share.waiting.isEmpty()) {
      turns.add(share);
    }
    // A begun range is finished before the next is begun.
    if (scan.scanner == null) {
      share.waiting.addLast(scan);
    } else {
      share.waiting.addFirst(scan);
    }
  }

  private void fetchFrom(Share share) {
    Scan scan = share.waiting.remove();
    if (!share.waiting.isEmpty()) {
      turns.add(share);
    }
    share.inFlight.add(scan);
    inFlight++;
    SnapshotScanner scanner =
        scan.scanner != null ? scan.scanner : new SnapshotScanner(cluster, share.id.ts());
    threads.execute(
        () -> {
          try {
            long began = System.nanoTime();
            SnapshotScanner.Page page = scanner.page(scan.rest, pageBytes);
            pace.pay(page.storeId(), page.bytes(), began);
            fetched.add(new Fetched(share, scan, scanner, page));
            onFetched.run();
          } catch (Throwable failure) {
            onFailure.accept(failure);
          }
        });
  }

  private @Nullable SnapshotBatch take(Fetched next) {
    Share share = next.share;
    share.inFlight.remove(next.scan);
    inFlight--;
    boolean regionDone = next.page.rest().isEmpty();
    scanned.merge(
        share.id, new Scanned(next.page.pairs().size(), regionDone ? 1 : 0), Scanned::plus);
    if (regionDone) {
      regionsDone.inc();
    } else {
      enqueue(share, new Scan(next.page.rest(), next.scanner));
    }
    if (share.inFlight.isEmpty() && share.waiting.isEmpty()) {
      shares.remove(share.id);
      finished.add(share.id);
    }
    List<RawRow> inserts =
        next.page.pairs().stream()
            .map(pair -> RawRow.of(share.id.ts(), 0, pair.key(), pair.value(), null))
            .toList();
    rows.inc(inserts.size());
    return inserts.isEmpty()
        ? null
        : new SnapshotBatch(
            share.id.name(),
            ThreadLocalRandom.current().nextInt(),
            share.definition,
            RowBlock.of(inserts));
  }
}
