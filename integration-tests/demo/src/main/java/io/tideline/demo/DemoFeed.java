package io.tideline.demo;

import io.tideline.harness.flink.FlinkRest;
import io.tideline.harness.validate.TopicReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** The demo's changefeed, run from the job jar through Flink's REST API, and its topic. */
final class DemoFeed {
  static final String TOPIC = "shop";
  private static final String ID = "demo";

  final TopicReader topic;
  private final Stack.Running servers;
  private final Workspace workspace;
  private final FlinkRest rest;
  private final String jar;
  private final Path config;
  private long startTs;
  private volatile String job = "";

  DemoFeed(Stack.Running servers, Workspace workspace) throws IOException {
    this.servers = servers;
    this.workspace = workspace;
    rest = servers.flink().rest();
    jar = rest.upload(workspace.jobJar());
    topic = new TopicReader(servers.kafka().bootstrapServers(), TOPIC);
    config =
        Files.writeString(
            workspace.dir().resolve("feed.toml"),
            """
            gc-retention = "1s"

            [filter]
            rules = ["shop.*"]
            """);
  }

  long startTs() {
    return startTs;
  }

  void start(long ts, int parallelism) {
    startTs = ts;
    submit(parallelism, null);
  }

  /** Every submission has the same arguments. */
  void submit(int parallelism, @Nullable String savepoint) {
    List<String> arguments =
        List.of(
            "--pd",
            servers.tikv().pdAddresses(),
            "--sink-uri",
            "kafka://%s/%s?protocol=canal-json&enable-tidb-extension=true"
                .formatted(servers.kafka().bootstrapServers(), TOPIC),
            "--changefeed-id",
            ID,
            "--config",
            config.toString(),
            "--startup",
            "initial",
            "--start-ts",
            Long.toString(startTs));
    job = rest.run(jar, arguments, parallelism, savepoint, Map.of());
  }

  String stopWithSavepoint() {
    return rest.stopWithSavepoint(job, workspace.dir().resolve("savepoints"));
  }

  /** Waits until Kafka has everything that is committed by now, and returns that ts. */
  long catchUp() {
    long now = servers.tikv().now();
    rest.await(
        job,
        "Kafka to catch up",
        () -> {
          topic.poll();
          return topic.watermark() >= now;
        });
    return now;
  }

  OptionalLong checkpointId() {
    return rest.latestCheckpoint(job).stream().mapToLong(FlinkRest.Checkpoint::id).findAny();
  }

  /** As PD lists it. */
  OptionalLong safePoint() {
    return servers.tikv().gc().servicePoints().entrySet().stream()
        .filter(entry -> entry.getKey().matches("tideline-" + ID + "\\.\\d+"))
        .mapToLong(Map.Entry::getValue)
        .min();
  }
}
