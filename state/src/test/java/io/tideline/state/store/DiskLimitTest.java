package io.tideline.state.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tideline.state.Position;
import io.tideline.state.RawRow;
import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The files stay within the disk budget, by what a second thread sees in the directory. */
class DiskLimitTest extends RandomRows {
  private static final int DISK = 6 << 20;

  @TempDir Path dir;

  private final AtomicLong mostSeen = new AtomicLong();
  private final ScheduledExecutorService watcher = Executors.newSingleThreadScheduledExecutor();
  private Future<?> watching;

  @BeforeEach
  void watch() {
    watching =
        watcher.scheduleWithFixedDelay(
            () -> mostSeen.accumulateAndGet(bytesIn(dir.toFile()), Math::max),
            0,
            2,
            TimeUnit.MILLISECONDS);
  }

  @AfterEach
  void theFilesKeptTheLimit() {
    assertThat(watching).isNotDone();
    watcher.shutdownNow();
    assertThat(mostSeen).hasValueLessThanOrEqualTo(DISK);
  }

  /** The spills go to RocksDB, to files of their own, or are larger than the disk. */
  @ParameterizedTest
  @ValueSource(ints = {128 << 10, 1 << 20, 2 * DISK})
  void aTransactionOfThreeDisksComesOnceAndInOrderAndSparesOtherTables(int memory) {
    List<RawRow> all = new ArrayList<>();
    IntStream.range(0, 3 * DISK / ROW).forEach(key -> all.add(row(10, key)));
    IntStream.range(11, 200).forEach(ts -> all.add(row(ts, 0)));
    List<Position> released = new ArrayList<>();
    try (EventStore store = new EventStore(memory, DISK, dir)) {
      TableLog huge = store.newLog();
      TableLog small = store.newLog();
      IntStream.range(1, 200).forEach(ts -> small.add(List.of(row(ts, 0))));
      int windows = 0;
      for (long from = 0; from < 200; windows++) {
        huge.clear();
        scan(all, from, huge);
        store.awaitSpills();
        from = drain(huge, released);
        assertThat(huge.isDrained(from)).isEqualTo(from < 200);
      }

      assertThat(released).isEqualTo(all.stream().map(RawRow::position).toList());
      assertThat(windows).isBetween(2, 25);
      assertThat(mostSeen).hasValueGreaterThan(DISK / 5);
      assertThat(small.ceiling()).isEqualTo(TableLog.NO_CEILING);
    }
  }

  @Test
  void manySmallBacklogsAllDrain() {
    List<RawRow> all = IntStream.rangeClosed(1, 20).mapToObj(ts -> row(ts, 0)).toList();
    try (EventStore store = new EventStore(256 << 10, DISK, dir)) {
      List<TableLog> logs = Stream.generate(store::newLog).limit(400).toList();
      logs.forEach(log -> scan(all, 0, log));
      store.awaitSpills();
      assertThat(store.cuts()).isPositive();

      for (TableLog log : logs) {
        List<Position> released = new ArrayList<>();
        for (long from = drain(log, released); from < 200; from = drain(log, released)) {
          log.clear();
          scan(all, from, log);
          store.awaitSpills();
        }
        assertThat(released).isEqualTo(all.stream().map(RawRow::position).toList());
      }
    }
  }

  @Test
  void aShelfWithoutRoomSaysSoUntilItIsCleared() {
    try (EventStore store = new EventStore(128 << 10, DISK, dir)) {
      PrewriteBuffer huge = store.newShelf();
      PrewriteBuffer small = store.newShelf();
      small.put(key(0), value());
      IntStream.range(0, 2 * DISK / ROW).forEach(key -> huge.put(key(key), value()));

      assertThat(huge.isDropped()).isTrue();
      assertThat(huge.remove(key(0))).isNull();
      assertThat(small.isDropped()).isFalse();
      assertThat(small.remove(key(0))).hasSize(ROW);
      huge.clear();
      huge.put(key(0), value());
      assertThat(huge.remove(key(0))).hasSize(ROW);
    }
  }

  @Test
  void aRowThatFitsNowhereNamesTheSetting() {
    try (EventStore store = new EventStore(128 << 10, DISK, dir)) {
      RawRow row = RawRow.of(5, 1, key(0), new byte[DISK], null);
      assertThatThrownBy(() -> store.newLog().add(List.of(row)))
          .hasMessageContaining("Raise event-store-disk");
    }
  }

  private void scan(List<RawRow> all, long aboveTs, TableLog log) {
    List<RawRow> rows = new ArrayList<>(all);
    rows.removeIf(row -> row.position().commitTs() <= aboveTs);
    Collections.shuffle(rows, random);
    for (int at = 0; at < rows.size(); at += 20) {
      log.add(rows.subList(at, Math.min(rows.size(), at + 20)));
    }
  }

  private static long drain(TableLog log, List<Position> released) {
    TableLog.Page page;
    do {
      page = log.take(200, 64 << 10);
      page.rows().forEach(row -> released.add(row.position()));
    } while (!page.complete());
    return page.upTo();
  }

  /** Without RocksDB's log, manifest and options. */
  private static long bytesIn(File file) {
    File[] children = file.listFiles();
    if (children != null) {
      return Stream.of(children).mapToLong(DiskLimitTest::bytesIn).sum();
    }
    return file.getName().matches(".*\\.(sst|rows)") ? file.length() : 0;
  }
}
