package io.tideline.bench;

import io.tideline.demo.Screen;
import io.tideline.demo.Workspace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The benchmark's command line, and its exit code. */
@Command(
    name = "tideline bench",
    description =
        "Measures Tideline beside Flink CDC's tidb-cdc and a bare Kafka producer, on a prepared feed and a real broker; and its files and Iceberg tables beside a bare writer and Iceberg's Flink sink. Exits with 1 if its output is wrong; a missed target is only reported.")
public final class Bench implements Callable<Integer> {
  private static final int FAILED = 1;
  private static final int REFUSED = 2;

  @Option(names = "--quick", description = "Shorter backlogs, one turn, and 10,000 tables at most.")
  boolean quick;

  @Option(names = "--json", description = "Print one JSON object in place of the tables.")
  boolean json;

  @Option(
      names = "--only",
      split = ",",
      paramLabel = "RATIO",
      description = "Measure just these: ${COMPLETION-CANDIDATES}.")
  List<Ratio> only = new ArrayList<>();

  @Option(
      names = "--mysqld",
      paramLabel = "PROGRAM",
      description =
          "A mysqld or mariadbd to start a throwaway server from. Adds mysql_vs_limit and mysql_lag.")
  @Nullable Path mysqld;

  @Option(
      names = "--jvm-option",
      paramLabel = "OPTION",
      description = "For every contender's JVM, such as a profiler's. May be repeated.")
  List<String> jvmOptions = new ArrayList<>();

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this text.")
  boolean help;

  private final Screen progress = new Screen(System.err);

  public static void main(String[] args) {
    System.exit(
        new CommandLine(new Bench())
            .setExpandAtFiles(false)
            .setParameterExceptionHandler(
                (e, given) -> {
                  System.err.println("Error: " + e.getMessage() + ". See: tideline bench --help");
                  return REFUSED;
                })
            .execute(args));
  }

  @Override
  public Integer call() throws IOException {
    if (!Files.exists(Path.of("/proc/self/status"))) {
      progress.say("Error: the benchmark reads memory use from /proc. Run it on Linux.");
      return REFUSED;
    }
    if (mysqld == null ? only.stream().anyMatch(Ratio::needsMysql) : !Files.isExecutable(mysqld)) {
      progress.say(
          "Error: the MySQL figures need a server program. Name one, as in --mysqld /usr/sbin/mariadbd.");
      return REFUSED;
    }
    Workspace workspace = Workspace.create(Path.of(System.getProperty("tideline.root")));
    Files.createDirectories(workspace.logs());
    progress.say("TiKV and PD are simulated. Logs: " + workspace.logs());
    if (quick) {
      progress.say("With --quick the JVMs are not warm yet, so the ratios are rough.");
    }
    Arena arena = new Arena(workspace, jvmOptions);
    Runtime.getRuntime().addShutdownHook(new Thread(() -> shutDown(arena)));
    try {
      Sizes sizes = quick ? Sizes.QUICK : Sizes.FULL;
      Results results = measure(arena, sizes);
      System.out.println(json ? Report.json(results, sizes) : Report.tables(results));
      if (results.isOutputRight()) {
        return 0;
      }
      progress.say("Error: an output is wrong, so its figures do not count.");
    } catch (Exception | AssertionError e) {
      LoggerFactory.getLogger(Bench.class).error("The benchmark failed.", e);
      progress.say("Error: the benchmark failed: " + e.toString().lines().findFirst().orElse(""));
    }
    return FAILED;
  }

  private Results measure(Arena arena, Sizes sizes) throws Exception {
    Set<Ratio> wanted = only.isEmpty() ? EnumSet.allOf(Ratio.class) : EnumSet.copyOf(only);
    Results results = new Results();
    Growth growth = new Growth(arena, sizes, results, progress);
    if (wanted.contains(Ratio.BACKLOG_10X) || wanted.contains(Ratio.MEMORY_10X)) {
      growth.backlog();
    }
    new Race(arena, sizes, results, progress).run(wanted);
    if (wanted.contains(Ratio.LAG)) {
      new Latency(arena, sizes, results, progress).run(!quick);
    }
    if (wanted.contains(Ratio.MANY_TABLES)) {
      growth.tables();
    }
    if (wanted.contains(Ratio.RESTORE_10X)) {
      growth.restore();
    }
    if (wanted.contains(Ratio.HOT_TABLE)) {
      new HotTable(arena, sizes, results, progress).run();
    }
    new LakeRace(arena, sizes, results, progress).run(wanted);
    if (wanted.contains(Ratio.ICEBERG_SCAN)) {
      new ScanAfterUpdates(arena, sizes, results, progress).run();
    }
    if (mysqld != null && wanted.stream().anyMatch(Ratio::needsMysql)) {
      new MysqlRace(arena, arena.startMysql(mysqld), sizes, results, progress).run(wanted);
    }
    return results;
  }

  private void shutDown(Arena arena) {
    progress.mute();
    try {
      arena.close();
    } catch (IOException e) {
      System.err.println("Warning: some files are left in " + arena.workspace.dir());
    }
  }
}
