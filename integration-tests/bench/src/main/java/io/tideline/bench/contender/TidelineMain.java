package io.tideline.bench.contender;

import io.tideline.job.Submission;
import io.tideline.job.config.JobArguments;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** The job jar on a Flink cluster in this JVM. Takes the job's flags, and -DKEY=VALUE for Flink. */
public final class TidelineMain {
  private static final String HOST = "127.0.0.1";

  private TidelineMain() {}

  public static void main(String[] args) throws Exception {
    startCluster(args[0]);
    Orders.follow(words -> start(words, args[0]));
  }

  private static AutoCloseable start(List<String> words, String port) throws Exception {
    Configuration flink =
        Configuration.fromMap(
            Map.of("execution.target", "remote", "rest.address", HOST, "rest.port", port));
    List<String> flags = new ArrayList<>();
    for (String word : words) {
      if (word.startsWith("-D")) {
        int equals = word.indexOf('=');
        flink.setString(word.substring(2, equals), word.substring(equals + 1));
      } else {
        flags.add(word);
      }
    }
    JobClient job =
        new Submission(JobArguments.parse(flags.toArray(String[]::new)), System.err::println)
            .submit(new StreamExecutionEnvironment(flink));
    return () -> {
      job.cancel().exceptionally(alreadyEnded -> null).get();
      job.getJobExecutionResult().exceptionally(cancelled -> null).get();
    };
  }

  /** One cluster for all jobs, since each new one would give the compiler new classes. */
  private static void startCluster(String port) throws Exception {
    Configuration settings =
        Configuration.fromMap(
            Map.of(
                "rest.bind-port",
                port,
                "rest.bind-address",
                HOST,
                "jobmanager.bind-host",
                HOST,
                "taskmanager.bind-host",
                HOST));
    new MiniCluster(
            new MiniClusterConfiguration.Builder()
                .setConfiguration(settings)
                .setNumSlotsPerTaskManager(2)
                .build())
        .start();
  }
}
