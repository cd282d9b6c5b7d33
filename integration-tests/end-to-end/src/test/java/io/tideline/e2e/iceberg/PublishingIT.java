package io.tideline.e2e.iceberg;

import static io.tideline.simulator.types.Columns.bigint;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.simulator.tidb.Table;
import io.tideline.simulator.tidb.Transaction;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.parquet.GenericParquetWriter;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.parquet.Parquet;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class PublishingIT extends PublishingFeedTest {
  @Test
  void eachChangeTakesEffectOnceThroughALostAnswerAndAnotherEnginesCompaction() throws Exception {
    Table orders = createTable("orders");
    Table idle = createTable("idle");
    insert(orders, 0, 100).commit();
    startWithRowsOf(List.of(orders, idle), 2);
    awaitPublished();
    cluster.begin().update(orders, 1, "note", "first").delete(orders, 2).commit();
    awaitPublished();

    // The compaction reads the table now, and commits just ahead of the feed's second next commit.
    RewriteFiles compaction = compactionOf(published("shop.orders"));
    cluster.begin().update(orders, 1, "note", "second").delete(orders, 3).commit();
    awaitPublished();
    lake.before =
        table -> {
          lake.before = other -> {};
          compaction.commit();
          lake.after =
              other -> {
                lake.after = next -> {};
                throw new CommitStateUnknownException(new IOException("The answer got lost."));
              };
        };
    cluster.begin().update(orders, 1, "id", 500).insert(orders, 2, "back").commit();
    cluster.begin().update(orders, 500, "note", "third").commit();

    assertPublished(List.of(orders, idle));
    assertThat(feed.restarts()).isOne();
    assertThat(published("shop.orders").snapshots())
        .anyMatch(snapshot -> snapshot.summary().containsKey("foreign"));
    assertThat(lake.seen).filteredOn(seen -> seen.name().name().equals("idle")).hasSize(1);
  }

  @Test
  @Tag("long")
  void checkpointsGoOnWhileACommitHangsAndNothingIsConfirmed() throws Exception {
    Table orders = createTable("orders");
    start(1);
    awaitPublished();
    CompletableFuture<Void> answer = new CompletableFuture<>();
    lake.before = table -> answer.join();
    long first = insert(orders, 0, 10).commit();
    long last = insert(orders, 10, 20).commit();
    feed.await("the rows", () -> feed.metric("rowsDelivered") == 20);
    for (int i = 0; i < 10; i++) {
      feed.awaitNewCheckpoint();
    }
    assertThat(feed.metric("checkpointTs")).isLessThan(first).isLessThan(last);
    answer.complete(null);
    assertPublished(List.of(orders));
  }

  @Test
  @Tag("long")
  void whatWaitsForItsCommitOutlastsARescaleAndIsPublishedAtTheTarget() throws Exception {
    List<Table> tables = createTables(6);
    commitEvery("1h");
    start(3);
    awaitPublished();
    for (int round = 0; round < 3; round++) {
      for (Table table : tables) {
        insert(table, round * 10L, round * 10L + 10).commit();
        cluster.begin().update(table, 0, "note", "round " + round).commit();
      }
    }
    feed.await("the rows", () -> feed.metric("rowsDelivered") == 6 * 33);
    String savepoint = feed.stopWithSavepoint();
    assertThat(lake.seen).hasSize(6);
    tables.get(0).rename("shop", "renamed");
    tables.get(1).drop();
    long target = cluster.now();
    feed.flags("--target-ts=" + target).restore(savepoint, 2);
    stack.rest.awaitState(feed.job(), "FINISHED");
    assertThat(feed.restarts()).isZero();
    assertPublishedAt(
        target,
        tables.stream().filter(table -> !table.equals(tables.get(1))).toList(),
        (database, table) -> true);
  }

  @Test
  @Tag("long")
  void aTransactionThatSpansCheckpointsAndRestoresIsPublishedWhole() throws Exception {
    Table orders = createTable("orders");
    feed.flink("execution.checkpointing.interval", "10ms");
    start(1);
    awaitPublished();
    insert(orders, 0, 10).commit();
    Transaction large = cluster.begin().update(orders, 1, "note", "changed");
    for (int id = 10; id < 20_000; id++) {
      large.insert(orders, id, "x".repeat(1000));
    }
    large.commit();
    cluster.begin().delete(orders, 11).commit();
    feed.await("a part of it", () -> feed.metric("rowsDelivered") > 10);
    feed.restore(feed.stopWithSavepoint(), 2);
    assertPublished(List.of(orders));
  }

  @Test
  @Tag("long")
  void anOlderSavepointRepeatsNothing() throws Exception {
    Table orders = createTable("orders");
    start(1);
    insert(orders, 0, 10).commit();
    awaitPublished();
    String older = feed.stopWithSavepoint();
    feed.restore(older, 1);
    cluster.begin().update(orders, 1, "note", "once").insert(orders, 20, "once").commit();
    orders.addColumn(bigint("added").defaultValue(1));
    awaitPublished();
    int commits = lake.seen.size();
    feed.cancel();
    feed.restore(older, 2);
    assertPublished(List.of(orders));
    assertThat(lake.seen).hasSize(commits);
  }

  @Test
  @Tag("long")
  void aTableThatWasRolledBackEndsTheFeed() throws Exception {
    Table orders = createTable("orders");
    start(1);
    awaitPublished();
    long empty = published("shop.orders").currentSnapshot().snapshotId();
    insert(orders, 0, 10).commit();
    awaitPublished();
    published("shop.orders").manageSnapshots().rollbackTo(empty).commit();
    insert(orders, 10, 20).commit();
    assertThat(feed.awaitFailure()).contains("shop.orders lacks rows", "--startup initial");
  }

  @Test
  @Tag("long")
  void aJobEndsAtATableThatANewerOneHasWritten() throws Exception {
    Table orders = createTable("orders");
    start(1);
    awaitPublished();
    published("shop.orders")
        .updateProperties()
        .set("tideline.epoch", Long.toString(cluster.now()))
        .commit();
    int commits = lake.seen.size();
    insert(orders, 0, 10).commit();
    assertThat(feed.awaitFailure()).contains("A newer job");
    assertThat(lake.seen).hasSize(commits);
  }

  @Test
  @Tag("long")
  void deletesReachRowsOfAnEarlierPartitioning() throws Exception {
    Table orders = createTable("orders");
    insert(orders, 0, 50).commit();
    feed.config(
        "[[sink.iceberg-config.tables]]\nmatcher = ['shop.*']\npartition = ['bucket(40, note)']");
    startWithRowsOf(List.of(orders), 1);
    awaitPublished();
    published("shop.orders").updateSpec().addField(Expressions.bucket("id", 2)).commit();
    cluster.begin().update(orders, 1, "note", "moved").delete(orders, 2).commit();
    assertPublished(List.of(orders));
  }

  /** Rewrites the table into one file, as Spark and Trino do: under the sequence number it read. */
  private static RewriteFiles compactionOf(org.apache.iceberg.Table table) throws IOException {
    Snapshot read = table.currentSnapshot();
    RewriteFiles rewrite =
        table
            .newRewrite()
            .validateFromSnapshot(read.snapshotId())
            .dataSequenceNumber(read.sequenceNumber())
            .set("foreign", "true");
    DataWriter<Record> writer =
        Parquet.writeData(
                table
                    .io()
                    .newOutputFile(table.locationProvider().newDataLocation("compacted.parquet")))
            .forTable(table)
            .createWriterFunc(GenericParquetWriter::create)
            .build();
    try (writer;
        CloseableIterable<Record> rows = IcebergGenerics.read(table).build();
        CloseableIterable<FileScanTask> files = table.newScan().planFiles()) {
      rows.forEach(writer::write);
      files.forEach(task -> rewrite.deleteFile(task.file()));
    }
    return rewrite.addFile(writer.toDataFile());
  }
}
