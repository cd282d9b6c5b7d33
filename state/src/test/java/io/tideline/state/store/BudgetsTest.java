package io.tideline.state.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.tideline.state.RawRow;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BudgetsTest extends RandomRows {
  private static final int MEMORY = 256 << 10;

  /** Such small spills stay in RocksDB, where the budget holds a third of its size in rows. */
  private static final int ROWS_BYTES = 4 << 20;

  private static final int DISK = 3 * ROWS_BYTES;

  @TempDir Path dir;

  @Test
  void aBacklogOfFiveDisksDrainsWindowByWindowAndLeavesNoFiles() {
    int backlog = 5 * ROWS_BYTES / ROW;
    List<Long> released = new ArrayList<>();
    try (EventStore store = new EventStore(MEMORY, DISK, dir)) {
      TableLog log = store.newLog();
      int windows = 0;
      for (long from = 0; from < backlog; windows++) {
        // As in TiKV's scan, whose order is that of the keys.
        List<Long> scan =
            new ArrayList<>(LongStream.rangeClosed(from + 1, backlog).boxed().toList());
        Collections.shuffle(scan, random);
        for (long commitTs : scan) {
          log.add(List.of(row(commitTs, 0)));
          assertThat(store.memoryUsed()).isLessThanOrEqualTo(MEMORY);
          store.awaitSpills();
          assertThat(store.disk.used()).isLessThanOrEqualTo(ROWS_BYTES);
        }
        from = drain(log, backlog, released);
        log.clear();
      }

      assertThat(released).isEqualTo(LongStream.rangeClosed(1, backlog).boxed().toList());
      assertThat(windows).isBetween(5, 12);
      assertThat(store.rows()).isZero();
      await().until(() -> store.rangesApplied() > 0 && store.diskUsed() < ROWS_BYTES / 20);
      assertThat(store.rangesFetched()).isGreaterThan(5 * store.rangesApplied());
    }
    assertThat(dir).isEmptyDirectory();
  }

  @Test
  void filesShrinkOnceTheirRowsAreReleased() {
    int rows = 24 << 10;
    try (EventStore store = new EventStore(MEMORY, Long.MAX_VALUE, dir)) {
      TableLog log = store.newLog();
      LongStream.rangeClosed(1, rows).forEach(commitTs -> log.add(List.of(row(commitTs, 0))));
      await().until(() -> store.diskUsed() > 10 << 20);

      drain(log, rows, new ArrayList<>());
      await().until(() -> store.diskUsed() < 200 << 10);
    }
  }

  @Test
  void filesShrinkThoughEachStillHoldsSomeRows() {
    int rows = 64 << 10;
    List<Long> commits = LongStream.rangeClosed(1, rows).boxed().toList();
    List<Long> scan = new ArrayList<>(commits);
    Collections.shuffle(scan, random);
    List<Long> released = new ArrayList<>();
    try (EventStore store = new EventStore(8 << 20, 128 << 20, dir)) {
      TableLog log = store.newLog();
      scan.forEach(commitTs -> log.add(List.of(row(commitTs, 0))));
      await().until(() -> store.diskUsed() > 40 << 20);

      drain(log, rows - rows / 32, released);
      await().until(() -> store.diskUsed() < 20 << 20);
      drain(log, rows, released);
      assertThat(released).isEqualTo(commits);
      await().until(() -> store.diskUsed() < 200 << 10);
    }
  }

  @Test
  void aShelfHoldsWhatAMapWouldWithinTheMemoryBudget() {
    Map<Integer, byte[]> model = new HashMap<>();
    try (EventStore store = new EventStore(MEMORY, DISK, dir)) {
      PrewriteBuffer shelf = store.newShelf();
      PrewriteBuffer neighbour = store.newShelf();
      neighbour.put(key(1), new byte[MEMORY]);
      for (int step = 1; step <= 20_000; step++) {
        int key = random.nextInt(3_000);
        assertThat(shelf.remove(key(key))).isEqualTo(model.remove(key));
        if (random.nextInt(4) > 0) {
          model.put(key, value());
          shelf.put(key(key), model.get(key));
        }
        assertThat(store.memoryUsed()).isLessThanOrEqualTo(MEMORY);
        if (step % 10_000 == 0) {
          assertThat(store.disk.used()).isGreaterThan(5 * MEMORY);
          shelf.clear();
          model.clear();
        }
      }

      await().until(() -> store.rangesApplied() > 0);
      assertThat(neighbour.remove(key(1))).hasSize(MEMORY);
      assertThat(store.memoryUsed() + store.disk.used()).isZero();
    }
  }

  @Test
  void aLateDeleteSparesRowsThatWereAddedAgain() {
    try (EventStore store = new EventStore(0, DISK, dir)) {
      TableLog log = store.newLog();
      log.add(List.of(row(5, 0)));
      log.clear();
      log.add(List.of(row(5, 0)));
      await().until(() -> store.rangesApplied() == 1);

      assertThat(log.take(5, ROW).rows()).hasSize(1);
    }
  }

  @Test
  void theRowJustAboveAReleasedRangeOutlivesItsDelete() {
    byte[] some = {1};
    try (EventStore store = new EventStore(0, DISK, dir)) {
      TableLog log = store.newLog();
      log.add(
          List.of(
              RawRow.of(5, 1, some, some, null), RawRow.of(5, 1, new byte[] {1, 0}, some, null)));
      assertThat(log.take(5, 1).complete()).isFalse();
      await().until(() -> store.rangesApplied() == 1);

      assertThat(log.take(4, ROW).rows()).as("a stale bound").isEmpty();
      assertThat(log.take(5, ROW).rows())
          .extracting(RawRow::key)
          .containsExactly(new byte[] {1, 0});
    }
  }

  private static long drain(TableLog log, long upTo, List<Long> commits) {
    TableLog.Page page;
    do {
      page = log.take(upTo, 64 << 10);
      page.rows().forEach(row -> commits.add(row.position().commitTs()));
    } while (!page.complete());
    return page.upTo();
  }
}
