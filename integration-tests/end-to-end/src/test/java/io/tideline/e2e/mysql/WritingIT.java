package io.tideline.e2e.mysql;

import static io.tideline.simulator.types.Columns.bigint;
import static io.tideline.simulator.types.Columns.varchar;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.core.destination.Destination;
import io.tideline.e2e.SimulatedFeedTest;
import io.tideline.harness.mysql.MysqlServer;
import io.tideline.job.config.FeedOutput;
import io.tideline.job.config.Flag;
import io.tideline.job.config.ParsedFlags;
import io.tideline.simulator.tidb.Rename;
import io.tideline.simulator.tidb.Table;
import io.tideline.simulator.tidb.TableSpec;
import io.tideline.simulator.tidb.Transaction;
import java.io.IOException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The write path against a real server: what holds a table up, and what stops a feed. */
@Tag("mysql")
class WritingIT extends SimulatedFeedTest {
  private static MysqlServer server;
  private static int databases;

  private final String database = "writing" + ++databases;

  @BeforeAll
  static void startServer() throws IOException {
    server = MysqlServer.start();
  }

  @AfterAll
  static void stopServer() throws IOException {
    server.close();
  }

  @Test
  void aLongDdlHoldsUpNeitherOtherTablesNorCheckpoints() throws Exception {
    Table slow = notes("slow");
    Table other = notes("other");
    Table joined = notes("joined");
    Table seats =
        cluster.createTable(
            TableSpec.table(database, "seats", bigint("id").primaryKey(), varchar("note", 20))
                .uniqueIndex("taken", "note"));
    insert(slow, 0, 50).insert(seats, 1, "a").insert(seats, 2, "b").commit();
    load(2, "");
    awaitCopied(slow, other, joined, seats);

    try (Connection reader = server.connect()) {
      // An open transaction that has read the table keeps its ALTER waiting.
      reader.setAutoCommit(false);
      reader.createStatement().executeQuery("SELECT * FROM " + nameOf(slow)).close();
      long ddlTs = slow.addColumn(bigint("added"));
      cluster.begin().insert(slow, 100, "behind the DDL", 7).update(slow, 1, "added", 8).commit();
      insert(joined, 0, 20).commit();
      cluster
          .ddl()
          .renameTables(
              new Rename(slow, database, "spare"),
              new Rename(joined, database, "slow"),
              new Rename(slow, database, "joined"))
          .finish();
      cluster
          .begin()
          .insert(slow, 101, "under the other name", 9)
          .insert(joined, 100, "too")
          .commit();
      insert(other, 0, 500).update(seats, 1, "note", "b2").update(seats, 2, "note", "a").commit();

      awaitRows(other);
      awaitRows(seats);
      feed.awaitNewCheckpoint();
      feed.await("a backlog", () -> feed.metric("backlogBatches") >= 3);
      feed.restore(feed.stopWithSavepoint(), 3);
      insert(other, 500, 600).commit();
      awaitRows(other);
      feed.awaitNewCheckpoint();
      assertThat(feed.safePointIn(cluster.gc().servicePoints())).isPositive().isLessThan(ddlTs);
      assertThat(confirmed()).isLessThan(ddlTs);
    }
    awaitCopied(slow, other, joined, seats);
    assertThat(feed.restarts()).isZero();
    assertThat(select("SELECT * FROM tideline_cdc.parked WHERE feed = '" + feed.id + "'"))
        .isEmpty();
  }

  @Test
  void aRowThatTheTargetRefusesIsNamedWithoutItsValues() throws Exception {
    Table orders = notes("orders");
    insert(orders, 0, 100).commit();
    load(1, "");
    awaitCopied(orders);

    execute("DELETE FROM " + nameOf(orders) + " WHERE id = 7");
    Transaction updates = cluster.begin();
    LongStream.range(0, 100).forEach(id -> updates.update(orders, id, "note", "secret " + id));
    long commitTs = updates.commit();
    assertThat(feed.awaitFailure())
        .contains(
            "`orders`",
            "its key (`id`)",
            "committed at " + commitTs,
            "is not found in the target",
            "safe-mode=true")
        .doesNotContain("secret");

    feed.sinkUri(server.sinkUri() + "?safe-mode=true").restore(feed.lastCheckpoint(), 1);
    awaitCopied(orders);

    execute("ALTER TABLE " + nameOf(orders) + " MODIFY note VARCHAR(12)");
    cluster.begin().insert(orders, 200, "a secret that is too long").commit();
    assertThat(feed.awaitFailure())
        .contains("does not fit the target's column `note`")
        .doesNotContain("secret");
  }

  @Test
  @Tag("long")
  void aTransactionStaysWholeHoweverLargeItIs() throws Exception {
    Table orders = notes("orders");
    load(2, "?transaction-atomicity=table&max-txn-row=10");
    awaitCopied(orders);
    execute("CREATE TABLE %s.seen (id BIGINT, session BIGINT, commits BIGINT)".formatted(database));
    // A writer's count of commits tells its transactions apart.
    execute(
        "CREATE TRIGGER %1$s.note AFTER INSERT ON %2$s FOR EACH ROW INSERT INTO %1$s.seen SELECT NEW.id, CONNECTION_ID(), SUM(commits) FROM tideline_cdc.writers WHERE feed = '%3$s' AND slot = 1"
            .formatted(database, nameOf(orders), feed.id));

    List<Long> ends = List.of(0L, 30L, 1_000L, 13_000L, 13_025L, 25_000L);
    for (int i = 1; i < ends.size(); i++) {
      Transaction transaction = cluster.begin();
      LongStream.range(ends.get(i - 1), ends.get(i))
          .forEach(id -> transaction.insert(orders, id, "x".repeat(900)));
      transaction.commit();
    }
    Set<Long> counts = new TreeSet<>();
    feed.await(
        "all rows",
        () -> {
          long count =
              Long.parseLong(select("SELECT COUNT(*) AS n FROM " + nameOf(orders)).get(0).get("n"));
          counts.add(count);
          return count == 25_000;
        });

    assertThat(ends).containsAll(counts);
    for (int i = 1; i < ends.size(); i++) {
      assertThat(
              select(
                  "SELECT DISTINCT session, commits FROM %s.seen WHERE id >= %d AND id < %d"
                      .formatted(database, ends.get(i - 1), ends.get(i))))
          .hasSize(1);
    }
    awaitCopied(orders);
    assertThat(feed.restarts()).isZero();
  }

  @Test
  @Tag("long")
  void anOlderSavepointRepeatsNothing() throws Exception {
    Table log = cluster.createTable(database, "log", bigint("id"), varchar("note", 1000));
    Transaction equalRows = cluster.begin();
    IntStream.range(0, 3000).forEach(i -> equalRows.insert(log, i % 2, "x".repeat(200)));
    equalRows.commit();
    feed.config("force-replicate = true\nsnapshot-rate = '100kb'\ngc-ttl = '1h'");
    load(2, "");
    feed.await("a part of the load", () -> feed.metric("rowsWritten") > 0);
    String midLoad = feed.stopWithSavepoint();
    assertThat(select("SELECT id FROM " + nameOf(log))).hasSizeLessThan(3000);
    feed.restore(midLoad, 3);
    feed.await("more of the load", () -> feed.metric("rowsWritten") > 0);
    feed.failTasks();
    awaitCopied(log);
    cluster.begin().insert(log, 0, "x".repeat(200)).delete(log, log.keys().get(1)).commit();
    log.addColumn(bigint("added"));
    cluster.begin().insert(log, 5, "last", 1).commit();
    awaitCopied(log);
    feed.cancel();

    feed.restore(midLoad, 1);
    cluster.begin().insert(log, 6, "after the restore", 2).commit();
    awaitCopied(log);
  }

  @Test
  @Tag("long")
  void aTargetThatHasLostCheckpointedRowsStopsTheFeed() throws Exception {
    Table orders = notes("orders");
    load(1, "");
    awaitCopied(orders);
    String savepoint = feed.stopWithSavepoint();
    execute("UPDATE tideline_cdc.feeds SET stamp = stamp - 1 WHERE feed = '" + feed.id + "'");

    feed.restore(savepoint, 1);

    assertThat(feed.awaitFailure())
        .contains(
            "lacks changes that the restored checkpoint counts as written",
            "--overwrite-checkpoint-ts " + confirmed());
  }

  @Test
  @Tag("long")
  void aLeftoverJobWritesNothingBesideANewerOne() throws Exception {
    Table log = cluster.createTable(database, "log", bigint("id"), varchar("note", 1000));
    feed.config("force-replicate = true");
    load(2, "");
    awaitCopied(log);
    String older = feed.job();
    String savepoint = stack.rest.savepoint(older, stack.dir.resolve("savepoints"));

    feed.restore(savepoint, 1);
    feed.await(
        "the older job to end",
        () -> {
          insert(log, 0, 5).commit();
          return stack.rest.state(older).equals("FAILED");
        });

    awaitCopied(log);
  }

  @Test
  @Tag("long")
  void aTableThatIsSentAnewLosesTheRowsThatTidbLacks() throws Exception {
    Table orders = notes("orders");
    insert(orders, 0, 10).commit();
    load(1, "");
    awaitCopied(orders);
    String savepoint = feed.stopWithSavepoint();
    execute("INSERT INTO " + nameOf(orders) + " VALUES (99, 'extra')");
    execute("DELETE FROM " + nameOf(orders) + " WHERE id = 3");

    feed.flags("--resnapshot=" + nameOf(orders)).restore(savepoint, 1);

    awaitCopied(orders);
  }

  @Test
  void aGeneratedColumnGetsTidbsValueUnlessTheTargetComputesIt() throws Exception {
    Table created = thirds("created");
    Table older = thirds("older");
    execute("CREATE DATABASE " + database);
    execute(
        "CREATE TABLE "
            + nameOf(older)
            + " (id BIGINT PRIMARY KEY, third VARCHAR(20) AS (id DIV 3) STORED) COLLATE utf8mb4_bin");
    assertThat(CheckRun.of(cluster, server.sinkUri()).findings("warning"))
        .filteredOn(text -> text.startsWith("Table "))
        .singleElement()
        .asString()
        .contains("`older` has column `third` generated in the target");
    cluster.begin().insert(created, 3, "TiDB's").insert(older, 3, "1").commit();
    load(1, "");
    cluster.begin().insert(created, 6, "TiDB's").insert(older, 6, "2").commit();
    awaitCopied(created, older);

    execute("ALTER TABLE " + nameOf(older) + " MODIFY third VARCHAR(20)");
    cluster.begin().insert(older, 9, "TiDB's").commit();

    awaitCopied(older);
    assertThat(feed.restarts()).isZero();
  }

  @Test
  @Tag("long")
  void aViewThatTheTargetRefusesLosesItsFormerDefinition() throws Exception {
    Table orders = notes("orders");
    load(1, "");
    awaitCopied(orders);
    execute("CREATE VIEW %s.seen AS SELECT id FROM %s".formatted(database, nameOf(orders)));

    cluster
        .ddl()
        .createView(database, "seen", "SELECT `id` AS `id` FROM `elsewhere`.`t`", bigint("id"))
        .finish();

    awaitCopied(orders);
    assertThat(select("SHOW TABLES FROM " + database))
        .flatMap(Map::values)
        .containsExactly("orders");
  }

  @Test
  @Tag("long")
  void aWithdrawnStartTakesOnlyItsOwnProgressAway() throws Exception {
    Table orders = notes("orders");
    load(1, "");
    awaitCopied(orders);
    feed.cancel();
    String ofFeed = " WHERE feed = '" + feed.id + "'";
    long epoch =
        Long.parseLong(select("SELECT epoch FROM tideline_cdc.feeds" + ofFeed).get(0).get("epoch"));
    Destination destination =
        FeedOutput.of(new ParsedFlags(Map.of(Flag.SINK_URI, List.of(server.sinkUri()))))
            .destination();

    destination.withdraw(feed.id, epoch + 1);
    assertThat(confirmed()).isPositive();
    destination.withdraw(feed.id, epoch);

    for (String table : List.of("feeds", "writers", "names")) {
      assertThat(select("SELECT feed FROM tideline_cdc." + table + ofFeed)).as(table).isEmpty();
    }
  }

  private Table thirds(String name) {
    return cluster.createTable(
        database, name, bigint("id").primaryKey(), varchar("third", 20).generated("`id` DIV 3"));
  }

  private Table notes(String name) {
    return cluster.createTable(database, name, bigint("id").primaryKey(), varchar("note", 1000));
  }

  private void load(int parallelism, String query) throws Exception {
    feed.sinkUri(server.sinkUri() + query)
        .from(cluster.now())
        .flags("--startup=initial")
        .start(parallelism);
  }

  private void awaitCopied(Table... tables) throws SQLException {
    long now = cluster.now();
    feed.await("the target to confirm " + now, () -> confirmed() >= now);
    for (Table table : tables) {
      assertThat(textOf(select("SELECT * FROM " + nameOf(table))))
          .as(table.name())
          .isEqualTo(textOf(table.rows()));
    }
  }

  private void awaitRows(Table table) {
    feed.await(
        "the rows of " + table,
        () -> textOf(select("SELECT * FROM " + nameOf(table))).equals(textOf(table.rows())));
  }

  private long confirmed() throws SQLException {
    return select("SELECT confirmed_ts FROM tideline_cdc.feeds WHERE feed = '" + feed.id + "'")
        .stream()
        .mapToLong(row -> Long.parseLong(row.get("confirmed_ts")))
        .sum();
  }

  private static List<String> textOf(List<Map<String, String>> rows) {
    return rows.stream().map(row -> new TreeMap<>(row).toString()).sorted().toList();
  }

  private static String nameOf(Table table) {
    return table.database() + "." + table.name();
  }

  private static List<Map<String, String>> select(String sql) throws SQLException {
    List<Map<String, String>> rows = new ArrayList<>();
    try (Connection session = server.connect();
        ResultSet result = session.createStatement().executeQuery(sql)) {
      while (result.next()) {
        Map<String, String> row = new HashMap<>();
        for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
          row.put(result.getMetaData().getColumnLabel(i), result.getString(i));
        }
        rows.add(row);
      }
    }
    return rows;
  }

  private static void execute(String sql) throws SQLException {
    try (Connection session = server.connect()) {
      session.createStatement().execute(sql);
    }
  }
}
