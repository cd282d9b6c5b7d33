package io.tideline.state.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.tideline.state.RawRow;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Spills that are large enough for {@link BlockFiles}, which the cleaner deletes meanwhile. */
class LargeSpillsTest {
  private static final int MEMORY = 1 << 20;
  private static final int COMMITS = 4000;
  private static final int ROWS_PER_COMMIT = 3;

  @TempDir Path dir;

  private final Random random = new Random(8);

  @ParameterizedTest
  @ValueSource(longs = {5 << 20, Long.MAX_VALUE})
  void everyRowComesOnceThroughRepeatsCutsAndDeletions(long disk) {
    try (EventStore store = new EventStore(MEMORY, disk, dir)) {
      TableLog log = store.newLog();
      add(log, 0, COMMITS);
      assertThat(blockFiles()).hasSizeGreaterThan(4);
      List<RawRow> released = new ArrayList<>();
      for (long ts = 0; ts < COMMITS; ) {
        if (ts == log.ceiling()) {
          log.clear();
          add(log, ts, COMMITS);
        } else {
          // As after a region error. It also spills again what had been loaded.
          add(log, ts, Math.min(COMMITS, ts + 500));
        }
        long applied = store.rangesApplied();
        ts = takeUpTo(log, Math.min(COMMITS, ts + 900), released);
        await().until(() -> store.rangesApplied() > applied);
      }

      assertThat(released.stream().map(LargeSpillsTest::contents))
          .isEqualTo(rows(0, COMMITS).stream().map(LargeSpillsTest::contents).toList());
      assertThat(store.cuts() > 0).isEqualTo(disk != Long.MAX_VALUE);
      await().until(() -> blockFiles().isEmpty());
    }
  }

  @Test
  void aFileThatCannotBeWrittenNamesTheSettingAndKeepsTheRows() throws IOException {
    try (EventStore store = new EventStore(MEMORY, Long.MAX_VALUE, dir)) {
      TableLog log = store.newLog();
      add(log, 0, 400);
      store.awaitSpills();
      Path next = blockFiles().get(0).toPath().resolveSibling(blockFiles().size() + ".rows");
      Files.createDirectory(next);

      assertThatThrownBy(() -> log.add(rows(400, 800))).hasMessageContaining("Make room there");
      List<RawRow> released = new ArrayList<>();
      takeUpTo(log, 800, released);
      assertThat(released).hasSize(800 * ROWS_PER_COMMIT);
    }
  }

  @Test
  void aFileThatIsGoneIsAnErrorAndNoGap() throws IOException {
    try (EventStore store = new EventStore(MEMORY, Long.MAX_VALUE, dir)) {
      TableLog log = store.newLog();
      add(log, 0, 400);
      store.awaitSpills();
      Files.delete(blockFiles().get(0).toPath());

      assertThatThrownBy(() -> takeUpTo(log, 400, new ArrayList<>()))
          .hasMessageContaining("cannot read back");
    }
  }

  private void add(TableLog log, long aboveTs, long upToTs) {
    List<RawRow> rows = rows(aboveTs, upToTs);
    Collections.shuffle(rows, random);
    for (int from = 0; from < rows.size(); from += 50) {
      log.add(rows.subList(from, Math.min(rows.size(), from + 50)));
    }
  }

  private static long takeUpTo(TableLog log, long ts, List<RawRow> released) {
    while (true) {
      TableLog.Page page = log.take(ts, 100_000);
      page.rows().forEach(released::add);
      if (page.complete()) {
        return page.upTo();
      }
    }
  }

  private static List<RawRow> rows(long aboveTs, long upToTs) {
    List<RawRow> rows = new ArrayList<>();
    for (long ts = aboveTs + 1; ts <= upToTs; ts++) {
      for (byte key = 0; key < ROWS_PER_COMMIT; key++) {
        byte[] value = new byte[1000];
        new Random(ts * ROWS_PER_COMMIT + key).nextBytes(value);
        rows.add(RawRow.of(ts, 1, new byte[] {key}, value, null));
      }
    }
    return rows;
  }

  private static List<Object> contents(RawRow row) {
    return List.of(row.position(), ByteBuffer.wrap(row.value()));
  }

  private List<File> blockFiles() {
    File store = dir.toFile().listFiles(File::isDirectory)[0];
    return List.of(new File(store, "blocks").listFiles());
  }
}
