package io.tideline.e2e.rules;

import io.tideline.e2e.CommandRun;
import io.tideline.e2e.SimulatedFeedTest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;

/** A feed with a config file, whose copy is read directly and by {@code tideline verify}. */
abstract class RuledFeedTest extends SimulatedFeedTest {
  @TempDir Path dir;
  private String sinkUri;
  private Path config;

  void startLoading(String uri, String text) throws Exception {
    sinkUri = uri;
    config = Files.writeString(dir.resolve("feed.toml"), text);
    feed.sinkUri(uri).config(text).flink("execution.checkpointing.interval", "50ms");
    feed.from(cluster.now()).flags("--startup=initial").start(2);
  }

  void awaitConfirmed() {
    long now = cluster.now();
    feed.await("the feed's checkpoint to pass " + now, () -> feed.metric("checkpointTs") >= now);
  }

  CommandRun verify() throws InterruptedException {
    Map<String, String> flink = stack.clientSettings().toMap();
    return CommandRun.of(
        "verify",
        "-c",
        feed.id,
        "--pd=" + cluster.pdAddresses(),
        "--sink-uri=" + sinkUri,
        "--config=" + config,
        "--records=" + dir.resolve("records").toUri(),
        "--flink=http://%s:%s".formatted(flink.get("rest.address"), flink.get("rest.port")));
  }

  /** The text of all the data files under a prefix. */
  static String linesUnder(Path prefix) throws IOException {
    StringBuilder lines = new StringBuilder();
    try (Stream<Path> files = Files.walk(prefix)) {
      for (Path file : files.filter(path -> path.toString().endsWith(".csv")).sorted().toList()) {
        lines.append(Files.readString(file));
      }
    }
    return lines.toString();
  }
}
