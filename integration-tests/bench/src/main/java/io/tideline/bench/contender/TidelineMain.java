package io.tideline.bench.contender;

import io.tideline.job.Submission;
import io.tideline.job.config.JobArguments;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** The job jar on a Flink cluster in this JVM. Takes the job's flags, and -DKEY=VALUE for Flink. */
public final class TidelineMain {

  private TidelineMain() {}

  public static void main(String[] args) throws Exception {
    LocalCluster.start(args[0]);
    Orders.follow(words -> start(words, args[0]));
  }

  static AutoCloseable start(List<String> words, String port) throws Exception {
    Configuration flink = LocalCluster.clientSettings(port);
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
    return LocalCluster.canceller(job);
  }
}
