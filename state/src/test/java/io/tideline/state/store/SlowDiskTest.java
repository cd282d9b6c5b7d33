package io.tideline.state.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.tideline.state.Position;
import io.tideline.state.RawRow;
import io.tideline.state.RowBlock;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The disk stands still at chosen moments, while other threads go on using the store. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class SlowDiskTest {
  private static final int MEMORY = 1 << 20;

  /** Rows enough to start a spill, and too few to fill the memory. */
  private static final int SPILLED = 800;

  @TempDir Path dir;
  private final Gate writes = new Gate();
  private final Gate reads = new Gate();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private EventStore store;

  @AfterEach
  void close() {
    writes.open();
    reads.open();
    store.close();
    threads.shutdownNow();
  }

  @Test
  void aSpillThatStandsStillBlocksNoTable() {
    open(Long.MAX_VALUE);
    TableLog spilled = store.newLog();
    TableLog other = store.newLog();
    PrewriteBuffer prewrites = store.newShelf();
    writes.shut();
    spilled.add(rows(0, SPILLED));
    writes.awaitCaller();

    other.add(rows(0, 20));
    assertThat(take(other, 20)).isEqualTo(commits(0, 20));
    prewrites.put(new byte[] {1}, new byte[] {2});
    assertThat(prewrites.remove(new byte[] {1})).containsExactly(2);
    spilled.add(rows(SPILLED - 10, SPILLED + 10));
    // This ends inside a block that is being written.
    assertThat(take(spilled, 100)).isEqualTo(commits(0, 100));

    writes.open();
    store.awaitSpills();
    assertThat(store.memoryUsed()).isLessThan(MEMORY / 8);
    await().until(() -> store.rangesApplied() > 0);
    assertThat(take(spilled, SPILLED + 10)).isEqualTo(commits(100, SPILLED + 10));
    assertThat(spilled.isEmpty()).isTrue();
    assertThat(store.memoryUsed() + store.rows()).isZero();
  }

  @Test
  void aReadThatStandsStillBlocksNoOtherTableAndNoAdd() throws Exception {
    open(Long.MAX_VALUE);
    TableLog spilled = store.newLog();
    TableLog other = store.newLog();
    spilled.add(rows(0, SPILLED));
    store.awaitSpills();
    reads.shut();
    Future<List<Long>> taken = threads.submit(() -> take(spilled, SPILLED));
    reads.awaitCaller();

    other.add(rows(0, 20));
    assertThat(take(other, 20)).isEqualTo(commits(0, 20));
    spilled.add(rows(SPILLED, SPILLED + 10));

    assertThat(taken).isNotDone();
    reads.open();
    assertThat(taken.get()).isEqualTo(commits(0, SPILLED));
    assertThat(take(spilled, SPILLED + 10)).isEqualTo(commits(SPILLED, SPILLED + 10));
  }

  @Test
  void aFullMemoryHoldsBackAddsAndNoTakeFromTheHeap() throws Exception {
    open(Long.MAX_VALUE);
    TableLog spilled = store.newLog();
    TableLog other = store.newLog();
    other.add(rows(0, 20));
    writes.shut();
    FutureTask<Void> adding =
        new FutureTask<>(
            () -> LongStream.range(0, 500).forEach(i -> spilled.add(rows(10 * i, 10 * i + 10))),
            null);
    Thread adder = new Thread(adding);
    adder.start();
    writes.awaitCaller();
    await().until(() -> adder.getState() == Thread.State.WAITING && store.memoryUsed() > MEMORY);

    assertThat(store.memoryUsed()).as("one add over").isLessThan(MEMORY + 11_000);
    assertThat(take(other, 20)).isEqualTo(commits(0, 20));

    writes.open();
    adding.get();
    assertThat(take(spilled, 5000)).isEqualTo(commits(0, 5000));
  }

  @Test
  void rowsThatAreClearedAmidTheirSpillStayAway() {
    open(Long.MAX_VALUE);
    TableLog log = store.newLog();
    writes.shut();
    log.add(rows(0, SPILLED));
    writes.awaitCaller();
    log.clear();
    await().until(() -> store.rangesApplied() > 0);
    writes.open();
    store.awaitSpills();

    assertThat(log.isEmpty()).isTrue();
    await().until(() -> store.diskUsed() < 200 << 10);
    log.add(rows(400, 400 + SPILLED));
    store.awaitSpills();
    assertThat(take(log, 2 * SPILLED)).isEqualTo(commits(400, 400 + SPILLED));
  }

  @Test
  void aReadAheadThatASpillOvertakesHidesNoRow() {
    open(Long.MAX_VALUE);
    TableLog log = store.newLog();
    log.add(
        rows(0, 2 * SPILLED).stream().filter(row -> row.position().commitTs() % 2 == 1).toList());
    store.awaitSpills();
    List<Long> released = new ArrayList<>();
    log.take(2 * SPILLED, 1).rows().forEach(row -> released.add(row.position().commitTs()));
    await().until(() -> reads.passed.get() == 2);

    log.add(
        rows(0, 2 * SPILLED).stream().filter(row -> row.position().commitTs() % 2 == 0).toList());
    store.awaitSpills();

    released.addAll(take(log, 2 * SPILLED));
    assertThat(released).isEqualTo(commits(0, 2 * SPILLED));
  }

  /** As in a reader: one thread adds and resolves, one takes, and a cut table is pulled again. */
  @ParameterizedTest
  @ValueSource(longs = {2 << 20, Long.MAX_VALUE})
  void tablesThatAreFilledAndDrainedAtOnceReleaseEveryRowInOrder(long disk) throws Exception {
    open(disk);
    List<Callable<List<Long>>> tables = new ArrayList<>();
    for (int seed = 0; seed < 3; seed++) {
      Random random = new Random(seed);
      tables.add(() -> fillAndDrain(store.newLog(), 12_000, random));
    }

    for (Future<List<Long>> released : threads.invokeAll(tables)) {
      assertThat(released.get()).isEqualTo(commits(0, 12_000));
    }
    store.awaitSpills();
    assertThat(store.memoryUsed() + store.rows()).isZero();
    assertThat(reads.passed).hasPositiveValue();
    assertThat(store.cuts() > 0).isEqualTo(disk != Long.MAX_VALUE);
  }

  private List<Long> fillAndDrain(TableLog log, long end, Random random) throws Exception {
    List<Long> released = new ArrayList<>();
    for (long from = 0; from < end; log.clear()) {
      BlockingQueue<Long> resolved = new LinkedBlockingQueue<>();
      long start = from;
      Future<?> filling = threads.submit(() -> fill(log, start, end, random, resolved));
      while (from < Math.min(end, log.ceiling())) {
        long upTo = resolved.take();
        released.addAll(take(log, upTo));
        from = Math.min(upTo, log.ceiling());
      }
      filling.get();
    }
    return released;
  }

  /** Each stretch comes in no order, and a tenth of it twice. */
  private static void fill(TableLog log, long from, long end, Random random, Queue<Long> resolved) {
    for (long ts = from; ts < Math.min(end, log.ceiling()); ) {
      long upTo = Math.min(end, ts + 1 + random.nextInt(random.nextBoolean() ? 200 : 4000));
      List<RawRow> rows = new ArrayList<>(rows(ts, upTo));
      rows.addAll(List.copyOf(rows.subList(0, rows.size() / 10)));
      Collections.shuffle(rows, random);
      for (int at = 0; at < rows.size(); at += 30) {
        log.add(rows.subList(at, Math.min(rows.size(), at + 30)));
      }
      resolved.add(upTo);
      ts = upTo;
    }
  }

  private void open(long diskBudget) {
    store =
        new EventStore(
            MEMORY,
            diskBudget,
            disk ->
                new SpillFile(dir, disk) {
                  @Override
                  boolean write(long log, List<RowBlock> blocks) {
                    writes.pass();
                    return super.write(log, blocks);
                  }

                  @Override
                  Loaded read(long log, Position first, Position last, long maxBytes) {
                    Loaded loaded = super.read(log, first, last, maxBytes);
                    reads.pass();
                    return loaded;
                  }
                });
  }

  private static List<Long> take(TableLog log, long upTo) {
    List<Long> commits = new ArrayList<>();
    TableLog.Page page;
    do {
      page = log.take(upTo, 8 << 10);
      page.rows().forEach(row -> commits.add(row.position().commitTs()));
    } while (!page.complete());
    return commits;
  }

  private static List<Long> commits(long above, long upTo) {
    return LongStream.rangeClosed(above + 1, upTo).boxed().toList();
  }

  private static List<RawRow> rows(long above, long upTo) {
    return commits(above, upTo).stream()
        .map(ts -> RawRow.of(ts, 1, new byte[1], new byte[1000], null))
        .toList();
  }

  private static final class Gate {
    final AtomicLong passed = new AtomicLong();
    private volatile CompletableFuture<Void> opened = CompletableFuture.completedFuture(null);

    void shut() {
      opened = new CompletableFuture<>();
    }

    void open() {
      opened.complete(null);
    }

    void pass() {
      opened.join();
      passed.incrementAndGet();
    }

    void awaitCaller() {
      await().until(() -> opened.getNumberOfDependents() > 0);
    }
  }
}
