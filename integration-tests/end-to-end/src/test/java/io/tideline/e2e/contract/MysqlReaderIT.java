package io.tideline.e2e.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.tideline.harness.destination.Cut;
import io.tideline.harness.destination.FeedTarget;
import io.tideline.harness.mysql.MysqlServer;
import io.tideline.harness.mysql.MysqlUnderTest;
import io.tideline.harness.validate.Scope;
import io.tideline.harness.validate.TableContents;
import io.tideline.harness.validate.Verdict;
import io.tideline.ledger.CommittedChange;
import io.tideline.ledger.Ledger;
import java.io.IOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The harness's reader and relay against a real server, with the test in the place of a feed. */
@Tag("mysql")
class MysqlReaderIT {
  private static MysqlServer server;

  private final Ledger ledger = new Ledger();
  private MysqlUnderTest mysql;
  private FeedTarget target;
  private String database;

  @BeforeAll
  static void startServer() throws IOException {
    server = MysqlServer.start();
  }

  @AfterAll
  static void stopServer() throws IOException {
    server.close();
  }

  @BeforeEach
  void aRowWithThreeValues() throws Exception {
    mysql = MysqlUnderTest.existing(server.login(), "");
    target = mysql.open("reader", new Random(1), false);
    database = target.databasePrefix() + "d";
    run(
        server.connect(),
        "CREATE DATABASE " + database,
        "CREATE TABLE @t (id BIGINT PRIMARY KEY, v TEXT)");
    ledger.add(new CommittedChange(database, "t", 1, 2, null, row("a")));
    ledger.add(new CommittedChange(database, "t", 3, 4, row("a"), row("b")));
    ledger.add(new CommittedChange(database, "t", 5, 6, row("b"), row("é")));
    run(server.connect(), "INSERT INTO @t VALUES (1, 'a')");
  }

  @AfterEach
  void close() throws IOException {
    mysql.close();
  }

  @Test
  void aLossAndAStepBackAreFoundAcrossACrash() throws Exception {
    assertThat(judge().summary()).startsWith("committed=3 delivered=1 ");

    run(server.connect(), "BEGIN", "DELETE FROM @t", "INSERT INTO @t VALUES (1, 'é')", "COMMIT");
    run(server.connect(), "BEGIN", "UPDATE @t SET v = 'never'", "ROLLBACK");
    assertThat(judge().problems()).isEmpty();

    server.restart();
    run(server.connect(), "UPDATE @t SET v = 'b'", "UPDATE @t SET v = 'é'");
    assertThat(judge().summary()).endsWith("delivered=3 missing=0 duplicated=0 out-of-order=1");
  }

  @ParameterizedTest
  @CsvSource({"COMMIT_LOST, a", "COMMIT_LATE, b", "COMMIT_UNANSWERED, b"})
  void aCutCommitFailsWhateverTheServerDid(Cut cut, String value) throws Exception {
    Future<?> struck = target.cut(cut);
    assertThatThrownBy(() -> run(throughRelay(), "BEGIN", "UPDATE @t SET v = 'b'", "COMMIT"))
        .isInstanceOf(SQLException.class);

    assertThat(struck.isDone()).isTrue();
    assertThat(first("SELECT v FROM " + database + ".t FOR UPDATE")).isEqualTo(value);
  }

  @Test
  void aCutDdlStillRuns() {
    Future<?> struck = target.cut(Cut.DDL_UNANSWERED);
    assertThatThrownBy(() -> run(throughRelay(), "TRUNCATE TABLE @t"))
        .isInstanceOf(SQLException.class);

    assertThat(struck.isDone()).isTrue();
    await()
        .atMost(Duration.ofMinutes(1))
        .ignoreExceptions()
        .until(() -> first("SELECT COUNT(*) FROM " + database + ".t").equals("0"));
  }

  @Test
  void aServerThatExistsIsOnlyCutOffAndKeepsWhatOthersHave() throws Exception {
    run(server.connect(), "CREATE DATABASE tideline_test_other");
    mysql.stop();
    assertThatThrownBy(this::throughRelay).isInstanceOf(SQLException.class);
    mysql.restart();
    run(throughRelay(), "DO 1");

    target.close();
    assertThat(
            first(
                "SELECT GROUP_CONCAT(schema_name) FROM information_schema.schemata WHERE schema_name LIKE 'tideline%'"))
        .isEqualTo("tideline_test_other");
  }

  @Test
  void aServerWhoseBinlogLacksColumnNamesIsRefused() throws Exception {
    run(server.connect(), "SET GLOBAL binlog_row_metadata = MINIMAL");
    try {
      assertThatThrownBy(() -> MysqlUnderTest.existing(server.login(), ""))
          .hasMessageEndingWith("needs binlog_row_metadata=FULL");
    } finally {
      run(server.connect(), "SET GLOBAL binlog_row_metadata = FULL");
    }
  }

  private Verdict judge() throws IOException {
    return target.judge(
        ledger,
        new Scope(0, 6, (schema, table) -> true),
        List.of(new TableContents(database, "t", List.of("id", "v"), List.of(row("é")))));
  }

  private Connection throughRelay() throws SQLException {
    return DriverManager.getConnection(
        target.sinkUri().replaceFirst(".*@", "jdbc:mariadb://") + "?allowPublicKeyRetrieval=true",
        MysqlServer.USER,
        server.password());
  }

  private void run(Connection session, String... statements) throws SQLException {
    try (session;
        Statement statement = session.createStatement()) {
      for (String sql : statements) {
        statement.execute(sql.replace("@t", database + ".t"));
      }
    }
  }

  private static String first(String query) throws SQLException {
    try (Connection session = server.connect();
        ResultSet result = session.createStatement().executeQuery(query)) {
      assertThat(result.next()).isTrue();
      return result.getString(1);
    }
  }

  private static Map<String, String> row(String value) {
    return Map.of("id", "1", "v", value);
  }
}
