package io.tideline.demo.soak;

import io.tideline.demo.Screen;
import io.tideline.demo.Workspace;
import io.tideline.harness.destination.DestinationUnderTest;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The fault test's command line, and its exit code. */
@Command(
    name = "tideline soak",
    description =
        "Runs feeds of a simulated bank through real Flink to real Kafka, MySQL, Iceberg tables or files under seeded random faults, and checks every guarantee. Exits with 1 if a seed fails.")
public final class Soak implements Callable<Integer> {
  private static final int FAILED = 1;
  private static final int REFUSED = 2;
  private static final int MAX_AT_ONCE = 16;
  private static final int MAX_FAULTS = 1000;

  @Option(
      names = "--seed",
      paramLabel = "S",
      description = "The first seed; default ${DEFAULT-VALUE}.")
  long firstSeed = 1;

  @Option(
      names = "--minutes",
      paramLabel = "M",
      description = "Start one seed after another for this long.")
  @Nullable Double minutes;

  @Option(
      names = "--seeds",
      paramLabel = "N",
      description = "Run at most this many seeds; default 1 without --minutes.")
  @Nullable Long seeds;

  @Option(
      names = "--faults",
      paramLabel = "N",
      description = "The faults of each seed; default ${DEFAULT-VALUE}.")
  int faults = 27;

  @Option(
      names = "--at-once",
      paramLabel = "N",
      description = "How many seeds run side by side; default ${DEFAULT-VALUE}.")
  int atOnce = 4;

  @Option(
      names = "--kill",
      description =
          "Run two TaskManagers and ZooKeeper, and send SIGKILL to TaskManagers and the JobManager too.")
  boolean kill;

  @Option(
      names = "--slices",
      description =
          "In place of the bank, load tables in short slices, with filter changes and backfills.")
  boolean slices;

  @Option(
      names = "--spread",
      description = "Cut tables into key ranges, and in Kafka give each key a partition.")
  boolean spread;

  @Option(
      names = "--sink-uri",
      paramLabel = "URI",
      description =
          "The destination; default ${DEFAULT-VALUE}. A bare kafka:// or mysql:// starts a server, and iceberg:// or file:// writes to a local directory; file://?protocol=csv or canal-json keeps to one format. mysql://USER:PASSWORD@HOST:PORT/ uses one that exists, through a relay, in databases named tideline_test_* that are dropped afterwards.")
  String sinkUri = SinkUriFlag.DEFAULT;

  @Option(
      names = "--mysqld",
      paramLabel = "PROGRAM",
      description =
          "The mysqld or mariadbd that a bare mysql:// starts; default /usr/sbin/mariadbd.")
  @Nullable Path mysqld;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this text.")
  boolean help;

  private final Screen screen = new Screen(System.out);
  private final AtomicLong started = new AtomicLong();
  private final Object hugeTransactions = new Object();

  public static void main(String[] args) {
    System.exit(
        new CommandLine(new Soak())
            .setExpandAtFiles(false)
            .setParameterExceptionHandler((e, given) -> refuse(String.valueOf(e.getMessage())))
            .execute(args));
  }

  @Override
  public Integer call() throws IOException {
    if (minutes != null && !(minutes > 0)) {
      return refuse("--minutes must be above 0");
    }
    if (seeds != null && seeds < 1) {
      return refuse("--seeds must be at least 1");
    }
    if (faults < 1 || faults > MAX_FAULTS) {
      return refuse(
          "--faults must be from 1 to %d, since a seed keeps every change in memory"
              .formatted(MAX_FAULTS));
    }
    if (atOnce < 1 || atOnce > MAX_AT_ONCE) {
      return refuse("--at-once must be from 1 to " + MAX_AT_ONCE);
    }
    SinkUriFlag.Opener opener;
    try {
      opener = SinkUriFlag.parse(sinkUri, mysqld);
    } catch (IllegalArgumentException e) {
      return refuse(String.valueOf(e.getMessage()));
    }
    Workspace workspace = Workspace.create(Path.of(System.getProperty("tideline.root")));
    Servers servers = new Servers(workspace);
    Runtime.getRuntime().addShutdownHook(new Thread(() -> shutDown(servers)));
    try {
      DestinationUnderTest destination;
      try {
        destination = servers.open(opener);
      } catch (IOException e) {
        return refuse(String.valueOf(e.getMessage()));
      }
      screen.say(
          "TiKV and PD are simulated. Flink, RocksDB and %s are the real ones."
              .formatted(destination.name()));
      screen.say("Logs: " + workspace.logs());
      Tally tally = runSeeds(servers.start(destination, atOnce, kill));
      tally.lines().forEach(screen::say);
      return tally.ok() ? 0 : FAILED;
    } catch (Exception | AssertionError e) {
      LoggerFactory.getLogger(Soak.class).error("The fault test failed.", e);
      screen.say(
          "Error: the fault test failed: %s The logs are in %s"
              .formatted(e.toString().lines().findFirst().orElse(""), workspace.logs()));
      return FAILED;
    }
  }

  private Tally runSeeds(Rig rig) throws Exception {
    long began = System.nanoTime();
    Tally tally = new Tally(rig.destination.name());
    Callable<Tally> lane =
        () -> {
          for (long n = started.getAndIncrement();
              mayStart(n, began);
              n = started.getAndIncrement()) {
            Outcome outcome = run(rig, firstSeed + n);
            tally.add(outcome);
            screen.say(outcome.report(replayFlags()));
          }
          return tally;
        };
    ExecutorService lanes = Executors.newFixedThreadPool(atOnce);
    try {
      for (Future<Tally> ended : lanes.invokeAll(Collections.nCopies(atOnce, lane))) {
        ended.get();
      }
    } finally {
      lanes.shutdownNow();
    }
    return tally;
  }

  /** The simulator holds several copies of a huge transaction, so those seeds take turns. */
  private Outcome run(Rig rig, long seed) throws IOException {
    List<Fault> plan = Fault.plan(seed, faults, kill, rig.destination.cuts());
    if (slices || !Fault.hasHugeTransaction(seed)) {
      return Trial.run(rig, seed, slices ? Fault.withoutArchive(plan) : plan, slices, spread);
    }
    synchronized (hugeTransactions) {
      return Trial.run(rig, seed, plan, false, spread);
    }
  }

  private String replayFlags() {
    return "--faults "
        + faults
        + (kill ? " --kill" : "")
        + (slices ? " --slices" : "")
        + (spread ? " --spread" : "")
        + SinkUriFlag.replay(sinkUri)
        + (mysqld == null ? "" : " --mysqld " + mysqld);
  }

  /** The first seed always runs, so that no verdict is about nothing. */
  private boolean mayStart(long earlierSeeds, long began) {
    if (seeds != null && earlierSeeds >= seeds) {
      return false;
    }
    if (minutes == null) {
      return seeds != null || earlierSeeds == 0;
    }
    return earlierSeeds == 0
        || Duration.ofNanos(System.nanoTime() - began).toMillis() < minutes * 60_000;
  }

  private void shutDown(Servers servers) {
    // After Ctrl-C, whatever still runs fails for lack of servers. That is no news.
    screen.mute();
    servers.close();
  }

  private static int refuse(String problem) {
    System.err.println("Error: " + problem + ". See: tideline soak --help");
    return REFUSED;
  }
}
