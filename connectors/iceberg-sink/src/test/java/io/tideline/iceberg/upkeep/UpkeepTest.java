package io.tideline.iceberg.upkeep;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.tideline.core.destination.DestinationException;
import io.tideline.iceberg.config.Marks;
import io.tideline.tikv.Tso;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.data.IcebergGenerics;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class UpkeepTest {
  private static final long DAY = Duration.ofDays(1).toMillis();

  private Path data;
  private Ledgered notes;

  @BeforeEach
  void create(@TempDir Path dir) throws DestinationException {
    notes =
        new Ledgered(
            dir, "&compact-after-commits=2&upkeep-interval=1h", PartitionSpec.unpartitioned());
    data = dir.resolve("shop/notes/data");
    notes.put(0, 10, 9);
  }

  @AfterEach
  void close() {
    notes.close();
  }

  @Test
  void expiryKeepsLiveSyncpointsOtherTagsAndTheFeedsNewestSnapshot() throws IOException {
    long later = System.currentTimeMillis() + 3 * DAY;
    String old = Marks.syncpointTag(Tso.of(later - 2 * DAY, 0));
    String live = Marks.syncpointTag(Tso.of(later - DAY / 2, 0));
    tag(old);
    notes.put(0, 10, 9);
    Compaction.run(notes.load(), Runnable::run);
    notes.put(20, 21, 9);
    long tagged = tag(live);
    tag("audit");
    List<Map.Entry<Long, String>> atTag = List.copyOf(Map.copyOf(notes.expected).entrySet());
    notes.put(5, 15, 9);
    notes.foreignCompaction().run();
    long files = countFiles();

    Expiry.run(notes.load(), notes.settings.upkeep(), Runnable::run, later);

    assertThat(notes.load().refs().keySet()).containsExactlyInAnyOrder("main", live, "audit");
    assertThat(notes.load().snapshots()).hasSize(3);
    assertThat(countFiles()).isEqualTo(files - 3);
    notes.assertRight();
    assertThat(Ledgered.read(IcebergGenerics.read(notes.load()).useSnapshot(tagged)))
        .containsExactlyInAnyOrderElementsOf(atTag);
  }

  @Test
  void expiryLeavesYoungSnapshotsAndCommitsNothing() {
    notes.put(0, 10, 9);

    Expiry.run(
        notes.load(),
        notes.settings.upkeep(),
        commit -> {
          throw new AssertionError("a commit");
        },
        System.currentTimeMillis() + DAY / 2);

    assertThat(notes.load().snapshots()).hasSize(2);
  }

  @Test
  void onlyOldFilesOfTheTablesOwnThatNoSnapshotHasAreOrphans() throws IOException {
    long first = notes.load().currentSnapshot().snapshotId();
    notes.put(5, 15, 9);
    long second = notes.load().currentSnapshot().snapshotId();
    Compaction.run(notes.load(), Runnable::run);
    Path orphan = Files.createFile(data.resolve(Ledgered.PREFIX + "lost.parquet"));
    Path foreign = Files.createFile(data.resolve("00000-0-spark.parquet"));
    Path neighbours = Files.createFile(data.resolve("tideline-other-1.parquet"));
    try (Stream<Path> files = Files.list(data)) {
      for (Path file : files.toList()) {
        Files.setLastModifiedTime(file, FileTime.fromMillis(DAY));
      }
    }
    Path young = Files.createFile(data.resolve(Ledgered.PREFIX + "open.parquet"));

    assertThat(Orphans.remove(notes.load(), 2 * DAY, Runnable::run)).isEqualTo(1);

    assertThat(orphan).doesNotExist();
    assertThat(List.of(foreign, neighbours, young)).allMatch(Files::exists);
    notes.assertRight();
    assertThat(Ledgered.read(IcebergGenerics.read(notes.load()).useSnapshot(first))).hasSize(10);
    assertThat(Ledgered.read(IcebergGenerics.read(notes.load()).useSnapshot(second))).hasSize(15);
  }

  @Test
  void compactsInTheBackgroundAfterSoManyCommits() {
    try (Upkeep upkeep = new Upkeep(notes.settings)) {
      upkeep.tend(Ledgered.ID, System.currentTimeMillis());
      notes.put(5, 15, 9);
      upkeep.tend(Ledgered.ID, System.currentTimeMillis());

      await().atMost(Duration.ofMinutes(2)).until(() -> notes.total("delete-files") == 0);

      notes.assertRight();
      assertThat(upkeep.failures()).isZero();
    }
  }

  private long tag(String name) {
    long current = notes.load().currentSnapshot().snapshotId();
    notes.load().manageSnapshots().createTag(name, current).commit();
    return current;
  }

  private long countFiles() throws IOException {
    try (Stream<Path> files = Files.list(data)) {
      return files.count();
    }
  }
}
