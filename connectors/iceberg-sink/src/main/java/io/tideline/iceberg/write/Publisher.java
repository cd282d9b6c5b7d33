package io.tideline.iceberg.write;

import io.tideline.codec.schema.Names;
import io.tideline.core.destination.Confirmation;
import io.tideline.iceberg.backlog.Backlog;
import io.tideline.iceberg.backlog.Entry;
import io.tideline.iceberg.backlog.Head;
import io.tideline.iceberg.backlog.Part;
import io.tideline.iceberg.backlog.RangeLedger;
import io.tideline.iceberg.config.IcebergSettings;
import io.tideline.iceberg.publish.Context;
import io.tideline.iceberg.publish.Round;
import io.tideline.tikv.Threads;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.flink.metrics.MetricGroup;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the backlogs of a subtask's table names, and gives each a {@link Round} on a worker thread
 * when it is due. Checkpoints never wait for a round: what it has not published is in the state.
 * Belongs to the task thread, which the workers reach through its mailbox.
 */
final class Publisher implements AutoCloseable {
  private static final int WORKERS = 4;

  static final long TICK_MILLIS = 100;
  static final long RETRY_MILLIS = 200;
  private static final long NO_CHECKPOINT = Long.MAX_VALUE;

  private final Context context;
  private final Subtask subtask;
  private final Brake brake;
  private final ExecutorService workers =
      Executors.newFixedThreadPool(WORKERS, Threads.named("iceberg"));
  private final Map<String, Name> names = new HashMap<>();
  private final AtomicLong bytes = new AtomicLong();
  private int running;
  private boolean draining;

  /** No round begins before every range has said what it has yet to write. */
  private boolean rangesKnown;

  private int subtasksRestored;

  /**
   * The latest global checkpoint, and those of one and two barriers ago. It also passes a name that
   * has just left the filter, so tags go by the oldest, and the name's end arrives first.
   */
  private final long[] globalCheckpoints = new long[3];

  Publisher(Subtask subtask) {
    this.subtask = subtask;
    context = subtask.open();
    brake = new Brake(subtask.mailbox(), this::isFull);
    MetricGroup metrics = subtask.metrics();
    metrics.gauge("unpublishedBytes", bytes::get);
    metrics.gauge("snapshotsCommitted", context.snapshots()::sum);
    metrics.gauge("upkeepFailures", context.upkeep()::failures);
  }

  void restore() throws Exception {
    for (String key : subtask.stored()) {
      Name name = nameOf(key);
      bytes.addAndGet(name.backlog.bytes());
      Head head = name.backlog.head();
      name.changed = !name.backlog.isEmpty() || head.load() != null || !name.ranges.isEmpty();
      if (head.table() != null && head.load() == null) {
        context
            .upkeep()
            .tend(
                Round.identifierOf(head.table()),
                name.ranges.work().oldestMillis(System.currentTimeMillis()));
      }
    }
  }

  void accept(Arrival arrival) throws Exception {
    if (arrival.entries().isEmpty() && !names.containsKey(arrival.name())) {
      return;
    }
    Name name = nameOf(arrival.name());
    long before = name.backlog.bytes();
    for (Entry entry : arrival.entries()) {
      name.add(entry);
    }
    if (arrival.completeThrough() == Arrival.LEFT) {
      name.add(new Entry.End(name.backlog.completeThrough()));
    } else {
      name.backlog.complete(arrival.completeThrough());
    }
    brake.onArrival(name.backlog.bytes() - before);
  }

  void onNotice(Notice notice) throws Exception {
    if (notice instanceof Notice.GlobalCheckpoint checkpoint) {
      globalCheckpoints[0] = checkpoint.ts();
    } else if (notice instanceof Notice.Restored restored) {
      rangesKnown = ++subtasksRestored == restored.subtasks();
    } else if (notice instanceof Notice.Moved moved) {
      String table = Names.tableOf(moved.range());
      if (subtask.owns().test(table)) {
        nameOf(table).onMoved(moved);
      }
    } else {
      draining = true;
    }
  }

  void startRounds() {
    if (!rangesKnown) {
      return;
    }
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
    names
        .values()
        .removeIf(name -> name.outcome != null && name.backlog.isVoid() && name.ranges.isEmpty());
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
        .mapToLong(
            name ->
                Math.min(name.backlog.publishedThrough(), name.ranges.work().publishedThrough()))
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
        subtask.mailbox().yield();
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
    context.close();
  }

  private Name nameOf(String key) throws Exception {
    Name name = names.get(key);
    if (name == null) {
      name = new Name(key);
      names.put(key, name);
    }
    return name;
  }

  /** An open transaction does not count, as only more input can end it. */
  private boolean isFull() {
    return bytes.get() > Brake.MOST_BYTES
        && names.values().stream()
                .filter(name -> name.outcome == null || name.hasWork())
                .mapToLong(name -> name.backlog.bytes())
                .sum()
            > Brake.MOST_BYTES;
  }

  /** One table name, and when its next round is due. */
  private final class Name implements Round.Access {
    final Backlog backlog;
    final RangeLedger ranges;

    /** That of its last round; null while one runs. */
    Round.@Nullable Outcome outcome = Round.Outcome.DONE;

    /** Whether an entry other than rows has come since the last round began. */
    boolean changed;

    long awaitedCheckpoint = NO_CHECKPOINT;
    long mayRemoveThrough = -1;

    /** What the backlog was complete through when the last round began. */
    private long examined;

    private long startedNanos = System.nanoTime();

    Name(String key) throws Exception {
      backlog = new Backlog(key, subtask.store());
      ranges = new RangeLedger(key, subtask.store());
    }

    void onMoved(Notice.Moved moved) throws Exception {
      if (moved.part() != null) {
        ranges.add(moved.part());
      }
      ranges.note(moved.range(), moved.floor(), moved.awaitedTs());
      changed = true;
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
          && syncpoints.after(head.tagged())
              <= Math.min(quietThrough(), ranges.work().publishedThrough());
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
        Round round = begun == null ? subtask.call(this::begin) : begun;
        Round.Outcome result = round.run();
        if (result == null) {
          workers.execute(() -> run(round));
          return;
        }
        subtask
            .mailbox()
            .execute(
                () -> {
                  outcome = result;
                  running--;
                },
                "end an Iceberg round");
      } catch (Exception | Error e) {
        if (!workers.isShutdown()) {
          subtask.fail(context, e);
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
          ranges.work(),
          quietThrough(),
          draining ? Long.MAX_VALUE : mayRemoveThrough);
    }

    @Override
    public List<byte[]> page(long from, long to) throws Exception {
      return subtask.call(() -> backlog.page(from, to));
    }

    @Override
    public void advance(Head next, long to, long freed, List<String> stagedFiles) throws Exception {
      subtask.call(
          () -> {
            backlog.advance(next, to, freed, stagedFiles);
            return bytes.addAndGet(-freed);
          });
    }

    @Override
    public List<String> stagedFiles() throws Exception {
      return subtask.call(backlog::stagedFiles);
    }

    @Override
    public void forget(List<Part> published) throws Exception {
      subtask.call(
          () -> {
            ranges.remove(published);
            return true;
          });
    }
  }
}
