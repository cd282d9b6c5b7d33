package io.tideline.bench.contender;

import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;

/** A Flink cluster in a contender's JVM. */
final class LocalCluster {
  private static final String HOST = "127.0.0.1";

  private LocalCluster() {}

  /** One cluster for all jobs, since each new one would give the compiler new classes. */
  static void start(String port) throws Exception {
    Configuration settings = serverSettings(port);
    new MiniCluster(
            new MiniClusterConfiguration.Builder()
                .setConfiguration(settings)
                .setNumSlotsPerTaskManager(2)
                .build())
        .start();
  }

  /** For a JobManager or a TaskManager in a process of its own. */
  static Configuration processSettings(String restPort, String rpcPort) {
    Configuration settings = serverSettings(restPort);
    settings.setString("jobmanager.rpc.address", HOST);
    settings.setString("jobmanager.rpc.port", rpcPort);
    settings.setString("taskmanager.host", HOST);
    settings.setString("rest.address", HOST);
    return settings;
  }

  private static Configuration serverSettings(String port) {
    return Configuration.fromMap(
        Map.of(
            "rest.bind-port",
            port,
            "rest.bind-address",
            HOST,
            "jobmanager.bind-host",
            HOST,
            "taskmanager.bind-host",
            HOST));
  }

  static Configuration clientSettings(String port) {
    return Configuration.fromMap(
        Map.of("execution.target", "remote", "rest.address", HOST, "rest.port", port));
  }

  static AutoCloseable canceller(JobClient job) {
    return () -> {
      job.cancel().exceptionally(alreadyEnded -> null).get();
      job.getJobExecutionResult().exceptionally(cancelled -> null).get();
    };
  }
}
