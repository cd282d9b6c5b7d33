package io.tideline.source.enumerator;

import io.tideline.core.Failures;
import io.tideline.source.request.Request;
import io.tideline.source.request.RequestLog;
import io.tideline.source.request.RequestStore;
import io.tideline.source.settings.SourceSettings;
import io.tideline.source.split.SnapshotPoint;
import io.tideline.tikv.Threads;
import io.tideline.tikv.TikvException;
import io.tideline.tikv.Tso;
import io.tideline.tikv.pd.PdClient;
import io.tideline.tikv.pd.ServiceEntry;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The job's side of the feed's {@link RequestLog}. It places new requests, and notes how far sliced
 * loads have come. After {@link #open}, its I/O runs on a thread of its own.
 */
final class RequestDesk implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(RequestDesk.class);

  /**
   * @param ahead the placed requests above the global checkpoint
   */
  record Opening(LiveSettings live, List<Request> ahead) {}

  private final SourceSettings settings;
  private final EnumeratorState from;
  private final PdClient pd;
  private final RequestStore store;
  private final Consumer<Throwable> onFailure;
  private final ScheduledExecutorService thread = Threads.single("requests");

  /** As this job began. */
  private volatile LiveSettings live;

  /** The number of the last request that the schema tracker has. */
  private volatile long known;

  private volatile long sliceSteps;
  private long storedSteps;

  RequestDesk(
      SourceSettings settings, EnumeratorState from, PdClient pd, Consumer<Throwable> onFailure) {
    this.settings = settings;
    this.from = from;
    this.pd = pd;
    this.onFailure = onFailure;
    store = new RequestStore(pd, settings.feedId());
    live = LiveSettings.of(settings);
    sliceSteps = from.loads().steps();
    storedSteps = sliceSteps;
  }

  /** Takes the log over, and works out the settings at the restored position. Blocks. */
  Opening open() {
    LiveSettings given = live;
    LiveSettings stored = Objects.requireNonNullElse(from.live(), given);
    boolean isResumed = settings.start().byCommandLine() && stored.epoch() != settings.epoch();
    if (isResumed) {
      stored = stored.overruled();
    }
    long passed = stored.passed();
    RequestLog log = withoutForeign(store.read());
    requireNoLaterSlices(log.owner());
    List<String> lastAsked = null;
    for (Request request : log.requests()) {
      if (request.number() > passed && request.ask() instanceof Request.Filter filter) {
        lastAsked = filter.rules();
      }
    }
    live = stored.under(given, lastAsked != null);
    if (lastAsked != null
        && (isResumed || !given.rules().equals(stored.givenRules()))
        && !given.rules().equals(lastAsked)) {
      store.submit(List.of(new Request.Filter(given.rules())), pd.timestamp());
    }
    if (!live.rules().equals(given.rules()) && lastAsked == null) {
      LOG.warn(
          "The filter is the one that tideline update has set, since the job's own is as it was before.");
    }
    if (log.last() > 0 || live.passed() > 0) {
      log = store.update(this::owned);
    }
    List<Request> ahead =
        log.requests().stream()
            .filter(request -> request.number() > passed)
            .takeWhile(request -> request.placedTs() > from.globalCheckpoint())
            .toList();
    known = ahead.isEmpty() ? passed : ahead.get(ahead.size() - 1).number();
    return new Opening(
        !isResumed && given.rate() == stored.givenRate()
            ? ahead.stream().reduce(live, LiveSettings::knowing, (a, b) -> b)
            : live,
        ahead);
  }

  /** Looks for new requests each second, as long as one could be placed below the end. */
  @SuppressWarnings("FutureReturnValueIgnored") // A look reports its failures.
  void serve(SchemaTracker tracker, long endTs, Consumer<List<Request>> onPlaced) {
    thread.scheduleWithFixedDelay(
        () -> attempt(() -> look(tracker, endTs, onPlaced)), 0, 1, TimeUnit.SECONDS);
  }

  /**
   * Adds a request of the job's own, if the source gives one. It is dropped if PD is away, or if it
   * would leave the commands too little room.
   */
  CompletableFuture<?> ask(Function<PdClient, Request.@Nullable Ask> source) {
    return CompletableFuture.runAsync(() -> attempt(() -> add(source.apply(pd))), thread);
  }

  /** Notes what a completed checkpoint has counted. Callable on any thread. */
  void onSliceSteps(long steps) {
    sliceSteps = Math.max(sliceSteps, steps);
    if (sliceSteps > from.loads().steps()) {
      thread.execute(() -> attempt(this::storeSteps));
    }
  }

  @Override
  public void close() {
    Threads.stop(thread);
  }

  private void attempt(Runnable work) {
    try {
      work.run();
    } catch (RuntimeException e) {
      if (e instanceof TikvException && !(e instanceof TikvException.Permanent)) {
        // The safe point's keeper reports an outage of PD.
        LOG.debug("The feed's requests are not reached.", e);
      } else if (!thread.isShutdown()) {
        onFailure.accept(e);
      }
    }
  }

  private void add(Request.@Nullable Ask ask) {
    if (ask != null) {
      long now = pd.timestamp();
      long collected = collected();
      store.update(
          stored -> {
            RequestLog log = pruned(owned(stored), collected);
            return log.owner().epoch() == settings.epoch() && RequestStore.isUnderHalfFull(log)
                ? log.plus(List.of(ask), now)
                : log;
          });
    }
  }

  private long collected() {
    return pd.serviceEntries().stream().mapToLong(ServiceEntry::safePoint).min().orElse(0);
  }

  private void storeSteps() {
    long steps = sliceSteps;
    if (steps > storedSteps) {
      store.update(this::owned);
      storedSteps = steps;
    }
  }

  /** If PD fails halfway, the tracker stays held: a request may have been placed just above it. */
  private void look(SchemaTracker tracker, long endTs, Consumer<List<Request>> onPlaced) {
    if (!tracker.isHeld() && (unknownIn(store.read()).isEmpty() || pd.timestamp() >= endTs)) {
      return;
    }
    long heldAt = tracker.hold();
    long collected = collected();
    RequestLog log = store.update(stored -> placed(pruned(owned(stored), collected), heldAt));
    List<Request> placed = log.owner().epoch() == settings.epoch() ? unknownIn(log) : List.of();
    for (Request request : placed) {
      LOG.info(
          "Request {} takes effect at {}.", request.number(), Tso.describe(request.placedTs()));
      known = request.number();
    }
    onPlaced.accept(placed);
    tracker.release(placed);
  }

  /** PD's time is above all that this or an earlier job has released. */
  private RequestLog placed(RequestLog log, long heldAt) {
    if (log.owner().epoch() != settings.epoch()) {
      return log;
    }
    long ts = Math.max(heldAt, pd.timestamp());
    List<Request> requests = new ArrayList<>();
    for (Request request : log.requests()) {
      boolean due = request.number() > known && request.placedTs() <= heldAt;
      ts = due ? SnapshotPoint.freeAfter(ts).completeThrough() : Math.max(ts, request.placedTs());
      requests.add(due ? request.placedAt(ts) : request);
    }
    return new RequestLog(log.last(), requests, log.owner());
  }

  /** No restore starts below every safe point, so none needs the requests there. */
  private RequestLog pruned(RequestLog log, long collected) {
    RequestLog.Owner owner = log.owner();
    List<String> rules = log.rulesAt(collected - 1, settings.epoch());
    if (rules == null) {
      return log;
    }
    return new RequestLog(
            log.last(),
            log.requests(),
            new RequestLog.Owner(
                owner.epoch(), owner.firstEpoch(), owner.sliceSteps(), owner.passed(), rules))
        .without(request -> request.number() <= known && request.placedTs() < collected);
  }

  /** The log with this job as its owner, unless a newer one has it. */
  private RequestLog owned(RequestLog log) {
    RequestLog.Owner owner = log.owner();
    if (owner.epoch() > settings.epoch()) {
      return log;
    }
    // A failover keeps the epoch, and may begin at a later position.
    boolean kept = owner.epoch() == settings.epoch() && owner.passed() == live.passed();
    return new RequestLog(
        Math.max(log.last(), live.passed()),
        withoutForeign(log).requests(),
        new RequestLog.Owner(
            settings.epoch(),
            from.firstEpoch(),
            sliceSteps,
            live.passed(),
            kept ? owner.rules() : live.rules()));
  }

  /** Leaves out what an earlier feed of this id was asked. */
  private RequestLog withoutForeign(RequestLog log) {
    return log.without(
        request ->
            from.firstEpoch() != EnumeratorState.UNKNOWN_EPOCH
                && request.madeTs() < from.firstEpoch());
  }

  private List<Request> unknownIn(RequestLog log) {
    return withoutForeign(log).requests().stream()
        .filter(request -> request.number() > known)
        .toList();
  }

  /**
   * Slices end by the clock, so a replay would cut them elsewhere. It would then withhold changes
   * of rows that the destination has.
   */
  private void requireNoLaterSlices(RequestLog.Owner owner) {
    if (owner.firstEpoch() == from.firstEpoch() && owner.sliceSteps() > from.loads().steps()) {
      throw Failures.permanent(
          "The restored state is not the feed's newest, and a table has been loaded in slices since. Going on from it would leave wrong rows in the destination. Restore the newest checkpoint or savepoint. If that is gone, "
              + settings.remedies().startOver());
    }
  }
}
