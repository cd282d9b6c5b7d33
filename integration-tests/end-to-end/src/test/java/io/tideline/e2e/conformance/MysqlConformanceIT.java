package io.tideline.e2e.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.e2e.Checkout;
import io.tideline.e2e.Feed;
import io.tideline.e2e.LocalStack;
import io.tideline.e2e.mysql.Selected;
import io.tideline.e2e.mysql.TargetServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.flink.util.IOUtils;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Runs SQL scripts on a real TiDB, with a feed into each {@link TargetServer#names target}, and
 * compares the two sides by SELECT. A script's comments may say "-- force-replicate", and "-- Stops
 * on MySQL, MariaDB: WORDS" where those cannot follow it.
 */
@Tag("mysql")
@EnabledIfSystemProperty(named = "tideline.it.jdbc", matches = ".+")
@ExtendWith(LocalStack.Resolver.class)
class MysqlConformanceIT {
  private static final String SOURCE = System.getProperty("tideline.it.jdbc");
  private static final String RESOURCES = "integration-tests/end-to-end/src/test/resources/";
  private static final List<TargetServer> TARGETS = new ArrayList<>();

  @BeforeAll
  static void startTargets() throws Exception {
    for (String name : TargetServer.names()) {
      TARGETS.add(new TargetServer(name));
    }
  }

  @AfterAll
  static void stopTargets() throws Exception {
    IOUtils.closeAll(TARGETS);
  }

  static List<Path> scripts() throws IOException {
    List<Path> scripts = new ArrayList<>();
    for (String place :
        System.getProperty("tideline.it.scripts", RESOURCES + "rebuild," + RESOURCES + "mysql")
            .split(",", -1)) {
      try (Stream<Path> files = Files.walk(Checkout.ROOT.resolve(place))) {
        files.filter(file -> file.toString().endsWith(".sql")).sorted().forEach(scripts::add);
      }
    }
    return scripts;
  }

  @ParameterizedTest
  @MethodSource("scripts")
  void eachTargetEndsUpLikeTidb(Path file, LocalStack stack) throws Exception {
    String text = Files.readString(file);
    List<String> problems = new ArrayList<>();
    List<AutoCloseable> open = new ArrayList<>();
    try (Database db = Database.open()) {
      try {
        SqlScript script = SqlScript.parse(text, db.name());
        script.prepare(SOURCE);
        long start = db.now();
        script.run(SOURCE);
        long end = db.now();
        Map<TargetServer, Feed> feeds = new LinkedHashMap<>();
        for (TargetServer target : TARGETS) {
          Scenario scenario = new Scenario(stack, db, null);
          Feed feed = scenario.feed;
          open.add(scenario::closeFeed);
          open.add(() -> target.dropDatabases(db.name()));
          feed.config(Scenario.configFor(db.name(), !text.contains("-- force-replicate")))
              .sinkUri(target.sinkUri() + "?worker-count=4")
              .from(start)
              .flags("--startup=initial")
              .flink("restart-strategy.type", "none");
          feeds.put(target, feed);
        }
        problems.addAll(
            feeds.entrySet().parallelStream()
                .flatMap(
                    one ->
                        judge(one.getKey(), one.getValue(), text, db.name(), end).stream()
                            .map(
                                problem ->
                                    file.getFileName() + " into " + one.getKey() + ": " + problem))
                .toList());
      } finally {
        IOUtils.closeAll(open);
      }
    }
    assertThat(problems).withFailMessage(() -> String.join("\n", problems)).isEmpty();
  }

  private static List<String> judge(
      TargetServer target, Feed feed, String script, String database, long end) {
    Matcher stops =
        Pattern.compile(
                "(?m)^-- Stops on [^:]*"
                    + (target.isTidb() ? "TiDB" : target.isMariadb() ? "MariaDB" : "MySQL")
                    + "[^:]*: (.*)")
            .matcher(script);
    String expectedStop = stops.find() ? stops.group(1) : null;
    try {
      feed.flink("execution.checkpointing.interval", "500ms").start(1);
      target.awaitConfirmed(feed, end);
    } catch (Exception | AssertionError e) {
      String stop = String.valueOf(e.getMessage());
      return expectedStop != null && stop.contains(expectedStop)
          ? List.of()
          : List.of("stopped: " + stop.replaceAll("(?m)^\\s+(at |\\.\\.\\.).*\n", ""));
    }
    try (Selected source = new Selected(DriverManager.getConnection(SOURCE));
        Selected copy = new Selected(target.connect())) {
      return expectedStop != null
          ? List.of("did not stop")
          : compare(source, copy, target, database);
    } catch (SQLException e) {
      return List.of(e.toString());
    }
  }

  private static List<String> compare(
      Selected source, Selected copy, TargetServer target, String database) throws SQLException {
    List<String> tables = captured(source, database);
    List<String> copied = captured(copy, database);
    assertThat(tables).isNotEmpty();
    List<String> problems = new ArrayList<>(Selected.differences("tables", tables, copied));
    for (String table : tables.stream().filter(copied::contains).toList()) {
      problems.addAll(
          Selected.differences(
              table + " rows", source.cells(table, true), copy.cells(table, true)));
      if (!source.definition(table).startsWith("CREATE TABLE")) {
        continue;
      }
      if (target.isTidb()
          || !source.definition(table).matches("(?s).*(GLOBAL \\*/|PARTITION `\\w+` DEFAULT).*")) {
        problems.addAll(
            Selected.differences(
                table + " partitions", source.partitions(table), copy.partitions(table)));
      }
      problems.addAll(
          Selected.differences(
              table, shape(source, table, target, true), shape(copy, table, target, false)));
    }
    return problems;
  }

  private static List<String> captured(Selected server, String database) throws SQLException {
    return server.tables(database).stream()
        .filter(name -> !name.contains(".`tmp_"))
        .sorted()
        .toList();
  }

  private static List<String> shape(
      Selected server, String table, TargetServer target, boolean isSource) throws SQLException {
    if (target.isTidb()) {
      String definition = server.definition(table);
      // The scripts give this name to the stored columns that depend on a session's time zone.
      return (isSource
              ? definition.replaceAll(
                  "(`zoned\\w*` \\S+) GENERATED ALWAYS AS .* STORED", "$1 DEFAULT NULL")
              : definition)
          .replaceAll(
              " AUTO_INCREMENT=\\d+| /\\*T!\\[(auto_rand_base|placement)].*?\\*/| /\\* CACHED ON \\*/|TTL_ENABLE='\\w+'",
              "")
          .lines()
          .toList();
    }
    List<String> shape =
        new ArrayList<>(isSource ? server.columnTextsOfCopy(table) : server.columnTexts(table));
    server
        .indexes(table)
        .forEach(
            (name, parts) -> {
              // MariaDB has no indexes on expressions.
              if (!target.isMariadb() || !parts.contains(" null(")) {
                shape.add("index " + name + " " + parts);
              }
            });
    return shape;
  }
}
