package io.tideline.tikv.feed;

import io.tideline.tikv.KeyRange;
import io.tideline.tikv.Threads;
import io.tideline.tikv.cluster.TikvCluster;
import io.tideline.tikv.kv.LockResolver;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Any number of subscriptions over a few streams per store. Public methods are thread-safe. */
public final class ChangeLogClient implements AutoCloseable {
  public static final Duration DEFAULT_STALL_LIMIT = Duration.ofSeconds(5);
  private static final int STREAMS_PER_STORE = 2;

  /** Caps what watching costs: 100,000 subscriptions get a look every 10 s. */
  private static final int WATCHED_PER_MILLI = 10;

  private record StreamSlot(String address, int index) {}

  final RegionLocator locator;
  final Duration stallLimit;
  final Supplier<Scratch> scratch;

  /** Only for the event thread. */
  final Set<Subscription> open = new HashSet<>();

  final Allowance allowance;
  final Oversized oversized = new Oversized();

  /** Those that have gathered writes in the event thread's present piece of work. */
  final List<Subscription> gathering = new ArrayList<>();

  final RequestIds sharedRequestIds = new RequestIds(0);

  private final FeedCounts counts = new FeedCounts();

  private final TikvCluster cluster;
  private final boolean withoutReplicated;
  private final Consumer<Throwable> onFailure;
  private final ScheduledExecutorService eventThread = Threads.single("feed");
  private final ExecutorService lookupThread = Threads.single("regions");
  private final ExecutorService lockThread = Threads.single("locks");
  private final Map<StreamSlot, StoreStream> streams = new ConcurrentHashMap<>();
  private final AtomicInteger subscriptions = new AtomicInteger();
  private final AtomicBoolean ended = new AtomicBoolean();

  /** For keys with no large transactions: pending writes stay on the heap. */
  public ChangeLogClient(TikvCluster cluster, Duration stallLimit, Consumer<Throwable> onFailure) {
    this(cluster, stallLimit, false, Scratch::onHeap, 0, onFailure);
  }

  /**
   * @param stallLimit how long a region may stand still before its locks are looked at
   * @param withoutReplicated whether TiKV leaves out the rows that a changefeed has written
   * @param allowedBytes of heap, for pending writes outside the scratch space
   * @param onFailure told of the first failure, after which no listener is called
   */
  public ChangeLogClient(
      TikvCluster cluster,
      Duration stallLimit,
      boolean withoutReplicated,
      Supplier<Scratch> scratch,
      long allowedBytes,
      Consumer<Throwable> onFailure) {
    allowance = new Allowance(allowedBytes);
    this.withoutReplicated = withoutReplicated;
    this.scratch = scratch;
    this.cluster = cluster;
    this.onFailure = onFailure;
    this.stallLimit = stallLimit;
    locator =
        new RegionLocator(
            cluster.pd(), counts, work -> lookupThread.execute(guard(work)), this::execute);
    StallWatch stalls =
        new StallWatch(
            new LockResolver(cluster), work -> lockThread.execute(guard(work)), stallLimit);
    execute(() -> watch(stalls, stallLimit.toMillis() / 4));
  }

  /**
   * Follows the commits above {@code startTs} in a bounded range. The caller must hold GC back:
   * TiKV serves a collected position without an error.
   */
  public Subscription subscribe(KeyRange range, long startTs, FeedListener listener) {
    range.requireBounded();
    Subscription subscription =
        new Subscription(this, subscriptions.incrementAndGet(), startTs, listener);
    execute(() -> subscription.open(range));
    return subscription;
  }

  public FeedCounts counts() {
    return counts;
  }

  /** Stops all listeners and ends the streams. */
  @Override
  public void close() {
    ended.set(true);
    Threads.stop(lookupThread);
    Threads.stop(lockThread);
    Threads.stop(eventThread);
    cancelStreams();
  }

  void execute(Runnable work) {
    eventThread.execute(guard(work));
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The guard reports failures.
  void schedule(Runnable work, long delayMillis) {
    eventThread.schedule(guard(work), delayMillis, TimeUnit.MILLISECONDS);
  }

  StoreStream streamTo(RegionLocator.Leader leader, int subscription) {
    StreamSlot slot = new StreamSlot(leader.address(), subscription % STREAMS_PER_STORE);
    StoreStream stream = streams.get(slot);
    if (stream == null || stream.broken()) {
      stream =
          new StoreStream(cluster, leader, withoutReplicated, counts, this::executeAndHandOver);
      streams.put(slot, stream);
    }
    return stream;
  }

  private void executeAndHandOver(Runnable onMessage) {
    execute(
        () -> {
          onMessage.run();
          gathering.forEach(Subscription::handOver);
          gathering.clear();
        });
  }

  private void watch(StallWatch stalls, long periodMillis) {
    schedule(
        () -> {
          streams.values().forEach(stream -> stalls.check(stream.registrations()));
          counts.survey(open);
          watch(stalls, periodMillis);
        },
        Math.max(periodMillis, open.size() / WATCHED_PER_MILLI));
  }

  /**
   * A stream that is left open and unread would fill TiKV's feed memory, which all its clients
   * share.
   */
  private void cancelStreams() {
    streams.values().forEach(StoreStream::cancel);
  }

  /** After a failure some rows may have been dropped, so no resolved ts may follow it. */
  private Runnable guard(Runnable work) {
    return () -> {
      try {
        if (!ended.get()) {
          work.run();
        }
      } catch (Throwable failure) {
        if (!ended.getAndSet(true)) {
          eventThread.execute(this::cancelStreams);
          onFailure.accept(failure);
        }
      }
    };
  }
}
