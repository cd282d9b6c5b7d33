package io.tideline.bench;

import io.tideline.bench.feed.Commits;
import io.tideline.bench.feed.PreparedCluster;
import io.tideline.bench.feed.Rows;
import io.tideline.bench.feed.Workload;
import io.tideline.harness.mysql.MysqlServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionTimeoutException;

/** One feed of Tideline, from a cluster of its own into the MySQL server. */
final class MysqlRun implements AutoCloseable {
  private static final Duration START_LIMIT = Duration.ofMinutes(5);

  /** A feed that writes nothing for this long has lost the rest. */
  private static final Duration STALL_LIMIT = Duration.ofMinutes(1);

  private static final Duration POLL = Duration.ofMillis(10);

  /**
   * Looking up every row while the clock runs would slow the server, so these stand in for them.
   */
  private static final int PROBE_STRIDE = 127;

  private static final int LAST_PROBES = 256;
  private static final int PROBES_AT_ONCE = 32;

  final PreparedCluster cluster;
  final MysqlTable table;

  private final Contender contender;
  private final CompletableFuture<Sample> atFirstScan;
  private OutputCheck.Faults faults = OutputCheck.Faults.NONE;

  /**
   * @param existingRows zero for changes alone, else a load alone
   */
  MysqlRun(Arena arena, MysqlServer server, int existingRows) throws IOException, SQLException {
    Rows rows = arena.rows(Workload.SYSBENCH);
    cluster = new PreparedCluster(rows, 1, existingRows);
    table = new MysqlTable(server, PreparedCluster.BUSY_TABLE, rows);
    contender = arena.contender(Contender.Kind.TIDELINE_MYSQL);
    atFirstScan = cluster.existing.firstScan.thenApply(unused -> meters(0));
    Path dir = Files.createTempDirectory(arena.workspace.dir(), "mysql");
    List<String> words =
        new ArrayList<>(
            List.of(
                "--pd=" + cluster.pdAddresses(),
                "--sink-uri=" + server.sinkUri(),
                "--changefeed-id=" + dir.getFileName(),
                "--config=" + Files.writeString(dir.resolve("feed.toml"), "snapshot-rate = '1gb'"),
                "--startup=" + (existingRows > 0 ? "snapshot" : "latest"),
                "-Dexecution.checkpointing.dir=" + dir.toUri()));
    if (existingRows > 0) {
      // A load begins only after a checkpoint.
      words.add("-Dexecution.checkpointing.interval=1s");
    }
    contender.startFeed(words);
  }

  /** The rows of the changes from this number on, in commit order. */
  long[] changesFrom(int from) {
    Commits commits = cluster.changes.commits;
    return MysqlTable.ids(
        IntStream.range(from, commits.numbers())
            .boxed()
            .sorted(Comparator.comparingLong(commits::commitTs))
            .mapToInt(number -> number));
  }

  /** From the first frame until the server has committed the last row. */
  Sample backlog(int rows) throws Exception {
    int from = cluster.changes.commits.numbers();
    int to = from + rows / Rows.REGIONS;
    table.seed(from, to);
    await("the table's subscription", START_LIMIT, cluster.changes::isBusyTableSubscribed);
    Sample before = meters(0);
    cluster.changes.sendBacklog(rows);
    return awaitRows(changesFrom(from), from, to).minus(before);
  }

  /** From the first scan until the server has committed the last row. */
  Sample load(long[] ids) throws Exception {
    await("the load's first scan", START_LIMIT, atFirstScan::isDone);
    return awaitRows(ids, 0, ids.length / Rows.REGIONS).minus(atFirstScan.get());
  }

  /**
   * Reads the meters just before the look that finds the change of every row with these numbers.
   */
  Sample awaitRows(long[] inOrder, int from, int to) throws Exception {
    List<Long> probes =
        IntStream.range(0, inOrder.length)
            .filter(i -> i % PROBE_STRIDE == 0 || i >= inOrder.length - LAST_PROBES)
            .mapToObj(i -> inOrder[i])
            .toList();
    try {
      for (int i = 0; i < probes.size(); i += PROBES_AT_ONCE) {
        List<Long> some = probes.subList(i, Math.min(probes.size(), i + PROBES_AT_ONCE));
        await("rows", STALL_LIMIT, () -> table.arrived(some).size() == some.size());
      }
    } catch (ConditionTimeoutException stalled) {
      faults = faults.plus(table.faults(from, to));
      return meters(inOrder.length);
    }
    Sample end;
    OutputCheck.Faults found;
    long deadline = System.nanoTime() + STALL_LIMIT.toNanos();
    do {
      end = meters(inOrder.length);
      found = table.faults(from, to);
    } while (found.missing() > 0 && System.nanoTime() - deadline < 0);
    faults = faults.plus(found);
    return end;
  }

  /** Of all the rows that were awaited. */
  OutputCheck.Faults faults() {
    return faults;
  }

  void await(String what, Duration limit, Callable<Boolean> condition) {
    Awaitility.await(what)
        .dontCatchUncaughtExceptions()
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .pollInterval(POLL)
        .atMost(limit)
        .until(
            () -> {
              contender.requireAlive();
              return condition.call();
            });
  }

  @Override
  public void close() throws IOException, SQLException {
    try (cluster;
        table) {
      contender.stopFeed();
    }
  }

  private Sample meters(long rows) {
    return new Sample(
        rows, System.nanoTime() / 1e9, contender.cpuSeconds(), contender.compilerSeconds());
  }
}
