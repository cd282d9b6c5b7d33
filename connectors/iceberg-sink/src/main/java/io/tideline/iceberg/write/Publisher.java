package io.tideline.iceberg.write;

import io.tideline.core.destination.Confirmation;
import io.tideline.core.destination.DestinationException;
import io.tideline.core.destination.Feed;
import io.tideline.core.destination.SendMetrics;
import io.tideline.iceberg.backlog.Backlog;
import io.tideline.iceberg.backlog.Entry;
import io.tideline.iceberg.backlog.Head;
import io.tideline.iceberg.config.IcebergSettings;
import io.tideline.iceberg.publish.Context;
import io.tideline.iceberg.publish.Round;
import io.tideline.iceberg.upkeep.Upkeep;
import io.tideline.tikv.Threads;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import org.apache.flink.api.common.operators.MailboxExecutor;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.util.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the backlogs of a subtask's table names, and gives each a {@link Round} on a worker thread
 * when it is due. Checkpoints never wait for a round: what it has not published is in the state.
 * Belongs to the task thread, which the workers reach through its mailbox.
 */
final class Publisher implements AutoCloseable {
  private static final int WORKERS = 4;

  /** Beyond this much that could be published, the subtask slows its input down. */
  private static final long MOST_BYTES = (Round.MOST_PARTS + 1) * Round.PART_BYTES;

  /**
   * The slowest pace of input, a megabyte a second. A full stop would hold the barriers back for as
   * long as a huge transaction takes to write, and checkpoints would time out.
   */
  private static final long MOST_NANOS_PER_BYTE = 1000;

  private static final long RETRY_MILLIS = 200;
  private static final long NO_CHECKPOINT = Long.MAX_VALUE;

  private final Context context;
  private final Backlog.Store store;
  private final MailboxExecutor mailbox;
  private final ExecutorService workers =
      Executors.newFixedThreadPool(WORKERS, Threads.named("iceberg"));
  private final Map<String, Name> names = new HashMap<>();
  private final AtomicLong bytes = new AtomicLong();
  private int running;
  private boolean draining;
  private long owedNanos;

  /**
   * The latest global checkpoint, and those of one and two barriers ago. It also passes a name that
   * has just left the filter, so tags go by the oldest, and the name's end arrives first.
   */
  private final long[] globalCheckpoints = new long[3];

  Publisher(
      Feed feed,
      IcebergSettings settings,
      Backlog.Store store,
      MailboxExecutor mailbox,
      long memory,
      MetricGroup metrics)
      throws DestinationException {
    this.store = store;
    this.mailbox = mailbox;
    LongAdder snapshots = new LongAdder();
    context =
        new Context(
            feed,
            settings,
            settings.catalog().open(),
            new Upkeep(settings),
            Executors.newFixedThreadPool(Round.MOST_PARTS, Threads.named("iceberg-load")),
            memory,
            snapshots,
            new SendMetrics(metrics));
    metrics.gauge("unpublishedBytes", bytes::get);
    metrics.gauge("snapshotsCommitted", snapshots::sum);
    metrics.gauge("upkeepFailures", context.upkeep()::failures);
  }

  void restore(List<String> stored) throws Exception {
    for (String key : stored) {
      Name name = new Name(new Backlog(key, store));
      names.put(key, name);
      bytes.addAndGet(name.backlog.bytes());
      Head head = name.backlog.head();
      name.changed = !name.backlog.isEmpty() || head.load() != null;
      if (head.table() != null && head.load() == null) {
        context.upkeep().tend(Round.identifierOf(head.table()));
      }
    }
  }

  void accept(Arrival arrival) throws Exception {
    Name name = names.get(arrival.name());
    if (name == null) {
      if (arrival.entries().isEmpty()) {
        return;
      }
      name = new Name(new Backlog(arrival.name(), store));
      names.put(arrival.name(), name);
    }
    long before = name.backlog.bytes();
    for (Entry entry : arrival.entries()) {
      name.add(entry);
    }
    if (arrival.completeThrough() == Arrival.LEFT) {
      name.add(new Entry.End(name.backlog.completeThrough()));
    } else {
      name.backlog.complete(arrival.completeThrough());
    }
    slowDown(name.backlog.bytes() - before);
  }

  void onGlobalCheckpoint(long ts) {
    globalCheckpoints[0] = ts;
  }

  void startRounds() {
    long now = System.nanoTime();
    boolean hurry = draining || isFull();
    for (Name name : names.values()) {
      if (name.isDue(now, hurry)) {
        name.start(now);
      }
    }
  }

  void onBarrier(long checkpointId) throws IOException {
    System.arraycopy(globalCheckpoints, 0, globalCheckpoints, 1, globalCheckpoints.length - 1);
    for (Name name : names.values()) {
      name.backlog.save();
      if (name.outcome == Round.Outcome.NEEDS_CHECKPOINT) {
        name.awaitedCheckpoint = Math.min(name.awaitedCheckpoint, checkpointId);
      }
    }
    names.values().removeIf(name -> name.outcome != null && name.backlog.isVoid());
  }

  void onCheckpointComplete(long checkpointId) {
    for (Name name : names.values()) {
      if (name.awaitedCheckpoint <= checkpointId) {
        name.awaitedCheckpoint = NO_CHECKPOINT;
        name.mayRemoveThrough = name.backlog.extent().first();
        name.outcome = Round.Outcome.DONE;
        name.changed = true;
      }
    }
  }

  /** The commit ts up to which all that has arrived is in the Iceberg tables. */
  long publishedThrough() {
    return names.values().stream()
        .mapToLong(name -> name.backlog.publishedThrough())
        .min()
        .orElse(Confirmation.EVERYTHING);
  }

  /**
   * Publishes all that is whole, at the end of the input. No further checkpoint comes before that.
   */
  void drain() throws InterruptedException {
    draining = true;
    Arrays.fill(globalCheckpoints, globalCheckpoints[0]);
    while (true) {
      startRounds();
      if (running > 0) {
        mailbox.yield();
      } else if (names.values().stream()
          .anyMatch(name -> name.outcome == Round.Outcome.TRY_AGAIN)) {
        Thread.sleep(RETRY_MILLIS);
      } else {
        return;
      }
    }
  }

  @Override
  public void close() {
    Threads.stop(workers);
    Threads.stop(context.loaders());
    context.upkeep().close();
    context.lake().close();
  }

  private void slowDown(long arrivedBytes) throws InterruptedException {
    owedNanos += arrivedBytes * MOST_NANOS_PER_BYTE;
    while (owedNanos > 0) {
      if (!isFull()) {
        owedNanos = 0;
        return;
      }
      long began = System.nanoTime();
      // The operator's timer is mail too, which starts rounds and ends this wait.
      mailbox.yield();
      owedNanos -= System.nanoTime() - began;
    }
  }

  /** An open transaction does not count, as only more input can end it. */
  private boolean isFull() {
    return bytes.get() > MOST_BYTES
        && names.values().stream()
                .filter(name -> name.outcome == null || name.hasWork())
                .mapToLong(name -> name.backlog.bytes())
                .sum()
            > MOST_BYTES;
  }

  private RuntimeException forFlink(Throwable failure) {
    Throwable cause = ExceptionUtils.stripExecutionException(failure);
    if (cause instanceof SuppressRestartsException permanent) {
      return context.feed().listener().noting(permanent);
    }
    return context.feed().listener().noting(context.lake().explained(cause).forFlink());
  }

  /** One table name, and when its next round is due. */
  private final class Name implements Round.Access {
    final Backlog backlog;

    /** That of its last round; null while one runs. */
    Round.@Nullable Outcome outcome = Round.Outcome.DONE;

    /** Whether an entry other than rows has come since the last round began. */
    boolean changed;

    long awaitedCheckpoint = NO_CHECKPOINT;
    long mayRemoveThrough = -1;

    /** What the backlog was complete through when the last round began. */
    private long examined;

    private long startedNanos = System.nanoTime();

    Name(Backlog backlog) {
      this.backlog = backlog;
    }

    void add(Entry entry) throws Exception {
      long before = backlog.bytes();
      backlog.add(entry);
      bytes.addAndGet(backlog.bytes() - before);
      changed |= !(entry instanceof Entry.Rows || entry instanceof Entry.Existing);
    }

    boolean hasWork() {
      return outcome == Round.Outcome.DONE
          && !backlog.isEmpty()
          && (changed || backlog.head().load() != null || backlog.completeThrough() > examined);
    }

    boolean isDue(long now, boolean hurry) {
      if (outcome == null) {
        return false;
      }
      Duration waited = Duration.ofNanos(now - startedNanos);
      return switch (outcome) {
        case NEEDS_CHECKPOINT -> draining;
        case TRY_AGAIN -> waited.toMillis() >= RETRY_MILLIS;
        case DONE -> changed || isDueByRows(waited, hurry || backlog.bytes() >= Round.PART_BYTES);
      };
    }

    private boolean isDueByRows(Duration waited, boolean hurry) {
      Head head = backlog.head();
      Head.Load load = head.load();
      if (load != null) {
        return backlog.completeThrough() >= load.snapshotTs() || (hurry && hasWork());
      }
      if (hasWork() && (hurry || waited.compareTo(context.settings().commitInterval()) >= 0)) {
        return true;
      }
      IcebergSettings.Syncpoints syncpoints = context.settings().syncpoints();
      return syncpoints != null
          && head.table() != null
          && (backlog.isEmpty() || hasWork())
          && syncpoints.after(head.tagged()) <= quietThrough();
    }

    private long quietThrough() {
      return Math.max(backlog.completeThrough(), globalCheckpoints[globalCheckpoints.length - 1]);
    }

    void start(long now) {
      outcome = null;
      awaitedCheckpoint = NO_CHECKPOINT;
      startedNanos = now;
      running++;
      workers.execute(() -> run(null));
    }

    /** Runs on a worker, as do the methods of {@link Round.Access}. */
    private void run(@Nullable Round begun) {
      try {
        Round round = begun == null ? onTaskThread(this::begin) : begun;
        Round.Outcome result = round.run();
        if (result == null) {
          workers.execute(() -> run(round));
          return;
        }
        mailbox.execute(
            () -> {
              outcome = result;
              running--;
            },
            "end an Iceberg round");
      } catch (Exception | Error e) {
        if (!workers.isShutdown()) {
          mailbox.execute(
              () -> {
                throw forFlink(e);
              },
              "fail for an Iceberg round");
        }
      }
    }

    private Round begin() {
      changed = false;
      examined = backlog.completeThrough();
      return new Round(
          context,
          this,
          backlog.extent(),
          quietThrough(),
          draining ? Long.MAX_VALUE : mayRemoveThrough);
    }

    @Override
    public List<byte[]> page(long from, long to) throws Exception {
      return onTaskThread(() -> backlog.page(from, to));
    }

    @Override
    public void advance(Head next, long to, long freed, List<String> stagedFiles) throws Exception {
      onTaskThread(
          () -> {
            backlog.advance(next, to, freed, stagedFiles);
            return bytes.addAndGet(-freed);
          });
    }

    @Override
    public List<String> stagedFiles() throws Exception {
      return onTaskThread(backlog::stagedFiles);
    }

    private <T> T onTaskThread(Callable<T> call) throws ExecutionException, InterruptedException {
      return mailbox.submit(call, "use an Iceberg backlog").get();
    }
  }
}
