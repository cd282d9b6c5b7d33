package io.tideline.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.harness.validate.Message;
import io.tideline.harness.validate.Scope;
import io.tideline.harness.validate.Validators;
import io.tideline.harness.validate.Verdict;
import io.tideline.simulator.tidb.Alteration;
import io.tideline.simulator.tidb.Table;
import io.tideline.simulator.tidb.Transaction;
import io.tideline.simulator.types.Columns;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/**
 * One table on several subtasks, into Kafka. The fault test has its failures, and the other
 * destinations.
 */
class SpreadIT extends SimulatedFeedTest {
  private static final String BY_KEY =
      "sink.dispatchers = [{matcher = ['*.*'], partition = 'index-value'}]\n";
  private static final String CUT =
      "scheduler = {enable-table-across-nodes = true, region-threshold = 3}\n";
  private static final int ROWS = 90;

  private Table orders;
  private int round;

  @BeforeEach
  void fill() {
    orders = createTable("orders");
    cluster.faults().splitAt(orders, 30);
    cluster.faults().splitAt(orders, 60);
    feed.from(cluster.now());
    insert(orders, 0, ROWS).commit();
  }

  @Test
  void eachPartitionKeepsItsOrderThroughDdlAndARescale() throws Exception {
    feed.config(BY_KEY + "scheduler.enable-table-across-nodes = true").start(3);
    updateAll();
    orders.ddl().addColumn(Columns.varchar("extra", 10)).finish();
    updateAll();
    assertHolds(Scope.Spread.PARTITIONS);
    assertThat(stack.rest.vertexNames(feed.job())).anyMatch(name -> name.endsWith("Partitions"));
    assertThat(feed.rows().stream().map(Message::partition).distinct()).hasSizeGreaterThan(1);

    feed.restore(feed.stopWithSavepoint(), 1);
    updateAll();
    assertHolds(Scope.Spread.PARTITIONS);
  }

  @Test
  void aTableIsCutForItsParallelismAndMergedForAUniqueIndexOrWithoutTheOption() throws Exception {
    feed.config(BY_KEY + CUT).start(3);
    awaitRanges(3);
    orders.ddl().addColumn(Columns.varchar("extra", 10)).finish();
    awaitRanges(3);
    feed.restore(feed.stopWithSavepoint(), 2);
    awaitRanges(2);

    orders.ddl().alter(Alteration.addUniqueIndex("one", "note")).finish();
    awaitRanges(0);
    orders.ddl().alter(Alteration.dropIndex("one")).finish();
    awaitRanges(2);
    feed.config(BY_KEY).restore(feed.stopWithSavepoint(), 2);
    awaitRanges(0);

    assertHolds(Scope.Spread.RANGES);
    assertThat(feed.restarts()).isZero();
  }

  /** Writes until so many ranges, or else the table itself, are the names that emit rows. */
  private void awaitRanges(int count) {
    feed.await(
        count + " ranges",
        () -> {
          updateAll();
          String busiest = String.join(" ", stack.rest.metric(feed.job(), ".topTables"));
          return busiest.contains("orders")
              && Pattern.compile("range \\d-\\w+")
                      .matcher(busiest)
                      .results()
                      .map(MatchResult::group)
                      .distinct()
                      .count()
                  == count;
        });
  }

  private void updateAll() {
    Transaction transaction = cluster.begin();
    round++;
    for (int id = 0; id < ROWS; id += 7) {
      transaction.update(orders, id, "note", round + "-" + id);
    }
    transaction.commit();
  }

  private void assertHolds(Scope.Spread spread) {
    long end = cluster.now();
    feed.awaitWatermark(end);
    Scope scope = new Scope(feed.owedAfter(), end, (database, table) -> true, spread);
    Verdict verdict = Validators.check(cluster.ledger(), scope, feed.messages());
    assertThat(verdict.problems()).isEmpty();
    assertThat(verdict.delivered()).isGreaterThan(ROWS);
  }
}
