package io.tideline.e2e.mysql;

import static io.tideline.simulator.types.Columns.bigint;
import static io.tideline.simulator.types.Columns.datetime;
import static io.tideline.simulator.types.Columns.decimal;
import static io.tideline.simulator.types.Columns.enumOf;
import static io.tideline.simulator.types.Columns.integer;
import static io.tideline.simulator.types.Columns.varchar;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.e2e.SimulatedFeedTest;
import io.tideline.harness.mysql.MysqlServer;
import io.tideline.job.cli.terminal.Exit;
import io.tideline.simulator.tidb.Alteration;
import io.tideline.simulator.tidb.Rename;
import io.tideline.simulator.tidb.Table;
import io.tideline.simulator.tidb.TableSpec;
import io.tideline.simulator.types.Column;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** {@code tideline check} against each kind of target. */
@Tag("mysql")
@Tag("long")
class MysqlCheckIT extends SimulatedFeedTest {
  private static final String SERVERS = "io.tideline.e2e.mysql.TargetServer#names";
  private static final Column ID = bigint("id").primaryKey();

  private final String database = "tideline_test_" + UUID.randomUUID().toString().substring(0, 8);

  @ParameterizedTest
  @MethodSource(SERVERS)
  void theGrantsThatItAsksForAreEnoughForAFeedWithDdl(String server) throws Exception {
    Table one =
        cluster.createTable(
            TableSpec.table(database, "one", ID, integer("n")).partitionByRange("id", 10, 20));
    cluster.begin().insert(one, 1, 1).insert(one, 11, 1).commit();
    try (TargetServer target = new TargetServer(server)) {
      String role = database + "_role";
      target.run(
          "CREATE USER " + database + " IDENTIFIED BY 's3cret@/?'",
          "CREATE ROLE " + role,
          "GRANT " + role + " TO " + database,
          "SET DEFAULT ROLE " + role + (target.isMariadb() ? " FOR " : " TO ") + database);
      try {
        String uri = "mysql://%s:s3cret@/?@%s/".formatted(database, target.address());
        CheckRun refused = CheckRun.of(cluster, uri.replace("s3cret", "s3cret2"));
        assertThat(refused.findings("error"))
            .singleElement()
            .asString()
            .contains("error 1045", "Check the user and the password");
        CheckRun lacking = CheckRun.of(cluster, uri);
        assertThat(lacking.exit()).isEqualTo(Exit.FAILED);
        assertThat(refused.output() + lacking.output()).doesNotContain("s3cret");
        List<String> grants =
            lacking.findings("error").stream()
                .filter(text -> text.contains("Run: "))
                .map(text -> text.replaceFirst(".*Run: ", ""))
                .toList();
        assertThat(grants).as(lacking.output()).hasSize(2);
        target.run(grants.get(0), grants.get(1).replaceFirst(" TO .*", " TO " + role));
        CheckRun.of(cluster, uri).assertPassed();

        feed.sinkUri(uri)
            .from(cluster.now())
            .flags("--startup=initial")
            .flink("restart-strategy.type", "none")
            .start(1);
        Table two = cluster.createTable(database, "two", ID, integer("n"));
        cluster.begin().insert(two, 2, 2).commit();
        one.ddl().partitions().exchange("p10", two).finish();
        one.ddl().partitions().truncate("p20").finish();
        two.ddl().alter(Alteration.addUniqueIndex("by_n", "n")).finish();
        two.ddl().alter(Alteration.dropIndex("by_n")).finish();
        cluster
            .ddl()
            .renameTables(
                new Rename(one, database, "spare"),
                new Rename(two, database, "one"),
                new Rename(one, database, "two"))
            .finish();
        two.truncate();
        two.drop();
        cluster.begin().update(one, 2, "n", 3).commit();
        cluster
            .ddl()
            .createView(
                database, "seen", "SELECT `n` AS `n` FROM `" + database + "`.`two`", integer("n"))
            .finish();
        target.awaitConfirmed(feed, cluster.now());
        assertThat(target.strings("SELECT n FROM " + database + ".seen")).containsExactly("3");
        cluster.ddl().dropDatabase(database).finish();
        target.awaitConfirmed(feed, cluster.now());
        assertThat(target.strings("SHOW DATABASES")).doesNotContain(database);
      } finally {
        feed.close();
        target.run("DROP USER " + database, "DROP ROLE " + role);
        target.dropDatabases(database);
      }
    }
  }

  @ParameterizedTest
  @MethodSource(SERVERS)
  void itNamesEachTableThatDoesNotFit(String server) throws Exception {
    try (TargetServer target = new TargetServer(server)) {
      target.run("CREATE DATABASE " + database + " COLLATE utf8mb4_bin");
      try {
        Map<String, String> errors = new TreeMap<>();
        String[][] differing = {
          {"v VARCHAR(9),", "", "lacks column `v`"},
          {"DECIMAL(8,2)", "DECIMAL(8,1)", "column `d` as decimal(8,1)"},
          {"DATETIME(3)", "DATETIME", "column `at` as datetime"},
          {"'a','b'", "'b','a'", "column `e` as enum"},
          {
            "k VARCHAR(9)",
            "k VARCHAR(9) COLLATE utf8mb4_general_ci",
            "could change values or merge keys"
          },
          {"v VARCHAR(9)", "v VARCHAR(9) CHARSET latin1", "collation latin1"},
          {"v VARCHAR(9)", "v CHAR(9)", "column `v` as char(9)"},
          {"v VARCHAR(9)", "v VARCHAR(9) UNIQUE", "has unique index `v`"},
          {"v VARCHAR(9)", "v VARCHAR(9), more INT NOT NULL", "further column `more`"},
          {"PRIMARY KEY (k)", "KEY (k)", "no primary or unique key on [k]"},
        };
        for (int i = 0; i < differing.length; i++) {
          existing(target, "t" + i, differing[i][0], differing[i][1]);
          errors.put("t" + i, differing[i][2]);
        }
        existing(target, "same", "v VARCHAR(9)", "V TEXT, more INT DEFAULT 1");
        existing(target, "narrow", "v VARCHAR(9)", "v VARCHAR(3)");
        existing(target, "prefixed", "(k))", "(k(2)))");
        existing(target, "filled", "", "");
        target.run("INSERT INTO " + database + ".filled (k) VALUES ('a')");
        cluster.createTable(database, "wide", ID, varchar("a", 9000), varchar("b", 9000));
        cluster.createTable(
            TableSpec.table(database, "long_key", ID, varchar("a", 800)).index("by_a", "a"));
        if (!target.isTidb()) {
          existing(target, "myisam", "(k))", "(k)) ENGINE = MyISAM");
          errors.putAll(
              Map.of(
                  "wide",
                  "72000 bytes a row",
                  "long_key",
                  "`by_a` of 3200 bytes",
                  "myisam",
                  "InnoDB"));
        }

        CheckRun check = CheckRun.of(cluster, target.sinkUri());
        assertThat(check.findings("error")).as(check.output()).hasSameSizeAs(errors.keySet());
        errors.forEach(
            (table, words) ->
                assertThat(check.findings("error"))
                    .filteredOn(text -> text.contains(".`" + table + "` "))
                    .singleElement()
                    .asString()
                    .contains(words));
        assertThat(check.findings("warning"))
            .filteredOn(text -> text.startsWith("Table "))
            .satisfiesExactlyInAnyOrder(
                text -> assertThat(text).contains("`filled` has rows"),
                text ->
                    assertThat(text)
                        .contains("`prefixed` has a unique key on only 2 characters of `k`"),
                text -> assertThat(text).contains("`narrow` has column `v` as only varchar(3)"));
      } finally {
        target.dropDatabases(database);
      }
    }
  }

  @Test
  void itWritesNothingAndJudgesTheServersSettings(@TempDir Path dir) throws Exception {
    createTable("t");
    try (TargetServer target = new TargetServer(MysqlServer.program().toString());
        Selected server = new Selected(target.connect())) {
      List<List<String>> binlog = server.query("SHOW BINARY LOGS");
      CheckRun check = CheckRun.of(cluster, target.sinkUri());
      check.assertPassed();
      assertThat(check.findings("ok")).contains("1 of 1 would be created in the target.");
      assertThat(check.output()).doesNotContain("max_allowed_packet");
      assertThat(server.query("SHOW BINARY LOGS")).isEqualTo(binlog);

      target.run("SET GLOBAL max_allowed_packet = 4 << 20");
      assertThat(CheckRun.of(cluster, target.sinkUri()).findings("warning"))
          .anyMatch(text -> text.contains("max_allowed_packet is 4194304"));
      target.run(
          "SET GLOBAL max_allowed_packet = 64 << 10", "SET GLOBAL binlog_format = STATEMENT");
      Path config = Files.writeString(dir.resolve("feed.toml"), "enable-sync-point = true");
      assertThat(CheckRun.of(cluster, target.sinkUri(), "--config=" + config).findings("error"))
          .satisfiesExactly(
              text -> assertThat(text).startsWith("enable-sync-point needs TiDB"),
              text -> assertThat(text).contains("max_allowed_packet is 65536"),
              text -> assertThat(text).contains("binlog_format is STATEMENT"));
    }
  }

  /** Makes a table on both sides, with one part of the target's definition replaced. */
  private void existing(TargetServer target, String name, String part, String replacement)
      throws SQLException {
    cluster.createTable(
        database,
        name,
        varchar("k", 9).primaryKey(),
        varchar("v", 9),
        decimal("d", 8, 2),
        datetime("at", 3),
        enumOf("e", "a", "b"));
    String body =
        "(k VARCHAR(9) NOT NULL, v VARCHAR(9), d DECIMAL(8,2), at DATETIME(3), e ENUM('a','b'), PRIMARY KEY (k))";
    target.run("CREATE TABLE " + database + "." + name + " " + body.replace(part, replacement));
  }
}
