package io.tideline.e2e.iceberg;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.e2e.CommandRun;
import io.tideline.e2e.SimulatedFeedTest;
import io.tideline.harness.iceberg.GenericRows;
import io.tideline.harness.validate.Digests;
import io.tideline.harness.validate.Scope;
import io.tideline.harness.validate.SnapshotCheck;
import io.tideline.harness.validate.TableContents;
import io.tideline.simulator.tidb.Table;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.io.TempDir;

/** A feed that loads its tables into a catalog of the test's choice, and compacts them eagerly. */
abstract class LakeFeedTest extends SimulatedFeedTest {
  private static final String EAGER =
      "&commit-interval=0s&compact-after-commits=2&upkeep-interval=1s";

  @TempDir Path dir;
  String sinkUri;
  private Path config;

  void startLoading(String catalog, String configText) throws Exception {
    sinkUri = "iceberg://?" + catalog + EAGER;
    config = Files.writeString(dir.resolve("feed.toml"), configText);
    feed.sinkUri(sinkUri).config(configText).flink("execution.checkpointing.interval", "50ms");
    feed.from(cluster.now()).flags("--startup=initial").start(2);
    awaitPublished();
  }

  void awaitPublished() {
    long now = cluster.now();
    feed.await("the feed's checkpoint to pass " + now, () -> feed.metric("checkpointTs") >= now);
  }

  void awaitCompacted(Catalog catalog, List<Table> tables) {
    awaitPublished();
    for (Table table : tables) {
      feed.await(
          "the compaction of " + table,
          () ->
              load(catalog, table)
                  .currentSnapshot()
                  .summary()
                  .get("total-equality-deletes")
                  .equals("0"));
    }
    assertThat(feed.metric("upkeepFailures")).isZero();
    assertThat(feed.restarts()).isZero();
  }

  /** As Iceberg's generic reader shows them, against the rows that the simulator has committed. */
  void assertEqual(Catalog catalog, List<Table> tables) throws IOException {
    long now = cluster.now();
    SnapshotCheck types =
        new SnapshotCheck(cluster.ledger(), new Scope(0, now, (database, table) -> true));
    for (Table table : tables) {
      TableContents copy =
          GenericRows.read(
              table.database(),
              table.name(),
              load(catalog, table),
              null,
              types.columns(table.database() + "." + table.name(), now));
      assertThat(copy.rows())
          .as(table.name())
          .containsExactlyInAnyOrderElementsOf(
              table.rows().stream().map(Digests::shorten).toList());
    }
  }

  CommandRun command(String name, String... more) throws InterruptedException {
    List<String> words =
        new ArrayList<>(
            List.of(
                name,
                "--pd=" + cluster.pdAddresses(),
                "--sink-uri=" + sinkUri,
                "--config=" + config));
    words.addAll(List.of(more));
    return CommandRun.of(words.toArray(String[]::new));
  }

  CommandRun verify(String... more) throws InterruptedException {
    Map<String, String> flink = stack.clientSettings().toMap();
    Stream<String> usual =
        Stream.of(
            "-c",
            feed.id,
            "--records=" + dir.resolve("records").toUri(),
            "--flink=http://%s:%s".formatted(flink.get("rest.address"), flink.get("rest.port")));
    return command("verify", Stream.concat(usual, Stream.of(more)).toArray(String[]::new));
  }

  static org.apache.iceberg.Table load(Catalog catalog, Table table) {
    return catalog.loadTable(TableIdentifier.of(table.database(), table.name()));
  }
}
