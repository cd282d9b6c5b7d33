package io.tideline.bench;

import io.tideline.bench.feed.PreparedCluster;
import io.tideline.bench.feed.Rows;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.awaitility.Awaitility;

/** One feed of one entry, from a cluster of its own into a directory of its own. */
final class LakeRun implements AutoCloseable {
  private static final Duration START_LIMIT = Duration.ofMinutes(5);

  /** A contender that shows nothing new for this long has lost the rest. */
  private static final Duration STALL_LIMIT = Duration.ofMinutes(3);

  /** What a contender has written. */
  interface Output {
    /** How many changes a reader can see. */
    long rows() throws IOException;

    /** Reads all, once the feed has written it. */
    OutputCheck.Faults faults(int rowsPerRegion) throws IOException;
  }

  final PreparedCluster cluster;
  final Path dir;
  final OutputCheck check;

  private final Entry entry;
  private final Contender contender;
  private final Results results;
  private final int backlogs;

  LakeRun(Arena arena, Entry entry, Sizes sizes, Results results) throws IOException {
    this.results = results;
    backlogs = sizes.backlogs();
    this.entry = entry;
    Rows rows = arena.rows(entry.workload());
    cluster = new PreparedCluster(rows, 1, 0);
    dir = Files.createTempDirectory(arena.workspace.dir(), "lake");
    check = new OutputCheck(rows, cluster.changes.commits::commitTs);
    contender = arena.contender(entry.kind());
  }

  /** Starts the feed, and measures backlogs one after another, after a warm-up. */
  void measure(List<String> words, Output output, int rows, int mostWarmUps) throws Exception {
    contender.startFeed(words);
    await(
        contender, "the table's subscription", START_LIMIT, cluster.changes::isBusyTableSubscribed);
    for (int round = 0; round < mostWarmUps; round++) {
      if (backlog(output, rows).isWarm()) {
        break;
      }
    }
    List<Sample> samples = new ArrayList<>();
    while (samples.size() < backlogs) {
      samples.add(backlog(output, rows));
    }
    contender.stopFeed();
    results.add(entry, samples, output.faults(cluster.changes.commits.numbers()));
  }

  static void await(Contender contender, String what, Duration limit, Callable<Boolean> condition) {
    Awaitility.await(what)
        .dontCatchUncaughtExceptions()
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(50))
        .atMost(limit)
        .until(
            () -> {
              contender.requireAlive();
              return condition.call();
            });
  }

  @Override
  public void close() {
    cluster.close();
  }

  /**
   * From the first frame until a reader can see the last row, which includes the wait for a commit.
   */
  private Sample backlog(Output output, int rows) throws Exception {
    Sample before = meters(output);
    cluster.changes.sendBacklog(rows);
    await(
        contender,
        entry.name() + ": the last row",
        STALL_LIMIT,
        () -> output.rows() >= before.rows() + rows);
    return meters(output).minus(before);
  }

  private Sample meters(Output output) throws IOException {
    return new Sample(
        output.rows(),
        System.nanoTime() / 1e9,
        contender.cpuSeconds(),
        contender.compilerSeconds());
  }
}
