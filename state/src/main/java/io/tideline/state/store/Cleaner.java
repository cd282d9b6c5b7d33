package io.tideline.state.store;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Deletes discarded keys on one thread, and compacts their files on another, so that neither can
 * stall the other or a reader. Thread-safe.
 */
final class Cleaner implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Cleaner.class);
  private static final Duration LOG_PERIOD = Duration.ofMinutes(1);

  /** Each compaction rewrites the files at its two ends, so past this one over all is cheaper. */
  private static final int MAX_COMPACTIONS = 64;

  private final Duration period;
  private final CountDownLatch stop = new CountDownLatch(1);
  private final Stage compaction;
  private final Stage deletion;
  private volatile @Nullable RuntimeException failure;

  /**
   * @param worthCompacting asked before each compaction, which also rewrites rows that are still
   *     needed
   */
  Cleaner(
      Duration period,
      Consumer<Span> delete,
      Consumer<Span> compact,
      BooleanSupplier worthCompacting) {
    this.period = period;
    compaction = new Stage("compaction", worthCompacting, spans -> coarse(spans).forEach(compact));
    deletion =
        new Stage(
            "deletion",
            () -> true,
            spans -> {
              for (Span span : spans) {
                delete.accept(span);
                compaction.add(span);
              }
            });
    compaction.start();
    deletion.start();
  }

  /** Nothing may be read from or written to these keys again. */
  void discard(Span span) {
    deletion.add(span);
  }

  /** Deletes all that has been discarded, on the caller's thread. */
  void deleteNow() {
    deletion.runBatch();
  }

  long fetched() {
    return deletion.fetched.get();
  }

  long applied() {
    return deletion.applied.get();
  }

  void requireHealthy() {
    RuntimeException failed = failure;
    if (failed != null) {
      throw failed;
    }
  }

  /** Waits however long it takes, since the threads use native memory that is freed next. */
  @Override
  public void close() {
    stop.countDown();
    deletion.ended.join();
    compaction.ended.join();
  }

  private static List<Span> coarse(List<Span> spans) {
    return spans.size() <= MAX_COMPACTIONS
        ? spans
        : List.of(new Span(spans.get(0).start(), spans.get(spans.size() - 1).end()));
  }

  private final class Stage {
    final AtomicLong fetched = new AtomicLong();
    final AtomicLong applied = new AtomicLong();
    final CompletableFuture<Void> ended = new CompletableFuture<>();
    private final String name;
    private final BooleanSupplier due;
    private final Consumer<List<Span>> work;
    private final Object working = new Object();
    private List<Span> waiting = new ArrayList<>();
    private long batches;
    private long busyNanos;

    Stage(String name, BooleanSupplier due, Consumer<List<Span>> work) {
      this.due = due;
      this.name = name;
      this.work = work;
    }

    void start() {
      Thread thread = new Thread(this::run, "tideline-event-" + name);
      thread.setDaemon(true);
      thread.start();
    }

    synchronized void add(Span span) {
      waiting.add(span);
    }

    private synchronized List<Span> fetch() {
      List<Span> batch = waiting;
      waiting = new ArrayList<>();
      return batch;
    }

    private void run() {
      try {
        long loggedNanos = System.nanoTime();
        long tookNanos = 0;
        // Resting in proportion keeps it from taking the disk from spills and reads.
        while (!stop.await(Math.max(period.toNanos(), 2 * tookNanos), TimeUnit.NANOSECONDS)) {
          tookNanos = runBatch();
          if (tookNanos > 0 && System.nanoTime() - loggedNanos > LOG_PERIOD.toNanos()) {
            loggedNanos = System.nanoTime();
            LOG.info(
                "Event store {} so far: {} batches, {} ranges merged into {}, {} ms.",
                name,
                batches,
                fetched,
                applied,
                TimeUnit.NANOSECONDS.toMillis(busyNanos));
          }
        }
      } catch (InterruptedException e) {
        failure = new IllegalStateException("The event store's " + name + " was interrupted.", e);
      } catch (RuntimeException e) {
        failure = e;
      } finally {
        ended.complete(null);
      }
    }

    long runBatch() {
      synchronized (working) {
        return runWaiting();
      }
    }

    private long runWaiting() {
      List<Span> batch = fetch();
      if (batch.isEmpty()) {
        return 0;
      }
      if (!due.getAsBoolean()) {
        coarse(Span.merged(batch)).forEach(this::add);
        return 0;
      }
      long began = System.nanoTime();
      fetched.addAndGet(batch.size());
      List<Span> merged = Span.merged(batch);
      work.accept(merged);
      applied.addAndGet(merged.size());
      long took = System.nanoTime() - began;
      batches++;
      busyNanos += took;
      return took;
    }
  }
}
