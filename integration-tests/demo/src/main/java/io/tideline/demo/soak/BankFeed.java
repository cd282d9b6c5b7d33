package io.tideline.demo.soak;

import io.tideline.harness.destination.Cut;
import io.tideline.harness.destination.FeedTarget;
import io.tideline.harness.destination.SafePoints;
import io.tideline.harness.flink.FlinkRest;
import io.tideline.harness.flink.FlinkRestException;
import io.tideline.harness.iceberg.IcebergTarget;
import io.tideline.harness.kafka.TopicTarget;
import io.tideline.harness.validate.Scope;
import io.tideline.simulator.SimulatedCluster;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Random;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/**
 * One seed's changefeed, through all the jobs that it is resumed as, and its part of the
 * destination.
 */
final class BankFeed implements AutoCloseable {
  static final int MAX_PARALLELISM = 3;
  private static final int BLOCKED_CHECKPOINTS = 50;
  private static final int CLOSE_POLLS = 400;

  final Checkpoints checkpoints;
  final FeedTarget target;
  final Scope.Spread spread;

  private final Rig rig;
  private final FlinkRest rest;
  private final History history;
  private final Random random;
  private final Path dir;
  private final boolean sliced;
  private final SimulatedCluster tikv;
  private final List<String> arguments = new ArrayList<>();
  private volatile String job = "";

  /**
   * @param sliced whether it reads the {@link Register}, slowly and in short slices
   * @param spreads whether several subtasks share a table
   */
  BankFeed(
      Rig rig, SimulatedCluster tikv, long seed, boolean sliced, boolean spreads, History history)
      throws Exception {
    this.sliced = sliced;
    this.tikv = tikv;
    this.rig = rig;
    this.history = history;
    rest = rig.flink.rest();
    random = Fault.random(seed, "feed");
    String name = "seed-" + Long.toUnsignedString(seed);
    String memory = List.of("1kb", "16kb", "256kb").get(random.nextInt(3));
    boolean huge = !sliced && Fault.hasHugeTransaction(seed);
    // Such small spills take three times their size, so a huge transaction exceeds its budget too.
    long diskMib = 3 * (huge ? rig.heapBytes >> 20 : 1);
    target = rig.whileDestinationIsUp(() -> rig.destination.open(name, random, huge));
    int way = Fault.random(seed, "spread").nextInt(4);
    boolean byKey = spreads && target instanceof TopicTarget && way > 0;
    spread =
        !spreads
            ? Scope.Spread.NONE
            : byKey && way == 1 ? Scope.Spread.PARTITIONS : Scope.Spread.RANGES;
    String id = target.feedId();
    dir = Files.createDirectory(rig.workspace.dir().resolve(name));
    checkpoints = new Checkpoints(dir, id);
    String prefix = target.databasePrefix();
    List<String> rules =
        sliced
            ? Requester.rules(prefix + Register.DATABASE, false)
            : List.of(prefix + "*.*", "!" + prefix + Bank.OUTSIDE + ".*");
    Path config =
        Files.writeString(
            dir.resolve("feed.toml"),
            """
            gc-retention = "0s"
            event-store-memory = "%s"
            event-store-disk = "%dmb"
            force-replicate = %s
            filter.rules = ["%s"]
            scheduler.enable-table-across-nodes = %s
            scheduler.region-threshold = %d
            %s
            %s
            %s"""
                .formatted(
                    memory,
                    diskMib,
                    hasKeylessTable(),
                    String.join("\", \"", rules),
                    spreads,
                    spread == Scope.Spread.RANGES ? 2 : Integer.MAX_VALUE,
                    byKey
                        ? "sink.dispatchers = [{matcher = ['*.*'], partition = 'index-value'}]"
                        : "",
                    sliced
                        ? "snapshot-rate = '%dkb'\nsnapshot-slice = '400ms'"
                            .formatted(spreads ? 16 : 1)
                        : "",
                    target.config()));
    arguments.addAll(
        List.of(
            "--pd=" + tikv.pdAddresses(),
            "--sink-uri=" + target.sinkUri(),
            "--changefeed-id=" + id,
            "--config=" + config,
            "--startup=initial"));
  }

  /** Whether the bank has a table without a key. */
  boolean hasKeylessTable() {
    return !(target instanceof TopicTarget);
  }

  void start(long ts) throws Exception {
    arguments.add("--start-ts=" + ts);
    rig.whileDestinationIsUp(
        () -> {
          submit(null);
          return null;
        });
  }

  /** From the newest checkpoint or savepoint, at a random parallelism. */
  void resume() throws IOException {
    submit(checkpoints.newest().orElseThrow().dir());
  }

  /** Resumes it at full speed and with an end, by which it must have sent all that it owes. */
  void resumeUpTo(long ts) throws IOException {
    Path config = dir.resolve("feed.toml");
    Files.writeString(config, Files.readString(config).replaceAll("'16?kb'", "'1mb'"));
    arguments.add("--target-ts=" + ts);
    resume();
  }

  void awaitFinish() {
    rest.awaitState(job, "FINISHED");
  }

  void await(String what, Callable<Boolean> condition) {
    rest.await(job, what, condition);
  }

  /** Returns false if another fault made the savepoint fail; the job has ended all the same. */
  boolean stopWithSavepoint() {
    awaitRunning();
    try {
      rest.stopWithSavepoint(job, checkpoints.savepointDir);
      return true;
    } catch (FlinkRestException e) {
      history.note("the stop failed: " + e.toString().lines().findFirst().orElse(""));
      // Flink ends a job that fails between its savepoint and its stop. Nothing else may.
      if (!rest.hasEnded(job) || !rest.exceptionHistory(job).contains("StopWithSavepoint")) {
        cancel();
      }
      return false;
    }
  }

  /** It is never restored, since the job goes on and may abort the transactions in it. */
  void savepoint() {
    awaitRunning();
    try {
      rest.savepoint(job, dir.resolve("unused-savepoints"));
    } catch (FlinkRestException e) {
      history.note("the savepoint failed: " + e.toString().lines().findFirst().orElse(""));
    }
  }

  /** At any moment once there is something to resume from, also in the middle of a restore. */
  void cancel() {
    rest.await(
        job, "a job to cancel", () -> !rest.hasEnded(job) && checkpoints.newest().isPresent());
    rest.cancel(job);
  }

  void failTask(int choice) throws IOException {
    rig.flink.failTask(job, choice);
  }

  /** Puts files where checkpoints need directories, until Flink restarts the enumerator too. */
  void failCheckpoint() throws IOException {
    awaitRunning();
    int restarts = rest.restarts(job);
    long newest = newestId();
    Path own = Files.createDirectories(checkpoints.checkpointDir.resolve(job));
    List<Path> blocks = new ArrayList<>();
    for (long id = newest + 1; id <= newest + BLOCKED_CHECKPOINTS; id++) {
      try {
        blocks.add(Files.createFile(own.resolve("chk-" + id)));
      } catch (FileAlreadyExistsException underWay) {
        history.note("checkpoint " + id + " is under way already");
      }
    }
    rest.await(job, "a checkpoint to fail", () -> rest.restarts(job) > restarts);
    for (Path block : blocks) {
      Files.deleteIfExists(block);
    }
  }

  /** Repeats a step while all tasks run, until the job has restarted and names this cause. */
  void provoke(String cause, Loop.Step step) {
    awaitRunning();
    int restarts = rest.restarts(job);
    rest.await(
        job,
        "a failure with: " + cause,
        () -> {
          if (rest.allTasksRun(job)) {
            step.run();
          }
          return rest.restarts(job) > restarts && rest.exceptionHistory(job).contains(cause);
        });
  }

  String job() {
    return job;
  }

  /**
   * Returns right after the next checkpoint is stored, mostly before the destination has committed
   * it.
   */
  void awaitCheckpoint() throws IOException {
    long before = newestId();
    rest.await(
        job,
        "a checkpoint",
        () -> {
          for (int poll = 0; poll < CLOSE_POLLS && newestId() == before; poll++) {
            Thread.sleep(5);
          }
          return newestId() > before;
        });
  }

  /** Returns once the cut has struck. */
  void cut(Cut cut) {
    rest.await(job, "the cut " + cut, target.cut(cut)::isDone);
  }

  void awaitDelivery(long ts) {
    try {
      rest.await(job, "the delivery of " + ts, () -> delivered() >= ts);
    } catch (AssertionError e) {
      history.note("stuck at " + delivered() + "; the readers say " + rest.metric(job, ".stall"));
      throw e;
    }
  }

  /** Faults and loads may have kept every earlier one from some table. */
  void awaitSyncpoint(IcebergTarget lake) {
    long now = tikv.now();
    rest.await(job, "a syncpoint after " + now, () -> lake.newestSyncpoint() > now);
  }

  List<String> taskManagers() {
    String current = job;
    return rest.state(current).equals("RUNNING") ? rest.taskManagersOf(current) : List.of();
  }

  List<String> awaitTaskManagers() {
    List<String> ids = new ArrayList<>();
    rest.await(job, "running tasks", () -> ids.addAll(taskManagers()));
    return ids;
  }

  /** Since the readers last started, as of Flink's last fetch of metrics. */
  long eventStoreCuts() {
    return rest.metric(job, ".eventStoreCuts").stream().mapToLong(Long::parseLong).sum();
  }

  /** Returns false if the job has ended by itself. */
  boolean end() {
    boolean runs = !rest.hasEnded(job);
    if (runs) {
      rest.cancel(job);
    }
    return runs;
  }

  @Override
  public void close() throws Exception {
    rig.whileDestinationIsUp(
        () -> {
          target.close();
          return null;
        });
    rig.workspace.deleteAllButLogs(dir);
  }

  /**
   * What readers are told. Failing that, as during a load, the safe point, by which the feed claims
   * that all is there.
   */
  private long delivered() {
    return (sliced ? OptionalLong.empty() : target.announced())
        .orElseGet(() -> SafePoints.positionOf(target.feedId(), tikv.gc().servicePoints()));
  }

  private long newestId() throws IOException {
    return checkpoints.newest().map(Checkpoints.Stored::id).orElse(0L);
  }

  private void awaitRunning() {
    rest.await(job, "all tasks to run", () -> rest.allTasksRun(job));
  }

  private void submit(@Nullable Path from) {
    int parallelism = 1 + random.nextInt(MAX_PARALLELISM);
    if (spread != Scope.Spread.NONE) {
      parallelism = Math.max(parallelism, 1 + random.nextInt(MAX_PARALLELISM));
    }
    String interval = 200 + 100 * random.nextInt(4) + "ms";
    job =
        rest.run(
            rig.jarId,
            arguments,
            parallelism,
            from == null ? null : from.toUri().toString(),
            Map.of(
                "execution.checkpointing.dir", checkpoints.checkpointDir.toUri().toString(),
                "execution.checkpointing.interval", interval,
                "execution.checkpointing.min-pause", "100ms",
                "restart-strategy.type", "fixed-delay",
                "restart-strategy.fixed-delay.attempts", "1000",
                "restart-strategy.fixed-delay.delay", "200ms"));
    history.note(
        "job %s at parallelism %s, checkpoints every %s, from %s"
            .formatted(
                job, parallelism, interval, from == null ? "the start" : dir.relativize(from)));
  }
}
