package io.tideline.e2e;

import static io.tideline.simulator.types.Columns.bigint;
import static io.tideline.simulator.types.Columns.integer;
import static io.tideline.simulator.types.Columns.ofEveryType;
import static io.tideline.simulator.types.Columns.varchar;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.harness.validate.Scope;
import io.tideline.simulator.SimulatedCluster;
import io.tideline.simulator.core.Hold;
import io.tideline.simulator.encoding.RowFormat;
import io.tideline.simulator.tidb.DdlJob;
import io.tideline.simulator.tidb.Table;
import io.tideline.simulator.tidb.TableSpec;
import io.tideline.simulator.types.Column;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class SchemaIT extends SimulatedFeedTest {
  @Test
  void rowsAtEveryStepOfADdlGetTheSchemaOfTheirCommit() throws Exception {
    feed.uriParameters("enable-tidb-extension=true&partition-num=1");
    start(2);
    assertThat(feed.warnings).anyMatch(warning -> warning.contains("match no table yet"));
    Table orders = createTable("orders");
    insert(orders, 0, 10).commit();
    int id = 10;
    DdlJob job = orders.ddl().addColumn(integer("added").defaultValue(7));
    while (!job.isDone()) {
      job.stepWith(cluster.begin().insert(orders, id++, "at the step").asyncCommit());
      cluster.begin().update(orders, id - 10, "note", "between").commit();
    }
    job.finish();
    DdlJob drop = orders.ddl().dropColumn("note");
    while (!drop.isDone()) {
      drop.step();
      cluster.begin().insert(orders, Map.of("id", id++)).update(orders, 0, "added", id).commit();
      // A restore in the middle of the job must neither repeat nor miss its statement.
      feed.awaitWatermark(cluster.now());
      feed.restore(feed.stopWithSavepoint(), 1 + id % 3);
    }
    drop.finish();
    assertDelivered();
  }

  @Test
  void rowsWaitForASlowSchemaFeed() throws Exception {
    Table orders = createTable("orders");
    start(1);
    feed.awaitWatermark(cluster.now());
    try (Hold delay = cluster.faults().delay(SimulatedCluster.CATALOG)) {
      orders.addColumn(integer("added"));
      long committed = cluster.begin().insert(orders, 1, "a", 5).commit();
      cluster.feeds().awaitResolved(orders, committed);
      feed.awaitNewCheckpoint();
      feed.awaitNewCheckpoint();
      assertThat(feed.rows()).isEmpty();
    }
    assertDelivered();
  }

  @Test
  void everyColumnTypeInBothRowFormats() throws Exception {
    List<Column> columns = new ArrayList<>(ofEveryType());
    columns.add(0, bigint("id").primaryKey());
    Table table = cluster.createTable(TableSpec.table("shop", "every_type", columns));
    start(1);
    Random random = new Random(6);
    for (int id = 0; id < 300; id++) {
      table.useRowFormat(random.nextBoolean() ? RowFormat.V1 : RowFormat.V2);
      Map<String, Object> row = table.randomRow(random);
      row.put("id", id);
      cluster.begin().insert(table, row).commit();
      Map<String, Object> changed = table.randomRow(random);
      changed.remove("id");
      cluster.begin().update(table, random.nextInt(id + 1), changed).commit();
    }
    assertDelivered();
  }

  @Test
  void aNameThatIsTruncatedDroppedAndCreatedAgainStaysInOrder() throws Exception {
    Table first = createTable("orders");
    feed.uriParameters("enable-tidb-extension=true&partition-num=1");
    start(3);
    insert(first, 0, 5).commit();
    first.truncate();
    insert(first, 0, 5).commit();
    first.drop();
    Table second = cluster.createTable("shop", "orders", varchar("code", 9).primaryKey());
    cluster.begin().insert(second, "a").commit();
    // Long enough for the name's state to be retired.
    cluster.gc().collectPast(second.drop());
    cluster.feeds().awaitUnsubscribed(second);
    feed.restore(feed.stopWithSavepoint(), 2);
    insert(createTable("orders"), 0, 5).commit();
    assertDelivered();
  }

  @Test
  void filterRulesChooseAmongManyTables() throws Exception {
    List<Table> tables = new ArrayList<>();
    for (int i = 0; i < 150; i++) {
      tables.add(createTable((i % 3 == 0 ? "tmp_" : "Orders_") + i));
    }
    Table keyless = cluster.createTable("shop", "keyless", integer("n"));
    feed.config("[filter]\nrules = ['shop.*', '!shop.tmp_*']");
    start(3);
    tables.add(createTable("tmp_late"));
    tables.add(createTable("late"));
    tables.add(cluster.createTable("other", "t", bigint("id").primaryKey(), varchar("note", 99)));
    tables.forEach(table -> insert(table, 0, 2).commit());
    cluster.begin().insert(keyless, 1).commit();
    assertDelivered(
        (database, table) ->
            database.equals("shop") && !table.startsWith("tmp_") && !table.equals("keyless"));
    assertThat(feed.warnings).anyMatch(warning -> warning.contains("`shop`.`keyless`"));
  }

  @Test
  void aRenameStopsTheFeedWhereANewOneCanGoOn() throws Exception {
    Table orders = createTable("orders");
    start(2);
    insert(orders, 0, 5).commit();
    long renamed = orders.rename("shop", "archive");
    insert(orders, 5, 10).commit();
    assertThat(feed.awaitFailure()).contains("`shop`.`orders`").contains("--start-ts " + renamed);
    feed.assertHolds(cluster.ledger(), new Scope(feed.startTs(), renamed - 1, (db, t) -> true));
    assertThat(feed.rows()).hasSize(5);

    feed.restore(feed.lastCheckpoint(), 1);
    assertThat(feed.awaitFailure()).contains("--start-ts " + renamed);

    cluster.gc().collect();
    feed.close();
    feed = new Feed(stack, cluster.pdAddresses());
    feed.from(renamed).start(1);
    assertDelivered();
  }
}
