package io.tideline.e2e.mysql;

import static io.tideline.simulator.types.Columns.bigint;
import static io.tideline.simulator.types.Columns.varchar;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.e2e.SimulatedFeedTest;
import io.tideline.simulator.tidb.Alteration;
import io.tideline.simulator.tidb.Table;
import io.tideline.simulator.tidb.Transaction;
import io.tideline.tikv.Tso;
import java.net.URI;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/** What only TiDB does as a target. The source is the simulator. */
@EnabledIfSystemProperty(named = "tideline.it.copy", matches = ".+")
class StandbyConformanceIT extends SimulatedFeedTest {
  private final String database = "standby_" + Long.toHexString(System.nanoTime());
  private Connection standby;

  @BeforeEach
  void connect() throws SQLException {
    String url = System.getProperty("tideline.it.copy");
    standby = DriverManager.getConnection(url);
    URI address = URI.create(url.substring("jdbc:".length()));
    feed.sinkUri("tidb://root@%s:%d/".formatted(address.getHost(), address.getPort()));
  }

  @AfterEach
  void dropDatabase() throws SQLException {
    feed.close();
    standby.createStatement().execute("DROP DATABASE IF EXISTS " + database);
    standby.close();
  }

  @Test
  void atASyncpointAllTablesAreAsTheyWereAtOneTimestamp() throws Exception {
    List<Table> tables = List.of(notes("a"), notes("b"), notes("c"));
    feed.config("enable-sync-point = true\nsync-point-interval = '30s'");
    start(2);
    String ofFeed = " FROM tidb_cdc.syncpoint_v1 WHERE changefeed = 'default/" + feed.id + "'";
    List<Long> commits = new ArrayList<>();

    feed.await(
        "two syncpoints",
        () -> {
          Transaction transaction = cluster.begin();
          tables.forEach(table -> transaction.insert(table, commits.size(), "note"));
          commits.add(transaction.commit());
          return number(
                      "SELECT COUNT(*) FROM information_schema.tables WHERE table_name = 'syncpoint_v1'")
                  == 1
              && number("SELECT COUNT(*)" + ofFeed) >= 2;
        });

    long primary = number("SELECT MAX(primary_ts)" + ofFeed);
    long secondary = number("SELECT secondary_ts" + ofFeed + " AND primary_ts = '" + primary + "'");
    long committed = commits.stream().filter(ts -> ts <= primary).count();
    assertThat(primary % Tso.of(30_000, 0)).isZero();
    assertThat(committed).isBetween(1L, commits.size() - 1L);
    feed.await(
        "the external timestamp", () -> number("SELECT @@global.tidb_external_ts") >= secondary);
    for (Table table : tables) {
      String count = "SELECT COUNT(*) FROM " + database + "." + table.name();
      feed.await("the rows after the syncpoint", () -> number(count) == commits.size());
      standby.createStatement().execute("SET tidb_snapshot = '" + secondary + "'");
      long atSyncpoint = number(count);
      standby.createStatement().execute("SET tidb_snapshot = ''");
      assertThat(atSyncpoint).isEqualTo(committed);
    }
  }

  @Test
  void inBdrModeNeitherReplicatedRowsNorASecondarysDdlGoBack() throws Exception {
    Table orders = notes("orders");
    feed.config("bdr-mode = true");
    start(1);

    cluster.begin().source(1).insert(orders, 1, "came from the other cluster").commit();
    cluster.begin().insert(orders, 2, "written here").commit();
    long last = orders.ddl().alter(Alteration.comment("came from the primary")).finish();
    feed.await(
        "the target to confirm it all",
        () ->
            number(
                    "SELECT COUNT(*) FROM tideline_cdc.feeds WHERE feed = '%s' AND confirmed_ts >= %d"
                        .formatted(feed.id, last))
                == 1);

    assertThat(number("SELECT SUM(id) FROM " + database + ".orders")).isEqualTo(2);
    assertThat(
            number(
                "SELECT LENGTH(table_comment) FROM information_schema.tables WHERE table_schema = '"
                    + database
                    + "'"))
        .isZero();
  }

  private Table notes(String name) {
    return cluster.createTable(database, name, bigint("id").primaryKey(), varchar("note", 100));
  }

  private long number(String sql) throws SQLException {
    try (ResultSet result = standby.createStatement().executeQuery(sql)) {
      assertThat(result.next()).as(sql).isTrue();
      return Long.parseLong(result.getString(1));
    }
  }
}
