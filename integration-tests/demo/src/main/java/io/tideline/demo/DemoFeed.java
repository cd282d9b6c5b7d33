package io.tideline.demo;

import io.tideline.harness.flink.FlinkRest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** The demo's changefeed, run from the job jar through Flink's REST API. */
final class DemoFeed {
  static final String ID = "demo";
  static final Duration GC_RETENTION = Duration.ofSeconds(1);

  final DemoSink sink;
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
    sink = servers.sink();
    jar = rest.upload(sink.jobJar());
    config =
        Files.writeString(
            workspace.dir().resolve("feed.toml"),
            sink.config()
                + """
            gc-retention = "%ds"

            [filter]
            rules = ["shop.*"]
            """
                    .formatted(GC_RETENTION.toSeconds()));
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
            sink.sinkUri(),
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

  /** Waits until the destination has everything that is committed by now, and returns that ts. */
  long catchUp() {
    long now = servers.tikv().now();
    rest.await(job, sink.name() + " to catch up", () -> sink.deliveredTs() >= now);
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
