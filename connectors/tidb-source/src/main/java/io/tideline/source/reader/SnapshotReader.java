package io.tideline.source.reader;

import io.tideline.codec.catalog.TableDefinition;
import io.tideline.core.delivery.SliceMark;
import io.tideline.core.delivery.TableSchema;
import io.tideline.source.event.SnapshotBatch;
import io.tideline.source.settings.ScanRate;
import io.tideline.source.split.KeySpans;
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
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Queue;
import java.util.TreeMap;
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
 *
 * <p>A destination may keep a row that no checkpoint holds, and the changes of a range flow only if
 * a slice has read it. So a range is begun only once a completed checkpoint holds it, and one that
 * is restored is read to its end. Any other can be given back at any page.
 */
public final class SnapshotReader implements AutoCloseable {
  private static final int PAGES_IN_FLIGHT = 4;
  private static final long MAX_PAGE_BYTES = 1 << 20;

  private static final long NO_CHECKPOINT = Long.MAX_VALUE;

  private static final class Share {
    final SnapshotId id;
    final TableDefinition definition;
    final boolean again;

    /** By the first checkpoint that holds them, the ranges that wait for one to complete. */
    final NavigableMap<Long, List<KeyRange>> unconfirmed = new TreeMap<>();

    final Deque<Scan> waiting = new ArrayDeque<>();
    final List<Scan> inFlight = new ArrayList<>();
    final List<KeyRange> givenBack = new ArrayList<>();

    Share(SnapshotShare dealt) {
      id = dealt.id();
      definition = dealt.definition();
      again = dealt.again();
    }

    Stream<Scan> scans() {
      return Stream.concat(inFlight.stream(), waiting.stream());
    }

    boolean isEmpty() {
      return unconfirmed.isEmpty()
          && waiting.isEmpty()
          && inFlight.isEmpty()
          && givenBack.isEmpty();
    }
  }

  /**
   * What is left of one range. A begun range keeps its scanner, which has learnt the size of the
   * rows and which locks it may read past.
   */
  private record Scan(KeyRange rest, @Nullable SnapshotScanner scanner, boolean mayGoBack) {}

  private record Fetched(
      Share share, Scan scan, SnapshotScanner scanner, SnapshotScanner.Page page) {}

  private final TikvCluster cluster;
  private final StorePace pace;

  private final Runnable onFetched;
  private final Consumer<Throwable> onFailure;
  private final ExecutorService threads =
      Executors.newFixedThreadPool(PAGES_IN_FLIGHT, Threads.named("snapshot"));
  private final Map<SnapshotId, Share> shares = new HashMap<>();
  private final Deque<Share> turns = new ArrayDeque<>();
  private final Queue<Fetched> fetched = new ConcurrentLinkedQueue<>();

  private final Map<SnapshotId, Scanned> scanned = new HashMap<>();
  private final Counter regionsTotal;
  private final Counter regionsDone;
  private final Counter rows;
  private int inFlight;
  private volatile long pageBytes;

  public SnapshotReader(
      TikvCluster cluster,
      ScanRate rate,
      MetricGroup metrics,
      Runnable onFetched,
      Consumer<Throwable> onFailure) {
    this.cluster = cluster;
    this.onFetched = onFetched;
    this.onFailure = onFailure;
    pace = new StorePace(rate);
    pageBytes = pageBytesAt(rate);
    regionsTotal = metrics.counter("snapshotRegionsTotal");
    regionsDone = metrics.counter("snapshotRegionsDone");
    rows = metrics.counter("snapshotRows");
  }

  /** Takes ranges to read at once, and to their ends. */
  public void add(SnapshotShare dealt) {
    Share share = shareOf(dealt);
    dealt.ranges().forEach(range -> enqueue(share, new Scan(range, null, false)));
  }

  /** Takes ranges that no reader has begun. */
  void addNew(SnapshotShare dealt) {
    shareOf(dealt)
        .unconfirmed
        .computeIfAbsent(NO_CHECKPOINT, unused -> new ArrayList<>())
        .addAll(dealt.ranges());
  }

  void onCheckpoint(long checkpointId) {
    for (Share share : shares.values()) {
      List<KeyRange> ranges = share.unconfirmed.remove(NO_CHECKPOINT);
      if (ranges != null) {
        share.unconfirmed.put(checkpointId, ranges);
      }
    }
  }

  void onCheckpointComplete(long checkpointId) {
    for (Share share : shares.values()) {
      Map<Long, List<KeyRange>> confirmed = share.unconfirmed.headMap(checkpointId, true);
      confirmed.values().stream()
          .flatMap(List::stream)
          .forEach(range -> enqueue(share, new Scan(range, null, true)));
      confirmed.clear();
    }
  }

  /** Stops reading what may go back, and returns it. Checkpoints hold it until it is taken back. */
  KeySpans giveBack(SnapshotId id) {
    Share share = shares.get(id);
    if (share == null) {
      return KeySpans.NONE;
    }
    share.unconfirmed.values().forEach(share.givenBack::addAll);
    share.unconfirmed.clear();
    share.scans().filter(Scan::mayGoBack).map(Scan::rest).forEach(share.givenBack::add);
    share.inFlight.removeIf(Scan::mayGoBack);
    share.waiting.removeIf(Scan::mayGoBack);
    if (share.waiting.isEmpty()) {
      turns.removeIf(share::equals);
    }
    return KeySpans.of(share.givenBack);
  }

  void onTakenBack(SnapshotId id) {
    Share share = Objects.requireNonNull(shares.get(id));
    regionsTotal.dec(share.givenBack.size());
    scanned.merge(id, new Scanned(0, 0, share.givenBack.size()), Scanned::plus);
    share.givenBack.clear();
    if (share.isEmpty()) {
      shares.remove(id);
    }
  }

  public boolean isIdle() {
    return shares.isEmpty();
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
    List<SnapshotShare> splits = new ArrayList<>();
    for (Share share : shares.values()) {
      List<KeyRange> left = new ArrayList<>(share.givenBack);
      share.scans().map(Scan::rest).forEach(left::add);
      share.unconfirmed.values().forEach(left::addAll);
      splits.add(new SnapshotShare(share.id, share.definition, List.copyOf(left), share.again));
    }
    return splits;
  }

  /** Has each snapshot of which a page has been emitted since the last call, even an empty one. */
  Map<SnapshotId, Scanned> takeScanned() {
    Map<SnapshotId, Scanned> taken = Map.copyOf(scanned);
    scanned.clear();
    return taken;
  }

  void setRate(ScanRate rate) {
    pace.setRate(rate);
    pageBytes = pageBytesAt(rate);
  }

  @Override
  public void close() {
    Threads.stop(threads);
  }

  private static long pageBytesAt(ScanRate rate) {
    return (long) Math.min(MAX_PAGE_BYTES, rate.base() / PAGES_IN_FLIGHT);
  }

  private Share shareOf(SnapshotShare dealt) {
    regionsTotal.inc(dealt.ranges().size());
    return shares.computeIfAbsent(dealt.id(), unused -> new Share(dealt));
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
            SnapshotScanner.Page page = scanner.page(scan.rest, pageBytes, pace.isAboveBase());
            pace.pay(page, began);
            fetched.add(new Fetched(share, scan, scanner, page));
            onFetched.run();
          } catch (Throwable failure) {
            onFailure.accept(failure);
          }
        });
  }

  private @Nullable SnapshotBatch take(Fetched next) {
    Share share = next.share;
    inFlight--;
    if (!share.inFlight.remove(next.scan)) {
      // The range was given back while this page was fetched.
      return null;
    }
    boolean regionDone = next.page.rest().isEmpty();
    scanned.merge(
        share.id, new Scanned(next.page.pairs().size(), regionDone ? 1 : 0, 0), Scanned::plus);
    if (regionDone) {
      regionsDone.inc();
    } else {
      enqueue(share, new Scan(next.page.rest(), next.scanner, next.scan.mayGoBack));
    }
    if (share.isEmpty()) {
      shares.remove(share.id);
    }
    List<RawRow> inserts =
        next.page.pairs().stream()
            .map(pair -> RawRow.of(share.id.ts(), 0, pair.key(), pair.value(), null))
            .toList();
    rows.inc(inserts.size());
    KeyRange read = new KeyRange(next.scan.rest.start(), next.page.rest().start());
    SliceMark resent =
        share.again
            ? new SliceMark(SliceMark.Kind.RESENT, KeySpans.of(List.of(read)).handles())
            : null;
    return inserts.isEmpty() && resent == null
        ? null
        : new SnapshotBatch(
            share.id.name(),
            ThreadLocalRandom.current().nextInt(),
            new TableSchema(share.id.ts(), share.definition),
            RowBlock.of(inserts),
            resent);
  }
}
