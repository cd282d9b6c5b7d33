package io.tideline.e2e.iceberg;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.simulator.tidb.Alteration;
import io.tideline.simulator.tidb.Table;
import io.tideline.simulator.tidb.Transaction;
import io.tideline.simulator.types.Columns;
import java.util.List;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A table that is cut into key ranges and shards still has only snapshots of one timestamp. */
class RangesIT extends PublishingFeedTest {
  private static final String CUT =
      "scheduler = {enable-table-across-nodes = true, region-threshold = 2}\n";
  private static final int ROWS = 90;

  private Table orders;
  private int round;

  @BeforeEach
  void cut() throws Exception {
    orders = createTable("orders");
    cluster.faults().splitAt(orders, 30);
    cluster.faults().splitAt(orders, 60);
    insert(orders, 0, ROWS).commit();
    feed.config(CUT);
    startWithRowsOf(List.of(orders), 3);
    awaitFilesOf(5);
  }

  @Test
  void itsRangesAndShardsAreJoinedThroughDdlARescaleAndAMerge() throws Exception {
    write();
    orders.ddl().addColumn(Columns.varchar("extra", 10)).finish();
    write();
    orders.ddl().alter(Alteration.addIndex("by_note", "note")).finish();
    write();
    feed.restore(feed.stopWithSavepoint(), 2);
    awaitFilesOf(3);
    feed.config("").restore(feed.stopWithSavepoint(), 2);
    awaitFilesOf(1);

    assertPublished(List.of(orders));
    assertThat(feed.restarts()).isZero();
  }

  @Test
  @Tag("long")
  void rowsThatWaitForACutPointOutlastARescaleAndArePublishedAtTheTarget() throws Exception {
    commitEvery("1000h");
    feed.restore(feed.stopWithSavepoint(), 3);
    long first = write();
    write();
    feed.await("the rows", () -> feed.metric("unpublishedBytes") > 0);
    feed.awaitNewCheckpoint();
    assertThat(feed.metric("checkpointTs")).isLessThan(first);
    String savepoint = feed.stopWithSavepoint();
    orders.truncate();
    insert(orders, 0, ROWS).commit();
    orders.rename("shop", "renamed");
    write();

    long target = cluster.now();
    feed.flags("--target-ts=" + target).restore(savepoint, 2);
    stack.rest.awaitState(feed.job(), "FINISHED");

    assertThat(feed.restarts()).isZero();
    assertPublishedAt(target, List.of(orders), (database, table) -> true);
  }

  @Test
  @Tag("long")
  void anOlderSavepointRepeatsNothing() throws Exception {
    write();
    String older = feed.stopWithSavepoint();
    feed.restore(older, 3);
    write();
    orders.addColumn(Columns.bigint("added").defaultValue(1));
    awaitFilesOf(5);
    feed.cancel();

    feed.restore(older, 3);
    awaitFilesOf(5);
    assertPublished(List.of(orders));
  }

  @Test
  @Tag("long")
  void aRestoreCannotLeaveItOut() throws Exception {
    String savepoint = feed.stopWithSavepoint();
    feed.config(CUT + "filter.rules = ['other.*']").restore(savepoint, 3);
    assertThat(feed.awaitFailure())
        .contains("`shop`.`orders` is read in key ranges", "former filter");

    feed.config(CUT).restore(savepoint, 3);
    write();
    assertPublished(List.of(orders));
  }

  @Test
  @Tag("long")
  void aTableThatWasDroppedInIcebergEndsTheFeed() throws Exception {
    lake.client().dropTable(TableIdentifier.of("shop", "orders"), false);
    write();
    assertThat(feed.awaitFailure()).contains("shop.orders lacks rows");
  }

  /** Each range and each shard adds a data file of its own. */
  private void awaitFilesOf(int writers) {
    feed.await(
        "a snapshot of " + writers + " files",
        () -> {
          int before = lake.seen.size();
          write();
          awaitPublished();
          return lake.seen.stream()
              .skip(before)
              .map(seen -> seen.metadata().currentSnapshot())
              .filter(snapshot -> !snapshot.operation().equals("replace"))
              .anyMatch(
                  snapshot -> ("" + writers).equals(snapshot.summary().get("added-data-files")));
        });
  }

  /** A row changes twice, and another moves from the first range to the last. */
  private long write() {
    round++;
    long first =
        cluster.begin().insert(orders, row(-round)).update(orders, 1, "note", "early").commit();
    Transaction all = cluster.begin().update(orders, -round, "id", 1000 + round);
    for (int id = 0; id < ROWS; id++) {
      all.update(orders, id, "note", round + "-" + id);
    }
    all.commit();
    return first;
  }

  private Object[] row(long id) {
    Object[] values = new Object[orders.columns().size()];
    values[0] = id;
    return values;
  }
}
