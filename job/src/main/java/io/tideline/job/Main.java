package io.tideline.job;

import io.tideline.core.settings.BadInputException;
import io.tideline.job.config.JobArguments;
import io.tideline.job.config.Syntax;
import java.util.Arrays;
import java.util.function.Consumer;
import org.apache.flink.configuration.DeploymentOptions;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.runtime.util.EnvironmentInformation;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** The job jar's entry point. */
public final class Main {
  private static final int REFUSED = 2;
  private static final String FLINK_COMMAND_LINE = "org.apache.flink.client.cli.CliFrontend";

  private Main() {}

  public static void main(String[] args) throws Exception {
    try {
      if (Syntax.asksForHelp(args)) {
        if (!ownsProcess()) {
          throw new BadInputException(JobArguments.SYNTAX.usage());
        }
        System.out.print(JobArguments.SYNTAX.usage());
        System.exit(0);
      }
      Consumer<String> warnings = warning -> System.err.println("Warning: " + warning);
      FlinkVersions.require(EnvironmentInformation.getVersion(), warnings);
      Submission submission = new Submission(JobArguments.parse(args), warnings);
      StreamExecutionEnvironment env = StreamExecutionEnvironment.getExecutionEnvironment();
      JobClient job = submission.submit(env);
      // Without --detached, a script may take the exit to mean that all is delivered.
      if (ownsProcess() && env.getConfiguration().get(DeploymentOptions.ATTACHED)) {
        job.getJobExecutionResult().get();
      }
    } catch (BadInputException e) {
      if (!ownsProcess()) {
        throw e;
      }
      // Flink's command line would bury the message in a stack trace.
      System.err.println("Error: " + e.getMessage());
      System.exit(REFUSED);
    }
  }

  /** False inside a JobManager, as with the web UI and application mode: an exit would end it. */
  private static boolean ownsProcess() {
    StackTraceElement[] stack = Thread.currentThread().getStackTrace();
    return stack[stack.length - 1].getClassName().equals(Main.class.getName())
        || Arrays.stream(stack).anyMatch(frame -> frame.getClassName().equals(FLINK_COMMAND_LINE));
  }
}
