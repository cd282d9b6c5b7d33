package io.tideline.demo;

import io.tideline.harness.validate.Verdict;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.Callable;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The demo's command line, and its exit code. */
@Command(
    name = "tideline demo",
    description =
        "Runs a feed from a simulated TiKV through real Flink to real Kafka or Iceberg tables, disturbs it, and compares what arrived with what was committed. Exits with 1 on any difference.")
public final class Demo implements Callable<Integer> {
  private static final int FAILED = 1;
  private static final int REFUSED = 2;
  private static final int MAX_SECONDS = 3600;

  @Option(
      names = "--seconds",
      paramLabel = "N",
      description = "How long the shop takes orders; default ${DEFAULT-VALUE}.")
  int seconds = 45;

  @Option(
      names = "--sink",
      paramLabel = "NAME",
      description = "kafka or iceberg; default ${DEFAULT-VALUE}.")
  String sink = "kafka";

  @Option(
      names = "--keep-running",
      description = "Leave everything up until Ctrl-C, with a table to try the command line on.")
  boolean keepRunning;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this text.")
  boolean help;

  private final Screen screen = new Screen(System.out);

  public static void main(String[] args) {
    System.exit(
        new CommandLine(new Demo())
            .setExpandAtFiles(false)
            .setParameterExceptionHandler((e, given) -> refuse(String.valueOf(e.getMessage())))
            .execute(args));
  }

  @Override
  public Integer call() throws IOException {
    if (seconds < 1 || seconds > MAX_SECONDS) {
      return refuse(
          "--seconds must be from 1 to %d, since the demo keeps every change in memory"
              .formatted(MAX_SECONDS));
    }
    boolean iceberg = sink.equals("iceberg");
    if (!iceberg && !sink.equals("kafka")) {
      return refuse("--sink must be kafka or iceberg");
    }
    if (iceberg && keepRunning) {
      return refuse("--keep-running serves the tutorial, which needs --sink kafka");
    }
    Workspace workspace = Workspace.create(Path.of(System.getProperty("tideline.root")));
    Stack stack = new Stack(workspace);
    Runtime.getRuntime().addShutdownHook(new Thread(() -> shutDown(stack)));
    try {
      screen.say(
          "TiKV and PD are simulated. Flink, RocksDB and %s are the real ones."
              .formatted(iceberg ? "Iceberg" : "Kafka"));
      screen.say("Logs:          " + workspace.logs());
      return run(stack.start(iceberg), workspace);
    } catch (Exception | AssertionError e) {
      LoggerFactory.getLogger(Demo.class).error("The demo failed.", e);
      screen.say(
          "Error: the demo failed: %s The logs are in %s"
              .formatted(e.toString().lines().findFirst().orElse(""), workspace.logs()));
      return FAILED;
    }
  }

  private int run(Stack.Running servers, Workspace workspace)
      throws IOException, InterruptedException {
    screen.say("Flink web UI:  " + servers.flink().webUrl());
    screen.say(servers.sink().address());
    screen.say("Simulated PD:  " + servers.tikv().pdAddresses());
    DemoFeed feed = new DemoFeed(servers, workspace);
    Story story = new Story(servers, feed, screen);
    Verdict verdict = story.play(Duration.ofSeconds(seconds));
    verdict.problems().forEach(screen::say);
    screen.say(verdict.summary());
    if (keepRunning && servers.sink() instanceof KafkaSink kafka) {
      story.keepShopOpen();
      new Playground(servers, kafka.brokers(), workspace, screen).run(System.in);
    }
    return verdict.ok() ? 0 : FAILED;
  }

  private void shutDown(Stack stack) {
    // After Ctrl-C, whatever still runs fails for lack of servers. That is no news.
    screen.mute();
    stack.close();
  }

  private static int refuse(String problem) {
    System.err.println("Error: " + problem + ". See: tideline demo --help");
    return REFUSED;
  }
}
