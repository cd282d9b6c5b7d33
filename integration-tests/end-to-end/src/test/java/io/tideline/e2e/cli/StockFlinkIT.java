package io.tideline.e2e.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.e2e.SimulatedFeedTest;
import io.tideline.simulator.tidb.Table;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The release archive on each distribution of Flink that the profile stock-flink is given. */
@EnabledIfSystemProperty(named = "tideline.it.flinks", matches = ".+")
class StockFlinkIT extends SimulatedFeedTest {
  @TempDir static Path unpacked;
  private static Tideline tideline;

  @TempDir(cleanup = CleanupMode.ON_SUCCESS)
  Path dir;

  @BeforeAll
  static void unpack() throws Exception {
    tideline = new Tideline(unpacked);
  }

  /** Oldest first. */
  static List<Path> distributions() {
    return Stream.of(System.getProperty("tideline.it.flinks").split(",", -1))
        .map(Path::of)
        .toList();
  }

  /** The event store is small, so that the backlog of each pause spills into Flink's RocksDB. */
  @Test
  void aFeedIsKilledOnEachAndMovesToTheNextBySavepoint() throws Exception {
    Table orders = createTable("orders");
    insert(orders, 0, 100).commit();
    feed.from(cluster.now()).flags("--startup=initial");
    expectRowsOf(orders, feed.startTs());
    Path config = Files.writeString(dir.resolve("feed.toml"), "event-store-memory = '1mb'");
    List<Path> homes = distributions();
    long rows = 100;
    for (int i = 0; i < homes.size(); i++) {
      try (StockFlink flink = start(homes.get(i), Map.of())) {
        Tideline.Result started =
            i == 0
                ? command(
                    flink,
                    "create",
                    "--pd=" + cluster.pdAddresses(),
                    "--sink-uri=" + sinkUri(),
                    "--config=" + config,
                    "--startup=initial",
                    "--start-ts=" + feed.startTs(),
                    "--parallelism=2")
                : command(flink, "resume");
        assertThat(started.err()).doesNotContain("not tested on Flink");
        feed.follow(flink.rest, started.json().required("job_id").asText());
        insert(orders, rows, rows += 100).commit();
        assertDelivered();

        insert(orders, rows, rows += 100).commit();
        flink.replaceTaskManager();
        insert(orders, rows, rows += 100).commit();
        assertDelivered();
        assertThat(feed.restarts()).isPositive();
        assertThat(command(flink, "query").json().path("state").asText()).isEqualTo("normal");

        assertThat(command(flink, "pause").out()).contains("savepoint-");
        insert(orders, rows, rows += 20_000).commit();
        feed.follow(flink.rest, command(flink, "resume").json().required("job_id").asText());
        assertDelivered();
        command(flink, i + 1 < homes.size() ? "pause" : "remove");
        feed.unfollow();
      }
    }
    assertThat(cluster.gc().servicePoints()).isEmpty();
  }

  /** As a managed service runs them: a job that changes a setting is failed. */
  @ParameterizedTest
  @MethodSource("distributions")
  void aJobAndSqlRunOnAClusterThatForbidsChanges(Path home) throws Exception {
    insert(createTable("orders"), 0, 20).commit();
    try (StockFlink flink = start(home, Map.of("execution.program-config.enabled", "false"))) {
      String output =
          flink.run(
              "flink",
              "run",
              tideline.home.resolve("lib/tideline.jar").toString(),
              "--pd=" + cluster.pdAddresses(),
              "--sink-uri=" + sinkUri(),
              "--changefeed-id=" + feed.id,
              "--startup=snapshot");
      assertThat(output).contains("Stop it with a savepoint");
      assertThat(feed.rows()).hasSize(20);

      Path script =
          Files.writeString(
              dir.resolve("queries.sql"),
              """
              SET 'sql-client.execution.result-mode' = 'tableau';
              CREATE CATALOG tidb WITH ('type' = 'tideline', 'pd-addresses' = '%s');
              SELECT 'stream ' || note
              FROM tidb.shop.orders /*+ OPTIONS('scan.startup.mode' = 'snapshot') */;
              SELECT 'lookup ' || o.note
              FROM (SELECT CAST(id AS BIGINT) AS id, PROCTIME() AS at_ FROM (VALUES 3, 7, 99) AS v(id)) AS w
              JOIN tidb.shop.orders FOR SYSTEM_TIME AS OF w.at_ AS o ON o.id = w.id;
              SET 'execution.runtime-mode' = 'batch';
              SELECT 'batch ' || note FROM tidb.shop.orders;
              """
                  .formatted(cluster.pdAddresses()));
      String tables = flink.run("sql-client.sh", "-f", script.toString());
      List<Long> all = LongStream.range(0, 20).boxed().toList();
      assertThat(ids("stream", tables)).as(tables).isEqualTo(all);
      assertThat(ids("lookup", tables)).as(tables).containsExactly(3L, 7L);
      assertThat(ids("batch", tables)).as(tables).isEqualTo(all);
    }
  }

  private StockFlink start(Path home, Map<String, String> more) throws Exception {
    Map<String, String> settings = new HashMap<>(more);
    settings.put("execution.checkpointing.dir", "file:" + dir.resolve("state"));
    // Flink's environment rewrites this value, and takes any other spelling for a change by the
    // job.
    settings.put("execution.checkpointing.interval", "1 s");
    settings.put("heartbeat.interval", "1s");
    settings.put("web.timeout", "30000");
    settings.put("taskmanager.numberOfTaskSlots", "2");
    StockFlink flink =
        new StockFlink(
            home,
            Files.createTempDirectory(dir, home.getFileName() + "-"),
            tideline.home.resolve("opt/tideline-connector.jar"),
            settings);
    try {
      flink.awaitStart();
      return flink;
    } catch (RuntimeException e) {
      flink.close();
      throw e;
    }
  }

  private Tideline.Result command(StockFlink flink, String name, String... flags) throws Exception {
    return tideline
        .run(
            Stream.concat(
                    Stream.of(name, "-c", feed.id, "--flink=" + flink.url, "--json"),
                    Stream.of(flags))
                .toArray(String[]::new))
        .ok();
  }

  private String sinkUri() {
    return "kafka://%s/%s?protocol=canal-json&enable-tidb-extension=true"
        .formatted(stack.kafka.bootstrapServers(), feed.topic);
  }

  private static List<Long> ids(String query, String output) {
    return Pattern.compile(query + " note (\\d+)")
        .matcher(output)
        .results()
        .map(row -> Long.valueOf(row.group(1)))
        .sorted()
        .toList();
  }
}
