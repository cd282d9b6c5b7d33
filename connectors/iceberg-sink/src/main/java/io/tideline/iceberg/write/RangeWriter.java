package io.tideline.iceberg.write;

import io.tideline.core.destination.Confirmation;
import io.tideline.iceberg.backlog.Backlog;
import io.tideline.iceberg.backlog.Entry;
import io.tideline.iceberg.backlog.Head;
import io.tideline.iceberg.backlog.Part;
import io.tideline.iceberg.publish.Context;
import io.tideline.iceberg.publish.RangeRound;
import io.tideline.tikv.Threads;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the backlogs of a subtask's key ranges, and gives each a {@link RangeRound} on a worker
 * thread when a cut point has passed its rows. Belongs to the task thread.
 */
final class RangeWriter implements AutoCloseable {
  private final Subtask subtask;
  private final Path scratch;
  private final CutPoints cutPoints;
  private final Consumer<Notice> out;
  private final Brake brake;
  private final ExecutorService worker =
      Executors.newSingleThreadExecutor(Threads.named("iceberg-range"));
  private final Map<String, Range> ranges = new HashMap<>();
  private final AtomicLong bytes = new AtomicLong();

  /** Null while there has been no range, as in most feeds. */
  private @Nullable Context context;

  RangeWriter(Subtask subtask, Path scratch, CutPoints cutPoints, Consumer<Notice> out) {
    this.subtask = subtask;
    this.scratch = scratch;
    this.cutPoints = cutPoints;
    this.out = out;
    brake =
        new Brake(
            subtask.mailbox(),
            () -> ranges.values().stream().mapToLong(Range::bytesBehind).sum() > Brake.MOST_BYTES);
    subtask.metrics().gauge("unpublishedBytes", bytes::get);
  }

  void restore() throws Exception {
    for (String name : subtask.stored()) {
      Range range = rangeOf(name);
      bytes.addAndGet(range.backlog.bytes());
      range.tell(null);
    }
  }

  void accept(Arrival arrival) throws Exception {
    if (arrival.entries().isEmpty()) {
      return;
    }
    Range range = rangeOf(arrival.name());
    long before = range.backlog.bytes();
    for (Entry entry : arrival.entries()) {
      range.backlog.add(entry);
      range.changed |= !(entry instanceof Entry.Rows);
    }
    range.tell(null);
    bytes.addAndGet(range.backlog.bytes() - before);
    brake.onArrival(range.backlog.bytes() - before);
  }

  void startRounds() {
    long floor = Confirmation.EVERYTHING;
    for (Range range : ranges.values()) {
      floor = Math.min(floor, range.backlog.publishedThrough());
      if (range.hasWork() && !range.running && System.nanoTime() - range.retryAt >= 0) {
        range.start();
      }
    }
    cutPoints.forgetUpTo(floor);
  }

  void onBarrier() throws IOException {
    for (Range range : ranges.values()) {
      range.backlog.save();
    }
    ranges.values().removeIf(range -> !range.running && range.backlog.isVoid());
  }

  boolean hasWork() {
    return ranges.values().stream().anyMatch(range -> range.running || range.hasWork());
  }

  /** Writes all that a cut point has passed, at the end of the input. */
  void drain() throws InterruptedException {
    while (hasWork()) {
      startRounds();
      if (ranges.values().stream().anyMatch(range -> range.running)) {
        subtask.mailbox().yield();
      } else {
        Thread.sleep(Publisher.RETRY_MILLIS);
      }
    }
  }

  @Override
  public void close() {
    Threads.stop(worker);
    if (context != null) {
      context.close();
    }
  }

  private Range rangeOf(String name) throws Exception {
    if (context == null) {
      context = subtask.open();
    }
    Range range = ranges.get(name);
    if (range == null) {
      range = new Range(name, context);
      ranges.put(name, range);
    }
    return range;
  }

  private final class Range implements RangeRound.Access {
    final Backlog backlog;

    /** Whether an entry other than rows may have come to the front. */
    boolean changed = true;

    boolean running;
    long retryAt = System.nanoTime();
    private final String name;
    private final Context context;
    private boolean awaitsTable;

    /** What the running round has before it. */
    private long bytesInHand;

    private Notice.@Nullable Moved told;

    Range(String name, Context context) throws Exception {
      this.name = name;
      this.context = context;
      backlog = new Backlog(name, subtask.store());
    }

    boolean hasWork() {
      return changed || cutPoints.hasAbove(backlog.publishedThrough());
    }

    /** Rows that wait for a cut point do not count, as only more input brings one. */
    long bytesBehind() {
      return awaitsTable ? backlog.bytes() : running ? backlog.bytes() - bytesInHand : 0;
    }

    void tell(@Nullable Part part) {
      Notice.Moved now =
          new Notice.Moved(name, backlog.publishedThrough(), backlog.head().tagged(), part);
      if (!now.equals(told)) {
        out.accept(now);
        told = now;
      }
    }

    void start() {
      running = true;
      changed = false;
      bytesInHand = backlog.bytes();
      RangeRound round = new RangeRound(context, scratch, this, backlog.extent(), cutPoints.copy());
      worker.execute(
          () -> {
            try {
              boolean done = round.run();
              subtask.mailbox().execute(() -> onEnd(done), "end an Iceberg round");
            } catch (Exception | Error e) {
              if (!worker.isShutdown()) {
                subtask.fail(context, e);
              }
            }
          });
    }

    private void onEnd(boolean done) {
      running = false;
      awaitsTable = !done;
      retryAt =
          System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(done ? 0 : Publisher.RETRY_MILLIS);
    }

    @Override
    public List<byte[]> page(long from, long to) throws Exception {
      return subtask.call(() -> backlog.page(from, to));
    }

    @Override
    public void advance(Head next, long to, long freed, @Nullable Part part) throws Exception {
      subtask.call(
          () -> {
            backlog.advance(next, to, freed, List.of());
            bytesInHand -= freed;
            awaitsTable &= freed == 0;
            tell(part);
            return bytes.addAndGet(-freed);
          });
    }
  }
}
