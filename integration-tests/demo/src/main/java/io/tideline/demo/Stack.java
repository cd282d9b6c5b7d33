package io.tideline.demo;

import io.tideline.harness.flink.StandaloneFlink;
import io.tideline.harness.kafka.KafkaBroker;
import io.tideline.simulator.SimulatedCluster;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import org.slf4j.LoggerFactory;

/** Starts the servers, and stops as many as have started. */
final class Stack {
  record Running(SimulatedCluster tikv, DemoSink sink, StandaloneFlink flink) {}

  private final Workspace workspace;
  private final Deque<AutoCloseable> started = new ArrayDeque<>();

  Stack(Workspace workspace) {
    this.workspace = workspace;
    started.push(workspace::deleteAllButLogs);
  }

  synchronized Running start(boolean iceberg) throws IOException {
    SimulatedCluster tikv =
        keep(SimulatedCluster.builder().resolvedTsInterval(Duration.ofMillis(200)).start());
    return new Running(
        tikv,
        iceberg
            ? keep(new IcebergSink(tikv, workspace))
            : new KafkaSink(
                tikv,
                keep(KafkaBroker.start(workspace.dir().resolve("kafka"))).bootstrapServers(),
                workspace),
        keep(
            StandaloneFlink.builder(workspace.dir(), workspace.flinkJars())
                .slots(6)
                .config("execution.checkpointing.dir", "file:" + workspace.dir() + "/checkpoints")
                .config("execution.checkpointing.interval", "1s")
                .start()));
  }

  synchronized void close() {
    while (!started.isEmpty()) {
      try {
        started.pop().close();
      } catch (Exception | AssertionError e) {
        LoggerFactory.getLogger(Stack.class).warn("A server did not stop cleanly.", e);
      }
    }
  }

  private <T extends AutoCloseable> T keep(T server) {
    started.push(server);
    return server;
  }
}
