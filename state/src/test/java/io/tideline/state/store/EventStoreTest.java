package io.tideline.state.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tideline.state.Position;
import io.tideline.state.RawRow;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EventStoreTest {
  @TempDir Path dir;

  @ParameterizedTest
  @ValueSource(longs = {0, 3_000, 50_000, Long.MAX_VALUE})
  void releasesWhatASortedMapWould(long budget) {
    Random random = new Random(budget);
    try (EventStore store = new EventStore(budget, Long.MAX_VALUE, dir)) {
      List<Modelled> logs = List.of(new Modelled(store), new Modelled(store), new Modelled(store));
      for (int step = 0; step < 3_000; step++) {
        Modelled log = logs.get(random.nextInt(logs.size()));
        int choice = random.nextInt(200);
        if (choice == 0) {
          log.clear();
        } else if (choice < 110) {
          log.add(random);
          assertThat(store.memoryUsed()).isLessThanOrEqualTo(budget);
        } else {
          log.take(log.promised + random.nextInt(2), 1 + random.nextInt(3_000));
        }
      }
      for (Modelled log : logs) {
        while (!log.take(Long.MAX_VALUE, 5_000)) {}
        assertThat(log.released).isGreaterThan(500);
      }
      store.awaitSpills();
      assertThat(store.memoryUsed()).isZero();
      assertThat(store.rows()).isZero();
      assertThat(dir.toFile().list()).hasSize(budget == Long.MAX_VALUE ? 0 : 2);
    }
    assertThat(dir).isEmptyDirectory();
  }

  /** Blocks of many rows overlap, start at the same row, and are spilled again once loaded. */
  @ParameterizedTest
  @ValueSource(ints = {3, 40, 2_000})
  void aLongBacklogIsReleasedAsASortedMapWould(int commits) {
    Random random = new Random(commits);
    int budget = 200_000;
    try (EventStore store = new EventStore(budget, Long.MAX_VALUE, dir)) {
      Modelled log = new Modelled(store);
      for (int round = 0; round < 12; round++) {
        for (int batch = 0; batch < 400; batch++) {
          log.add(
              random,
              commits,
              () ->
                  Arrays.copyOf(
                      new byte[] {0, (byte) random.nextInt(256), (byte) random.nextInt(3)},
                      1 + random.nextInt(4)));
        }
        long upTo = log.promised + 1 + commits / 10;
        for (int page = random.nextInt(200); page > 0; page--) {
          log.take(upTo, 1 + random.nextInt(5_000));
          assertThat(store.memoryUsed()).isLessThanOrEqualTo(budget);
        }
      }
      while (!log.take(Long.MAX_VALUE, 5_000)) {}
      assertThat(log.released).isGreaterThan(10_000);
      store.awaitSpills();
      assertThat(store.memoryUsed() + store.rows()).isZero();
    }
  }

  @Test
  void aTransactionGoesDeletesUpdatesInsertsAndAfterEarlierOnes() {
    byte[] some = {1};
    RawRow earlier = RawRow.of(9, 8, new byte[] {9}, some, null);
    RawRow delete = RawRow.of(10, 5, new byte[] {3}, null, some);
    RawRow update = RawRow.of(10, 5, new byte[] {2}, some, some);
    RawRow insert = RawRow.of(10, 5, new byte[] {1}, some, null);
    RawRow highKey = RawRow.of(10, 5, new byte[] {(byte) 0x80}, some, null);
    RawRow sameCommitTs = RawRow.of(10, 6, new byte[] {0}, null, some);
    try (EventStore store = new EventStore(1 << 20, Long.MAX_VALUE, dir)) {
      TableLog log = store.newLog();
      log.add(List.of(sameCommitTs, highKey, insert, update, delete, earlier));

      assertThat(log.take(10, 1 << 20).rows())
          .usingRecursiveFieldByFieldElementComparator()
          .containsExactly(earlier, delete, update, insert, highKey, sameCommitTs);
    }
  }

  @Test
  void aRowBelowWhatWasReleasedIsFatal() {
    try (EventStore store = new EventStore(1 << 20, Long.MAX_VALUE, dir)) {
      TableLog log = store.newLog();
      log.add(List.of(RawRow.of(10, 1, new byte[1], new byte[1], null)));
      log.take(10, 1000);

      assertThatThrownBy(() -> log.add(List.of(RawRow.of(9, 1, new byte[1], new byte[1], null))))
          .hasMessage("A row at commit ts 9 came after commit ts 10 was released.");
    }
  }

  @Test
  void anUnusableDirectoryNamesTheSetting() throws IOException {
    try (EventStore store =
        new EventStore(0, Long.MAX_VALUE, Files.createFile(dir.resolve("file")))) {
      assertThatThrownBy(
              () -> store.newLog().add(List.of(RawRow.of(9, 1, new byte[1], new byte[1], null))))
          .hasMessageContaining("io.tmp.dirs");
    }
  }

  private static final class Modelled {
    final TableLog log;
    final TreeMap<Position, RawRow> model = new TreeMap<>();
    long promised;
    int released;

    Modelled(EventStore store) {
      log = store.newLog();
    }

    /** Few keys and timestamps, so that rows also come twice. */
    void add(Random random) {
      add(random, 20, () -> new byte[] {(byte) (random.nextInt(8) * 32)});
    }

    void add(Random random, int commits, Supplier<byte[]> keys) {
      List<RawRow> rows = new ArrayList<>();
      for (int i = random.nextInt(12); i >= 0; i--) {
        byte[] key = keys.get();
        long commitTs = promised + 1 + random.nextInt(commits);
        byte[] value = new byte[(int) (commitTs % 7) * 40];
        int kind = random.nextInt(3);
        rows.add(RawRow.of(commitTs, 1, key, kind == 0 ? null : value, kind == 1 ? null : key));
      }
      rows.forEach(row -> model.put(row.position(), row));
      log.add(rows);
    }

    boolean take(long commitTs, long maxBytes) {
      promised = commitTs;
      TableLog.Page page = log.take(commitTs, maxBytes);
      long bytes = 0;
      for (RawRow row : page.rows()) {
        assertThat(bytes).isLessThan(maxBytes);
        assertThat(row.position().commitTs()).isLessThanOrEqualTo(commitTs);
        assertThat(text(row)).isEqualTo(text(model.pollFirstEntry().getValue()));
        bytes += row.bytes();
        released++;
      }
      if (page.complete()) {
        assertThat(model.headMap(Position.afterRowsAt(commitTs))).isEmpty();
      } else {
        assertThat(page.rows()).isNotEmpty();
      }
      return page.complete();
    }

    void clear() {
      log.clear();
      model.clear();
    }

    static String text(RawRow row) {
      return hex(row.position().bytes()) + " " + hex(row.value()) + " " + hex(row.oldValue());
    }

    static String hex(byte[] bytes) {
      return bytes == null ? "none" : HexFormat.of().formatHex(bytes);
    }
  }
}
