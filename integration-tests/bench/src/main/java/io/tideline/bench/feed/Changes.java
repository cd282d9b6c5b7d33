package io.tideline.bench.feed;

import io.grpc.stub.StreamObserver;
import io.tideline.proto.Cdcpb.ChangeDataEvent;
import io.tideline.proto.Cdcpb.ChangeDataRequest;
import io.tideline.proto.ChangeDataGrpc;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;

/**
 * The change feed of one busy table and any number of idle ones. Until {@link #catchUp}, the busy
 * table is behind the clock, and moves only by backlogs.
 */
public final class Changes extends ChangeDataGrpc.ChangeDataImplBase {
  private static final int ROWS_PER_FRAME = 256;
  private static final int WRITES_PER_SECOND = 50;

  /** Of a {@link Layout#LIVE} table. */
  private static final int STREAMED_ROWS_PER_SECOND = 100_000;

  private static final int OPEN_TRANSACTIONS = 64;

  private record Listener(Outlet outlet, ChangeDataRequest request) {}

  public final Commits commits = new Commits();
  private final Frames frames;
  private final Layout layout;
  private final List<Long> busyRegions;
  private final LongSupplier clock;
  private final List<Outlet> outlets = new CopyOnWriteArrayList<>();
  private final Map<Integer, Listener> busy = new ConcurrentHashMap<>();
  private final Set<Long> subscribed = ConcurrentHashMap.newKeySet();
  private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();

  /** No later commit is at or below this. Once caught up, only the timer moves it. */
  private volatile long sentTs;

  private volatile boolean caughtUp;
  private volatile int liveRowsPerSecond;

  @SuppressWarnings("FutureReturnValueIgnored") // A feed that stops shows as missing rows.
  Changes(Frames frames, Layout layout, List<Long> busyRegions, LongSupplier clock) {
    this.frames = frames;
    this.layout = layout;
    this.busyRegions = busyRegions;
    this.clock = clock;
    timer.scheduleAtFixedRate(this::resolveAll, 1, 1, TimeUnit.SECONDS);
    timer.scheduleAtFixedRate(this::writeLive, 0, 1000 / WRITES_PER_SECOND, TimeUnit.MILLISECONDS);
  }

  @Override
  public StreamObserver<ChangeDataRequest> eventFeed(StreamObserver<ChangeDataEvent> out) {
    Outlet outlet = new Outlet(out, this::register);
    outlets.add(outlet);
    return outlet;
  }

  @Override
  public StreamObserver<ChangeDataRequest> eventFeedV2(StreamObserver<ChangeDataEvent> out) {
    return eventFeed(out);
  }

  public List<Long> busyRegions() {
    return busyRegions;
  }

  public boolean isBusyTableSubscribed() {
    return busy.size() == layout.regions();
  }

  /** How many streams have regions of the busy table. */
  public long busyStreams() {
    return busy.values().stream().map(Listener::outlet).distinct().count();
  }

  /** For a feed that has stopped, and will subscribe again. */
  public void forgetSubscriptions() {
    busy.clear();
  }

  public int regionsSubscribed() {
    return subscribed.size();
  }

  /**
   * As TiKV's scans give a backlog: each region in key order, and no resolved ts until the end. A
   * live table streams the rows instead.
   */
  public void sendBacklog(int rows) throws InterruptedException {
    resolveUpTo(sendUnresolved(rows));
  }

  /** Returns the ts that lets the rows go. */
  public long sendUnresolved(int rows) throws InterruptedException {
    boolean live = layout == Layout.LIVE;
    Commits.Batch batch =
        commits.add(rows / Rows.REGIONS, sentTs == 0 ? clock.getAsLong() : sentTs, live);
    if (live) {
      stream(batch);
    } else {
      send(batch);
    }
    return batch.lastTs();
  }

  public void resolveUpTo(long ts) {
    sentTs = ts;
    resolveBusy();
  }

  /** Undoes {@link #catchUp}. */
  public void fallBehind() throws Exception {
    caughtUp = false;
    stopWriting();
  }

  /** From now on the busy table follows the clock too, with this many new rows. */
  public void catchUp(int rowsPerSecond) {
    liveRowsPerSecond = rowsPerSecond;
    caughtUp = true;
  }

  /** Returns once no more rows will be written. */
  public void stopWriting() throws Exception {
    liveRowsPerSecond = 0;
    timer.submit(() -> {}).get();
  }

  void close() {
    timer.shutdownNow();
  }

  private boolean register(Outlet outlet, ChangeDataRequest request) {
    subscribed.add(request.getRegionId());
    int region = busyRegions.indexOf(request.getRegionId());
    if (region >= 0) {
      busy.put(region, new Listener(outlet, request));
    }
    return region >= 0;
  }

  private void send(Commits.Batch batch) throws InterruptedException {
    for (int from = batch.from(); from < batch.to(); from += ROWS_PER_FRAME) {
      int to = Math.min(batch.to(), from + ROWS_PER_FRAME);
      for (int series = 0; series < Rows.REGIONS; series++) {
        Listener listener = listenerOf(series, from);
        listener.outlet.awaitRoom();
        listener.outlet.send(listener.request, frames.changes(series, from, to, batch::commitTs));
      }
    }
  }

  /** Each message has an event for every region: the last prewrites' commits, and new prewrites. */
  private void stream(Commits.Batch batch) throws InterruptedException {
    long began = System.nanoTime();
    int stripes = layout.regions() / Rows.REGIONS;
    for (int from = batch.from();
        from < batch.to() + OPEN_TRANSACTIONS;
        from += OPEN_TRANSACTIONS) {
      Map<Outlet, ChangeDataEvent.Builder> messages = new HashMap<>();
      for (int first = from; first < from + stripes; first++) {
        int[] committed = numbers(batch, first - OPEN_TRANSACTIONS, from, stripes);
        int[] prewritten = numbers(batch, first, from + OPEN_TRANSACTIONS, stripes);
        for (int series = 0; series < Rows.REGIONS; series++) {
          Listener listener = listenerOf(series, first);
          messages
              .computeIfAbsent(listener.outlet, unused -> ChangeDataEvent.newBuilder())
              .addEvents(
                  Outlet.addressed(
                      listener.request,
                      frames.live(series, committed, prewritten, batch::commitTs)));
        }
      }
      for (Map.Entry<Outlet, ChangeDataEvent.Builder> message : messages.entrySet()) {
        message.getKey().awaitRoom();
        message.getKey().send(message.getValue());
      }
      long sent = (long) Math.min(from, batch.to()) - batch.from();
      sentTs = batch.afterTs() + 2 * sent;
      TimeUnit.NANOSECONDS.sleep(
          began
              + sent * Rows.REGIONS * 1_000_000_000 / STREAMED_ROWS_PER_SECOND
              - System.nanoTime());
    }
  }

  private static int[] numbers(Commits.Batch batch, int from, int to, int step) {
    return IntStream.iterate(
            from, number -> number < Math.min(to, batch.to()), number -> number + step)
        .filter(number -> number >= batch.from())
        .toArray();
  }

  private Listener listenerOf(int series, int number) {
    return Objects.requireNonNull(busy.get(layout.regionOf(series, number)));
  }

  private void writeLive() {
    int rowsPerRegion = liveRowsPerSecond / WRITES_PER_SECOND / Rows.REGIONS;
    try {
      if (rowsPerRegion > 0) {
        Commits.Batch batch =
            commits.add(rowsPerRegion, Math.max(sentTs, clock.getAsLong()), false);
        send(batch);
        sentTs = batch.lastTs();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void resolveAll() {
    long now = clock.getAsLong();
    if (caughtUp) {
      sentTs = Math.max(sentTs, now);
    }
    resolveBusy();
    outlets.forEach(outlet -> outlet.resolveIdle(now));
  }

  private void resolveBusy() {
    long ts = sentTs;
    if (ts > 0) {
      for (Listener one : busy.values()) {
        one.outlet.resolve(one.request.getRequestId(), Set.of(one.request.getRegionId()), ts);
      }
    }
  }
}
