package io.tideline.iceberg.upkeep;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tideline.core.destination.DestinationException;
import io.tideline.iceberg.config.Marks;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.CancellationException;
import java.util.stream.Stream;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.io.CloseableIterable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CompactionTest {
  /** A thousand such rows make a file that is worth keeping. */
  private static final int LARGE = 1200;

  private Path dir;
  private Ledgered notes;

  @BeforeEach
  void create(@TempDir Path temporary) throws DestinationException {
    dir = temporary;
    notes = new Ledgered(dir.resolve("plain"), "", PartitionSpec.unpartitioned());
  }

  @AfterEach
  void close() {
    notes.close();
  }

  @Test
  void mergesSmallFilesAndLeavesNoDeletes() {
    notes.put(0, 50, 9);
    notes.put(40, 60, 9);
    notes.delete(1L, 45L);
    notes.put(45, 46, 9);

    compact(() -> {});

    notes.assertRight();
    assertThat(notes.total("data-files")).isEqualTo(1);
    assertThat(notes.total("delete-files")).isZero();
    assertThat(notes.load().currentSnapshot().summary()).containsEntry(Marks.TIDB_TS, "4");
    long snapshot = notes.load().currentSnapshot().snapshotId();
    compact(() -> {});
    assertThat(notes.load().currentSnapshot().snapshotId()).isEqualTo(snapshot);
  }

  @Test
  void aLargeFileGetsOneVectorUntilAFifthOfItIsDeleted() {
    notes.put(0, 1000, LARGE);
    String large = notes.files().get(0).file().location();
    for (int round = 1; round <= 2; round++) {
      notes.put(round * 100L, round * 100L + 50, 9);
      compact(() -> {});
      notes.assertRight();
      assertThat(locations()).contains(large);
      assertThat(notes.total("equality-deletes")).isZero();
      assertThat(notes.total("delete-files")).isEqualTo(1);
      assertThat(notes.total("position-deletes")).isEqualTo(round * 50L);
    }

    notes.put(500, 610, 9);
    compact(() -> {});

    notes.assertRight();
    assertThat(locations()).doesNotContain(large);
    assertThat(notes.total("delete-files")).isZero();
  }

  @Test
  void deletesThatComeDuringARewriteReachItsRows() {
    notes.put(0, 10, 9);
    notes.put(10, 20, 9);

    compact(
        () -> {
          notes.delete(3L);
          notes.delete(4L);
          notes.put(5, 6, 9);
        });

    notes.assertRight();
    compact(() -> {});
    notes.assertRight();
    assertThat(notes.total("data-files")).isEqualTo(1);
  }

  @Test
  void deletesThatComeDuringAnotherEnginesRewriteReachItsRows() {
    notes.put(0, 10, 9);
    Runnable foreign = notes.foreignCompaction();
    notes.delete(3L);
    notes.put(5, 6, 9);

    foreign.run();

    notes.assertRight();
  }

  @Test
  void anotherEngineThatBeganBeforeTheVectorsCannotBringRowsBack() {
    notes.put(0, 1000, LARGE);
    Runnable foreign = notes.foreignCompaction();
    notes.delete(7L);
    compact(() -> {});

    assertThatThrownBy(foreign::run).isInstanceOf(ValidationException.class);
    notes.assertRight();
  }

  @Test
  void equalityDeletesStayIfAnotherEngineHasRewrittenTheirRows() {
    notes.put(0, 1000, LARGE);
    Runnable foreign = notes.foreignCompaction();
    notes.delete(7L);

    assertThatThrownBy(() -> compact(foreign)).isInstanceOf(ValidationException.class);
    notes.assertRight();
    compact(() -> {});
    notes.assertRight();
    assertThat(notes.total("equality-deletes")).isZero();
  }

  @Test
  void aPassThatIsStoppedLeavesNoFile() throws IOException {
    notes.put(0, 10, 9);
    notes.put(10, 20, 9);

    assertThatThrownBy(
            () ->
                compact(
                    () -> {
                      throw new CancellationException();
                    }))
        .isInstanceOf(CancellationException.class);

    try (Stream<Path> files = Files.walk(dir)) {
      assertThat(files.filter(file -> file.toString().endsWith(".parquet"))).hasSize(2);
    }
  }

  @Test
  void keepsRowIds() throws IOException {
    notes.put(0, 3, 9);
    notes.put(3, 6, 9);
    notes.delete(1L);
    Map<Long, Long> before = rowIds();

    compact(() -> {});

    assertThat(rowIds()).hasSize(5).isEqualTo(before);
  }

  /** The few bytes for keys make each pass search its files several times. */
  @Test
  void staysRightAmongRandomCommitsToPartitions() throws DestinationException {
    notes.close();
    notes =
        new Ledgered(
            dir.resolve("parts"),
            "",
            PartitionSpec.builderFor(Ledgered.SCHEMA).bucket("id", 2).build());
    Random random = new Random(Long.getLong("tideline.seed", 1));
    Runnable write =
        () -> {
          long from = random.nextInt(2000);
          if (random.nextBoolean()) {
            notes.put(from, from + 1 + random.nextInt(100), 9);
          } else {
            notes.delete(from, from + 1, from + 2);
          }
        };
    notes.put(0, 2000, LARGE);
    for (int round = 0; round < 4; round++) {
      write.run();
      write.run();
      new Compaction(
              notes.load(),
              commit -> {
                write.run();
                commit.run();
              },
              1000)
          .run();
      notes.assertRight();
    }
    compact(() -> {});
    notes.assertRight();
    assertThat(notes.total("equality-deletes")).isZero();
  }

  @Test
  void copiesEachByteOnlyAFewTimesAsATableGrows() {
    List<Long> files = new ArrayList<>();
    long arrived = 0;
    long copied = 0;
    for (int pass = 0; pass < 2000; pass++) {
      files.add(2L << 20);
      arrived += 2L << 20;
      List<Long> chosen =
          RewritePlan.choose(
              files.stream().map(size -> new RewritePlan.Candidate<>(size, size, 0)).toList(),
              512L << 20);
      chosen.forEach(files::remove);
      long merged = chosen.stream().mapToLong(size -> size).sum();
      copied += merged;
      if (merged > 0) {
        files.add(merged);
      }
      assertThat(files.stream().filter(size -> size < 256L << 20).count()).isLessThanOrEqualTo(7);
    }
    assertThat(copied).isLessThan(7 * arrived);
  }

  /** Runs something between the pass's reading and its first commit. */
  private void compact(Runnable meanwhile) {
    Queue<Runnable> once = new ArrayDeque<>(List.of(meanwhile));
    Compaction.run(
        notes.load(),
        commit -> {
          if (!once.isEmpty()) {
            once.remove().run();
          }
          commit.run();
        });
  }

  private List<String> locations() {
    return notes.files().stream().map(task -> task.file().location()).toList();
  }

  private Map<Long, Long> rowIds() throws IOException {
    Map<Long, Long> ids = new HashMap<>();
    try (CloseableIterable<Record> records =
        IcebergGenerics.read(notes.load())
            .project(MetadataColumns.schemaWithRowLineage(Ledgered.SCHEMA))
            .build()) {
      records.forEach(
          record ->
              ids.put(
                  record.get(0, Long.class), Objects.requireNonNull(record.get(2, Long.class))));
    }
    return ids;
  }
}
