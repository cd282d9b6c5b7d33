package io.tideline.e2e.mysql;

import static io.tideline.simulator.types.Columns.bigint;
import static io.tideline.simulator.types.Columns.integer;
import static io.tideline.simulator.types.Columns.ofEveryType;
import static io.tideline.simulator.types.Columns.varchar;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.tideline.e2e.Feed;
import io.tideline.e2e.LocalStack;
import io.tideline.harness.mysql.MysqlServer;
import io.tideline.job.cli.Cli;
import io.tideline.job.cli.terminal.Terminal;
import io.tideline.simulator.SimulatedCluster;
import io.tideline.simulator.core.Hold;
import io.tideline.simulator.tidb.Table;
import io.tideline.simulator.tidb.TableSpec;
import io.tideline.simulator.tidb.Transaction;
import io.tideline.simulator.types.Column;
import io.tideline.simulator.workload.ShopWorkload;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.LongStream;
import org.apache.flink.util.IOUtils;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.extension.ExtendWith;

/** One feed from the simulator into a real server. Each test leaves the copy equal. */
@Tag("mysql")
@ExtendWith(LocalStack.Resolver.class)
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class VerifyIT {
  private static final String CONFIG =
      """
      force-replicate = true
      [filter]
      rules = ['shop.*', '!shop.private']
      event-filters = [{matcher = ['shop.archive'], ignore-event = ['delete']}]
      [sink]
      column-selectors = [{matcher = ['shop.cards'], columns = ['*', '!secret']}]
      """;

  private record Outcome(int exit, String out, String err) {
    Outcome exits(int code) {
      assertThat(exit).as(out + err).isEqualTo(code);
      return this;
    }

    JsonNode json() throws IOException {
      return new ObjectMapper().readTree(out);
    }

    Map<String, JsonNode> tables() throws IOException {
      Map<String, JsonNode> byName = new TreeMap<>();
      json()
          .path("tables")
          .forEach(
              table ->
                  byName.put(table.path("table").asText().replaceAll("`shop`\\.|`", ""), table));
      return byName;
    }
  }

  private final Random random = new Random(15);

  /** Runs on the command's thread once it has the target's snapshots, and has read no table yet. */
  private final Queue<Runnable> onSnapshot = new ConcurrentLinkedQueue<>();

  private MysqlServer server;
  private SimulatedCluster cluster;
  private Feed feed;
  private Path config;
  private ShopWorkload shop;
  private Table numbered;

  @BeforeAll
  void startFeed(LocalStack stack) throws Exception {
    server = MysqlServer.start();
    cluster = SimulatedCluster.builder().seed(1).start();
    config = Files.writeString(stack.dir.resolve("verify.toml"), CONFIG);
    shop = new ShopWorkload(cluster, 1);
    shop.steps(50);

    List<Column> columns = new ArrayList<>(ofEveryType());
    columns.add(0, bigint("id").primaryKey());
    Table types = cluster.createTable(TableSpec.table("shop", "types", columns));
    numbered = cluster.createTable("shop", "numbered", bigint("id").primaryKey(), integer("n"));
    Table keyless = cluster.createTable("shop", "keyless", integer("n"), varchar("note", 20));
    Table named =
        cluster.createTable("shop", "named", varchar("name", 20).primaryKey(), integer("n"));
    Table cards =
        cluster.createTable(
            "shop", "cards", bigint("id").primaryKey(), integer("secret"), integer("n"));
    Table archive = cluster.createTable("shop", "archive", bigint("id").primaryKey());
    Table unsent = cluster.createTable("shop", "private", bigint("id").primaryKey());
    Transaction rows = cluster.begin();
    for (int id = 0; id < 100; id++) {
      Map<String, Object> row = types.randomRow(random);
      row.put("id", id);
      rows.insert(types, row)
          .insert(numbered, id, id)
          .insert(named, "é" + id, id)
          .insert(keyless, id / 2, "twin");
    }
    rows.insert(cards, 1, 4242, 1).insert(archive, 1).insert(unsent, 1).commit();
    cluster.faults().splitAt(numbered, 50);

    feed = new Feed(stack, cluster.pdAddresses()).sinkUri(server.sinkUri()).config(CONFIG);
    feed.from(cluster.now()).flags("--startup=initial").start(2);
    cluster.begin().delete(archive, 1).commit();
    awaitConfirmed();
  }

  @AfterEach
  void noHoldAndNoSafePointIsLeft() throws SQLException {
    assertThat(feedsNumber("verify_ts")).isZero();
    assertThat(cluster.gc().servicePoints().keySet()).noneMatch(id -> id.contains(".keep-"));
  }

  @AfterAll
  void stop() throws Exception {
    IOUtils.closeAll(feed, cluster, server);
  }

  @Test
  void aCopyOfEveryTypeIsEqualUnderTheFeedsFiltersAndSelectors() throws Exception {
    long confirmed = feedsNumber("confirmed_ts");
    Outcome outcome = verify("--json").exits(0);

    assertThat(outcome.json().path("id").asText()).isEqualTo(feed.id);
    assertThat(outcome.json().path("equal").asBoolean()).isTrue();
    assertThat(outcome.json().path("ts").asLong()).isBetween(confirmed, cluster.now());
    Map<String, JsonNode> tables = outcome.tables();
    assertThat(tables).doesNotContainKey("private");
    assertThat(tables.get("types").toString())
        .isEqualTo(
            "{'table':'`shop`.`types`','verdict':'equal','key':['id'],'rows':100,'target_rows':100,'differences':[],'complete':true,'problem':null}"
                .replace('\'', '"'));
    assertThat(tables.get("cards").path("verdict").asText()).isEqualTo("equal");
    assertThat(tables.get("archive").path("verdict").asText()).isEqualTo("skipped");

    // Without the feed's rules the same copy differs.
    Outcome unruled = run(flags(server.sinkUri(), feed.id), "--json").exits(1);
    assertThat(unruled.tables().get("cards").path("problem").asText()).contains("secret");
    assertThat(unruled.tables().get("private").path("verdict").asText()).isEqualTo("different");
    assertThat(unruled.tables().get("archive").at("/differences/0/kind").asText())
        .isEqualTo("extra");
    assertThat(unruled.tables().get("keyless").path("verdict").asText()).isEqualTo("skipped");
  }

  @Test
  void aChangedAMissingAndAnExtraRowAreEachNamed() throws Exception {
    Outcome text;
    Outcome json;
    try (AutoCloseable unused =
        planted(
            List.of("numbered", "named", "keyless"),
            "UPDATE shop.numbered SET n = NULL WHERE id = 0",
            "DELETE FROM shop.numbered WHERE id BETWEEN 48 AND 52",
            "INSERT INTO shop.numbered VALUES (-1, 0)",
            "UPDATE shop.named SET n = -1 WHERE name = 'é7'",
            "DELETE FROM shop.named WHERE name = 'é8'",
            "INSERT INTO shop.named VALUES ('É8', 8)",
            "UPDATE shop.keyless SET note = 'Twin' WHERE n = 1 LIMIT 1",
            "DELETE FROM shop.keyless WHERE n = 2",
            "INSERT INTO shop.keyless VALUES (3, 'twin')")) {
      text = verify().exits(1);
      json = verify("--json", "--threads=1").exits(1);
    }

    assertThat(text.out)
        .contains(
            """
        `shop`.`keyless`: different. TiDB has 100 rows, and the target 99.
          1 extra, with values (1, Twin)
          1 extra, with values (3, twin)
          1 missing, with values (1, twin)
          2 missing, with values (2, twin)
        `shop`.`named`: different. TiDB has 100 rows, and the target 100.
          1 changed, with key (é7)
          1 extra, with key (É8)
          1 missing, with key (é8)
        `shop`.`numbered`: different. TiDB has 100 rows, and the target 96.
          1 changed, with key (0)
          1 extra, with key (-1)
          5 missing, with key from (48) to (52)
        """);
    assertThat(text.err).contains("Error: ", "--repair");
    assertThat(json.json().path("equal").asBoolean(true)).isFalse();
    assertThat(json.tables().get("numbered").at("/differences/2").toString())
        .isEqualTo("{'kind':'missing','from':'48','to':'52','rows':5}".replace('\'', '"'));
  }

  @Test
  void aRepairRewritesOnlyTheRangesThatDifferOrElseTheWholeTable() throws Exception {
    Table halves = cluster.createTable("shop", "halves", bigint("id").unsigned().primaryKey());
    cluster
        .begin()
        .insert(halves, "1")
        .insert(halves, "9223372036854775808")
        .insert(halves, "18446744073709551615")
        .commit();
    awaitConfirmed();
    execute(
        "UPDATE shop.numbered SET n = NULL WHERE id = 0",
        "DELETE FROM shop.numbered WHERE id BETWEEN 48 AND 52",
        "INSERT INTO shop.numbered VALUES (-1, 0), (1000, 0)",
        "INSERT INTO shop.halves VALUES (9223372036854775807), (18446744073709551614)",
        "DELETE FROM shop.halves WHERE id = 9223372036854775808",
        "INSERT INTO shop.named VALUES ('stray', 8)",
        "INSERT INTO shop.keyless VALUES (3, 'twin')");
    long sent = feed.metric(".numRecordsSend");

    assertThat(verify("--repair", "--no-confirm").exits(1).err)
        .contains("`shop`.`numbered`: 4 range(s)", "`shop`.`named`: emptied", "repair 4 table(s)");
    // Six rows of the numbered table, one of the halves, and the other two tables.
    feed.await("the repair", () -> feed.metric(".numRecordsSend") >= sent + 207);
    awaitConfirmed();
    verify().exits(0);
  }

  @Test
  void aChangeOfAnyTypeIsSeen() throws Exception {
    List<String> statements = new ArrayList<>();
    List<Long> changed = new ArrayList<>();
    long id = 0;
    for (Column column : ofEveryType()) {
      // Each column takes another row's value, in a row of its own.
      String pairs =
          " FROM shop.types a, shop.types b WHERE a.id > %d AND CAST(a.$ AS BINARY) <> CAST(b.$ AS BINARY)"
              .formatted(id)
              .replace("$", column.name());
      id = number("SELECT MIN(a.id)" + pairs);
      changed.add(id);
      statements.add(
          "UPDATE shop.types a, saved.types b SET a.$ = b.$ WHERE a.id = %d AND b.id = %d"
              .formatted(id, number("SELECT MIN(b.id)" + pairs + " AND a.id = " + id))
              .replace("$", column.name()));
    }
    List<Long> named = new ArrayList<>();
    try (AutoCloseable unused = planted(List.of("types"), statements.toArray(String[]::new))) {
      for (JsonNode range : verify("--json").exits(1).tables().get("types").path("differences")) {
        assertThat(range.path("kind").asText()).isEqualTo("changed");
        LongStream.rangeClosed(range.path("from").asLong(), range.path("to").asLong())
            .forEach(named::add);
      }
    }
    assertThat(named).isEqualTo(changed);
  }

  @Test
  void thereIsNoFalseAlarmUnderLoadAndDdl() throws Exception {
    verifyUnderLoad(1);
  }

  @Test
  void aDdlThatShowsThroughTheSnapshotIsNoDifference() throws Exception {
    Table emptied = cluster.createTable("shop", "emptied", bigint("id").primaryKey());
    Table moved = cluster.createTable("shop", "moved", bigint("id").primaryKey());
    cluster.begin().insert(emptied, 1).insert(moved, 1).commit();
    awaitConfirmed();
    onSnapshot.add(
        () -> {
          emptied.truncate();
          moved.rename("shop", "arrived");
          cluster.begin().update(numbered, 2, "n", -2).commit();
          awaitConfirmed();
          cluster.gc().collect();
        });

    Outcome outcome = verify("--json").exits(0);

    assertThat(outcome.err).contains("Comparing 2 table(s)");
    assertThat(outcome.tables()).containsKeys("emptied", "arrived").doesNotContainKey("moved");
  }

  @Test
  void anInterruptedComparisonLetsGo() throws Exception {
    onSnapshot.add(() -> Thread.currentThread().interrupt());
    assertThat(verify().exits(6).err).contains("interrupted");
  }

  @Test
  @Tag("long")
  void thereIsNoFalseAlarmInManyRounds() throws Exception {
    verifyUnderLoad(20);
  }

  @Test
  @Tag("long")
  void theWayOnThatItNamesMendsATable() throws Exception {
    execute("DELETE FROM shop.numbered WHERE id = 1", "INSERT INTO shop.keyless VALUES (-1, '')");
    verify().exits(1);
    String savepoint = feed.stopWithSavepoint();
    cluster.begin().update(numbered, 1, "n", -1).update(numbered, 1, "n", 1).commit();

    feed.sinkUri(server.sinkUri() + "?safe-mode=true")
        .flags("--resnapshot=shop.numbered", "--resnapshot=shop.keyless")
        .restore(savepoint, 2);
    feed.awaitNewCheckpoint();
    awaitConfirmed();
    verify().exits(0);
  }

  @Test
  void aFailureToCompareHasAnExitCodeOfItsOwn() throws Exception {
    assertThat(verify("--threads=0").exits(2).err).contains("--threads");
    assertThat(
            run(flags(
                    server.sinkUri().replace(server.password(), "${env:TIDELINE_UNSET}"), feed.id))
                .exits(2)
                .err)
        .contains("TIDELINE_UNSET");
    assertThat(
            run(List.of("-c", "other", "--records=" + config.resolveSibling("no-records")))
                .exits(3)
                .err)
        .contains("has no record");
    assertThat(run(flags(server.sinkUri(), "other")).exits(4).err)
        .contains("no progress of feed other");
    assertThat(run(flags("blackhole://", feed.id)).exits(4).err).contains("holds no tables");
    assertThat(
            run(flags(server.sinkUri().replace(server.password(), "not-this"), feed.id))
                .exits(5)
                .err)
        .contains("1045")
        .doesNotContain("not-this");

    try (AutoCloseable unused = withoutOneTimestamp()) {
      assertThat(verify("--timeout=1s").exits(6).err)
          .contains("Waiting for the feed to hold", "--timeout");
    }
  }

  @Test
  @Tag("long")
  void aTerminatedProcessLetsGo() throws Exception {
    List<String> command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-cp",
                System.getProperty("java.class.path"),
                Cli.class.getName(),
                "verify"));
    command.addAll(flags(server.sinkUri(), feed.id));
    try (AutoCloseable unused = withoutOneTimestamp()) {
      Process process = new ProcessBuilder(command).start();
      try {
        feed.await("the hold", () -> feedsNumber("verify_ts") != 0);
      } finally {
        process.destroy();
        process.waitFor();
      }
      noHoldAndNoSafePointIsLeft();
    }
  }

  /** One table stands still while another passes it, until the result is closed. */
  private AutoCloseable withoutOneTimestamp() {
    Hold silence = cluster.faults().silence(numbered);
    long ts = shop.steps(10);
    feed.await(
        "a row beyond the silent table",
        () -> number("SELECT MAX(commit_ts) FROM tideline_cdc.lanes") >= ts);
    return () -> {
      silence.close();
      awaitConfirmed();
    };
  }

  /** Each comparison meets rows, schema changes and eager GC. */
  private void verifyUnderLoad(int rounds) throws Exception {
    Table altered = cluster.createTable("shop", "altered" + rounds, bigint("id").primaryKey());
    ExecutorService thread = Executors.newSingleThreadExecutor();
    try (Hold gc = cluster.gc().runEagerly();
        Hold load = shop.runInBackground(100)) {
      long begun = cluster.now();
      feed.await("the load", () -> feedsNumber("confirmed_ts") > begun);
      int step = 0;
      for (int round = 0; round < rounds; round++) {
        Future<Outcome> running = thread.submit(() -> verify("--json"));
        // The changes end, since a table that DDL never leaves alone is rightly left unsettled.
        for (int changes = 0; changes < 12 && !running.isDone(); changes++) {
          alter(altered, step++);
          feed.awaitNewCheckpoint();
        }
        Outcome outcome = running.get().exits(0);
        assertThat(outcome.json().path("ts").asLong()).isGreaterThan(begun);
        assertThat(outcome.tables().get("orders").path("rows").asLong()).isPositive();
      }
    } finally {
      thread.shutdownNow();
    }
    awaitConfirmed();
  }

  private void alter(Table table, int step) {
    cluster.begin().insert(table, Map.of("id", step)).commit();
    switch (step % 4) {
      case 0 -> table.addColumn(integer("added").notNull().defaultValue(step));
      case 1 -> table.rename("shop", table.name().replaceFirst("(_\\d+)?$", "_" + step));
      case 2 -> table.dropColumn("added");
      default -> table.truncate();
    }
  }

  /** Runs statements on the target. Closing the result gives the tables their rows back. */
  private AutoCloseable planted(List<String> tables, String... statements) throws SQLException {
    execute("CREATE DATABASE saved");
    for (String table : tables) {
      execute(
          "CREATE TABLE saved.%1$s LIKE shop.%1$s".formatted(table),
          "INSERT INTO saved.%1$s SELECT * FROM shop.%1$s".formatted(table));
    }
    execute(statements);
    return () -> {
      for (String table : tables) {
        execute(
            "DELETE FROM shop." + table,
            "INSERT INTO shop.%1$s SELECT * FROM saved.%1$s".formatted(table));
      }
      execute("DROP DATABASE saved");
    };
  }

  private void awaitConfirmed() {
    long now = cluster.now();
    feed.await("the target to have everything", () -> feedsNumber("confirmed_ts") >= now);
  }

  private long feedsNumber(String column) throws SQLException {
    return number("SELECT MAX(" + column + ") FROM tideline_cdc.feeds");
  }

  private long number(String sql) throws SQLException {
    try (Connection session = server.connect();
        Statement statement = session.createStatement();
        ResultSet row = statement.executeQuery(sql)) {
      row.next();
      return row.getLong(1);
    }
  }

  private void execute(String... statements) throws SQLException {
    try (Connection session = server.connect();
        Statement statement = session.createStatement()) {
      statement.execute("SET sql_mode = 'NO_AUTO_VALUE_ON_ZERO', time_zone = '+00:00'");
      for (String sql : statements) {
        statement.execute(sql);
      }
    }
  }

  private List<String> flags(String sinkUri, String id) {
    return List.of("-c", id, "--pd=" + cluster.pdAddresses(), "--sink-uri=" + sinkUri);
  }

  private Outcome verify(String... more) throws InterruptedException {
    List<String> flags = new ArrayList<>(flags(server.sinkUri(), feed.id));
    flags.add("--config=" + config);
    return run(flags, more);
  }

  private Outcome run(List<String> flags, String... more) throws InterruptedException {
    List<String> words = new ArrayList<>(List.of("verify"));
    words.addAll(flags);
    words.addAll(List.of(more));
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    Terminal terminal =
        new Terminal(
            InputStream.nullInputStream(),
            new PrintStream(out, true, UTF_8),
            new PrintStream(err, true, UTF_8) {
              @Override
              public void println(String line) {
                super.println(line);
                if (line.startsWith("Comparing") && !onSnapshot.isEmpty()) {
                  onSnapshot.remove().run();
                }
              }
            });
    Outcome outcome =
        new Outcome(
            Cli.run(words, Map.of(), terminal).code, out.toString(UTF_8), err.toString(UTF_8));
    assertThat(outcome.out + outcome.err).doesNotContain(server.password());
    return outcome;
  }
}
