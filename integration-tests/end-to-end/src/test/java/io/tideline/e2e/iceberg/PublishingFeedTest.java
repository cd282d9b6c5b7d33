package io.tideline.e2e.iceberg;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.e2e.SimulatedFeedTest;
import io.tideline.harness.iceberg.GenericRows;
import io.tideline.harness.validate.Scope;
import io.tideline.harness.validate.SnapshotCheck;
import io.tideline.harness.validate.TableContents;
import io.tideline.harness.validate.Verdict;
import io.tideline.simulator.tidb.Table;
import io.tideline.simulator.types.Column;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiPredicate;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A feed to a {@link PublishingCatalog}, whose every snapshot and tag is held to the ledger. */
abstract class PublishingFeedTest extends SimulatedFeedTest {
  @TempDir Path warehouse;
  PublishingCatalog.Server lake;

  @BeforeEach
  final void openLake() {
    lake = new PublishingCatalog.Server(warehouse);
    commitEvery("0s");
    feed.flink("execution.checkpointing.interval", "50ms");
  }

  @AfterEach
  final void closeLake() {
    feed.close();
    lake.close();
  }

  void commitEvery(String interval) {
    feed.sinkUri(
        "iceberg://?catalog-impl=%s&warehouse=file://%s&commit-interval=%s"
            .formatted(PublishingCatalog.class.getName(), warehouse, interval));
  }

  /** Waits until all that is committed so far is published, and returns that ts. */
  long awaitPublished() {
    long now = cluster.now();
    feed.await("the feed's checkpoint to pass " + now, () -> feed.metric("checkpointTs") >= now);
    return now;
  }

  org.apache.iceberg.Table published(String name) {
    return lake.client().loadTable(TableIdentifier.parse(name));
  }

  void assertPublished(List<Table> tables) throws IOException {
    assertPublished(tables, (database, table) -> true);
  }

  /**
   * @param tables those that exist now
   */
  void assertPublished(List<Table> tables, BiPredicate<String, String> captured)
      throws IOException {
    assertPublishedAt(awaitPublished(), tables, captured);
  }

  void assertPublishedAt(long now, List<Table> tables, BiPredicate<String, String> captured)
      throws IOException {
    SnapshotCheck check =
        new SnapshotCheck(cluster.ledger(), new Scope(feed.owedAfter(), now, captured));
    Set<List<Object>> judged = new HashSet<>();
    NavigableMap<Long, List<TableContents>> tags = new TreeMap<>();
    for (PublishingCatalog.Seen seen : lake.seen) {
      TableMetadata metadata = seen.metadata();
      Snapshot current = metadata.currentSnapshot();
      assertThat(current).as("the snapshot of %s", seen.name()).isNotNull();
      assertThat(current.schemaId()).isEqualTo(metadata.currentSchemaId());
      // Another engine's snapshots have no timestamp, and must equal the one before.
      long ts = Long.parseLong(metadata.properties().get("tideline.tidb-ts"));
      if (!seen.name().name().startsWith("_tideline_")
          && judged.add(List.of(current.snapshotId()))) {
        if (!current.summary().containsKey("foreign")) {
          assertThat(current.summary()).containsEntry("tideline.tidb-ts", Long.toString(ts));
        }
        check.snapshot("a snapshot", ts, read(seen, current.snapshotId(), ts, check));
      }
      for (String tag : metadata.refs().keySet()) {
        if (tag.startsWith("syncpoint-") && judged.add(List.of(metadata.uuid(), tag))) {
          long point = Long.parseLong(tag.substring("syncpoint-".length()));
          tags.computeIfAbsent(point, unused -> new ArrayList<>())
              .add(read(seen, metadata.ref(tag).snapshotId(), point, check));
        }
      }
    }
    tags.forEach((ts, copies) -> check.tag("a tag", ts, copies));
    List<TableContents> copies = new ArrayList<>();
    for (TableIdentifier name : lake.names()) {
      // Later schemas and specs must leave the earlier snapshots readable.
      org.apache.iceberg.Table table = lake.client().loadTable(name);
      for (Snapshot snapshot : table.snapshots()) {

        GenericRows.read("", name.name(), table, snapshot.snapshotId(), List.of());
      }
      copies.add(
          GenericRows.read(
              name.namespace().toString(),
              name.name(),
              table,
              null,
              check.columns(name.toString(), now)));
    }
    List<TableContents> upstream =
        tables.stream()
            .filter(table -> captured.test(table.database(), table.name()))
            .map(PublishingFeedTest::contentsOf)
            .toList();
    Verdict verdict = check.verdict(upstream, copies);
    assertThat(verdict.problems()).as(verdict.summary()).isEmpty();
    assertThat(judged).isNotEmpty();
  }

  static TableContents contentsOf(Table table) {
    List<String> columns =
        table.columns().stream().filter(Column::stored).map(Column::name).toList();
    return new TableContents(table.database(), table.name(), columns, table.rows());
  }

  private static TableContents read(
      PublishingCatalog.Seen seen, long snapshotId, long ts, SnapshotCheck check)
      throws IOException {
    String name = seen.name().toString();
    BaseTable table =
        new BaseTable(
            new StaticTableOperations(seen.metadata(), PublishingCatalog.FILES, null), name);
    return GenericRows.read(
        seen.name().namespace().toString(),
        seen.name().name(),
        table,
        snapshotId,
        check.columns(name, ts));
  }
}
