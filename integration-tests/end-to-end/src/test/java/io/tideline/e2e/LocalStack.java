package io.tideline.e2e;

import io.tideline.harness.Loopback;
import io.tideline.harness.flink.FlinkRest;
import io.tideline.harness.kafka.KafkaBroker;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.util.FileUtils;
import org.apache.flink.util.IOUtils;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/** A Kafka broker and a Flink cluster in this JVM, shared by all tests. */
public final class LocalStack implements AutoCloseable {
  /** Hands the stack to any parameter of its type. */
  public static final class Resolver implements ParameterResolver {
    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
      return parameter.getParameter().getType() == LocalStack.class;
    }

    @Override
    public Object resolveParameter(ParameterContext parameter, ExtensionContext context) {
      return context
          .getRoot()
          .getStore(ExtensionContext.Namespace.GLOBAL)
          .getOrComputeIfAbsent(LocalStack.class);
    }
  }

  public final Path dir;
  public final KafkaBroker kafka;
  public final FlinkRest rest;

  private final MiniCluster flink;
  private final URI restAddress;
  private int taskManager;

  LocalStack() throws Exception {
    dir = Files.createTempDirectory("tideline-tests");
    kafka = KafkaBroker.start(dir.resolve("kafka"));
    Configuration settings =
        Configuration.fromMap(
            Map.of(
                "rest.address",
                Loopback.HOST,
                "rest.bind-address",
                Loopback.HOST,
                "rest.bind-port",
                "0",
                "jobmanager.bind-host",
                Loopback.HOST,
                "taskmanager.bind-host",
                Loopback.HOST,
                "io.tmp.dirs",
                Files.createDirectory(dir.resolve("tmp")).toString(),
                "web.refresh-interval",
                "50ms",
                "metrics.fetcher.update-interval",
                "50ms"));
    flink =
        new MiniCluster(
            new MiniClusterConfiguration.Builder()
                .setConfiguration(settings)
                .setNumSlotsPerTaskManager(8)
                .build());
    flink.start();
    restAddress = flink.getRestAddress().get();
    rest = new FlinkRest(restAddress.toString());
  }

  /** What a client needs to submit jobs here. */
  public Configuration clientSettings() {
    return Configuration.fromMap(
        Map.of(
            "execution.target", "remote",
            "rest.address", restAddress.getHost(),
            "rest.port", String.valueOf(restAddress.getPort())));
  }

  /** Fails every task. The JobManager, and with it the enumerator, lives on. */
  public void replaceTaskManager() throws Exception {
    flink.terminateTaskManager(taskManager++).get();
    flink.startTaskManager();
  }

  @Override
  public void close() throws Exception {
    IOUtils.closeAll(flink, kafka, () -> FileUtils.deleteDirectoryQuietly(dir.toFile()));
  }
}
