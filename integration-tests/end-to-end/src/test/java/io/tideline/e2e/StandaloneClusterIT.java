package io.tideline.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tideline.harness.Loopback;
import io.tideline.harness.flink.FlinkRest;
import io.tideline.harness.flink.StandaloneFlink;
import io.tideline.harness.flink.StandaloneFlink.CommandResult;
import io.tideline.simulator.core.Hold;
import io.tideline.simulator.workload.ShopWorkload;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** The shaded jar on a cluster of separate processes that configures no checkpointing. */
class StandaloneClusterIT extends SimulatedFeedTest {
  @TempDir(cleanup = CleanupMode.ON_SUCCESS)
  static Path dir;

  private static StandaloneFlink flink;
  private static FlinkRest rest;
  private static String jar;
  private final Map<String, String> flags = new LinkedHashMap<>();

  @BeforeAll
  static void startFlink() throws Exception {
    flink = StandaloneFlink.builder(dir, Checkout.FLINK_JARS).start();
    rest = flink.rest();
    jar = rest.upload(Checkout.JOB_JAR);
  }

  @AfterAll
  static void stopFlink() {
    flink.close();
  }

  @BeforeEach
  void goodFlags() {
    flags.put("--pd", cluster.pdAddresses());
    flags.put("--sink-uri", sinkUri(stack.kafka.bootstrapServers()));
    flags.put("--changefeed-id", feed.id);
  }

  @Tag("long")
  @Test
  void overRestThroughAKillAndARestoreBehindGc() throws Exception {
    ShopWorkload shop = new ShopWorkload(cluster, 7);
    flags.put("--start-ts", String.valueOf(feed.from(cluster.now()).startTs()));
    flags.put("--config", config("gc-retention = '0s'"));
    Map<String, String> checkpoints =
        Map.of(
            "execution.checkpointing.interval",
            "500ms",
            "execution.checkpointing.dir",
            "file:" + dir.resolve("checkpoints"));

    feed.follow(rest, rest.run(jar, arguments(), 2, null, checkpoints));
    String savepoint;
    try (Hold gc = cluster.gc().runEagerly();
        Hold writes = shop.runInBackground(50)) {
      feed.awaitWatermark(shop.step());
      assertThat(String.join(" ", rest.vertexNames(feed.job())))
          .contains("TiKV change log", "Tables", "Kafka", "GC coordinator");
      flink.killTaskManager();
      shop.addCustomerTier();
      flink.startTaskManager();
      feed.awaitWatermark(shop.step());
      assertThat(feed.restarts()).isPositive();
      savepoint = feed.stopWithSavepoint();
    }
    shop.steps(50);
    assertThat(cluster.gc().collect()).isGreaterThan(feed.startTs());
    feed.follow(rest, rest.run(jar, arguments(), 3, savepoint, checkpoints));

    assertDelivered();
  }

  @Test
  void flinkRunWithThreeFlagsWarnsOfNoTablesAndGoesOn() throws Exception {
    CommandResult result = flinkRun("--detached");

    assertThat(result.exitCode()).as(result.stderr()).isZero();
    assertThat(result.stderr()).contains("Warning: The filter rules match no table yet.");
    feed.follow(rest, result.stdout().replaceFirst("(?s).*JobID (\\w+).*", "$1"));
    insert(createTable("orders"), 0, 5).commit();
    assertDelivered();
  }

  @Test
  void flinkRunWaitsForASnapshotUnlessDetached() throws Exception {
    insert(createTable("orders"), 0, 5).commit();
    flags.put("--startup", "snapshot");

    CommandResult result = flinkRun("-Dexecution.checkpointing.interval=200ms");

    assertThat(result.exitCode()).as(result.stderr()).isZero();
    assertThat(feed.rows()).hasSize(5);
    assertThat(cluster.gc().servicePoints()).isEmpty();
  }

  @Test
  void theWebUiGetsTheRefusalAndTheJobManagerLives() {
    flags.put("--sink-uri", "mysql://db:3306");

    assertThatThrownBy(() -> rest.run(jar, arguments(), 1, null, Map.of()))
        .hasMessageContainingAll(
            "must start with one of azblob://, azure://, blackhole://, file://, gcs://, gs://, kafka://, kafka+ssl://, s3://",
            "job jar of its own");
    assertThatThrownBy(() -> rest.run(jar, List.of("--help"), 1, null, Map.of()))
        .hasMessageContaining("--changefeed-id");
  }

  @Tag("long")
  @Test
  void anUnreachablePd() throws Exception {
    try (ServerSocket silent = silentServer()) {
      flags.put("--pd", addressOf(silent));
      assertRefused("PD at " + addressOf(silent));
    }
  }

  @Test
  void anUnreachableBroker() throws Exception {
    createTable("orders");
    try (ServerSocket silent = silentServer()) {
      flags.put("--sink-uri", sinkUri(addressOf(silent)) + "&dial-timeout=1s");
      assertRefused("Kafka at " + addressOf(silent) + " cannot be reached");
    }
  }

  @Test
  void aMalformedSinkUri() throws Exception {
    flags.put("--sink-uri", "kafka://broker/topic");
    assertRefused("each broker must be host:port");
  }

  @Test
  void aMalformedConfig() throws Exception {
    flags.put("--config", config("[filter\nrules = ['shop.*']"));
    assertRefused("line 1");
  }

  @Test
  void aStartInTheFuture() throws Exception {
    flags.put("--start-ts", String.valueOf(cluster.now() + (Duration.ofHours(1).toMillis() << 18)));
    assertRefused("is in the future");
  }

  @Test
  void aStartBehindGc() throws Exception {
    long start = cluster.now();
    cluster.gc().collectPast(start);
    flags.put("--start-ts", String.valueOf(start));
    assertRefused("is behind TiDB's GC safe point");
  }

  private void assertRefused(String cause) throws Exception {
    CommandResult result = flinkRun("-Dexecution.checkpointing.dir=file:" + dir);

    assertThat(result.stderr().lines())
        .singleElement()
        .asString()
        .startsWith("Error: ")
        .contains(cause);
    assertThat(result.stdout()).isEmpty();
    assertThat(result.exitCode()).isEqualTo(2);
    assertThat(cluster.gc().servicePoints()).isEmpty();
  }

  private CommandResult flinkRun(String... options) throws Exception {
    List<String> words = new ArrayList<>(List.of(options));
    words.add(Checkout.JOB_JAR.toString());
    words.addAll(arguments());
    return flink.flinkRun(words);
  }

  private List<String> arguments() {
    return flags.entrySet().stream().map(flag -> flag.getKey() + "=" + flag.getValue()).toList();
  }

  private String sinkUri(String broker) {
    return "kafka://%s/%s?protocol=canal-json&enable-tidb-extension=true"
        .formatted(broker, feed.topic);
  }

  private String config(String text) throws Exception {
    return Files.writeString(dir.resolve(feed.id + ".toml"), text).toString();
  }

  private static ServerSocket silentServer() throws Exception {
    return new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
  }

  private static String addressOf(ServerSocket server) {
    return Loopback.HOST + ":" + server.getLocalPort();
  }
}
