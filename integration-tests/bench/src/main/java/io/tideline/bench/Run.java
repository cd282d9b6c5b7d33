package io.tideline.bench;

import io.tideline.bench.feed.PreparedCluster;
import io.tideline.bench.feed.Rows;
import io.tideline.bench.feed.Workload;
import io.tideline.harness.Loopback;
import io.tideline.harness.flink.FlinkRest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongConsumer;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.awaitility.core.ConditionTimeoutException;

/** One feed of one entry, from a cluster of its own into a topic of its own. */
final class Run implements AutoCloseable {
  private static final Duration START_LIMIT = Duration.ofMinutes(5);

  /** A contender that writes nothing for this long has lost the rest. */
  private static final Duration STALL_LIMIT = Duration.ofMinutes(1);

  private static final int WARM_IN_A_ROW = 3;

  final PreparedCluster cluster;
  final Contender contender;
  final Sample atStart;
  private final Arena arena;
  private final Entry entry;
  private final int existingRows;
  private String jobId = newJobId();
  private final Topic topic;
  private final OutputCheck check;

  private final CompletableFuture<Sample> atFirstScan;
  private long messages;
  private long bytes;

  /**
   * @param existingRows zero for changes alone, else a snapshot alone
   */
  Run(Arena arena, Entry entry, int existingRows) throws Exception {
    this.arena = arena;
    this.entry = entry;
    this.existingRows = existingRows;
    Rows rows = arena.rows(entry.workload());
    cluster =
        new PreparedCluster(
            rows, existingRows > 0 ? 1 : entry.tables(), existingRows, entry.shape().layout());
    topic = new Topic(arena.kafka().bootstrapServers(), entry.shape().partitions());
    check =
        new OutputCheck(
            rows, existingRows > 0 ? null : cluster.changes.commits::commitTs, entry.shape());

    contender = arena.contender(entry.kind());
    atFirstScan = cluster.existing.firstScan.thenApply(unused -> meters(0));
    atStart = meters(0);
    contender.startFeed(words());
  }

  Sample meters(long rows) {
    return new Sample(
        rows, System.nanoTime() / 1e9, contender.cpuSeconds(), contender.compilerSeconds());
  }

  /** From the first frame until the broker has the last row. */
  Sample backlog(int rows) throws Exception {
    await("the busy table's subscription", cluster.changes::isBusyTableSubscribed);
    Sample before = meters(topic.written());
    cluster.changes.sendBacklog(rows);
    return awaitWritten(before.rows() + rows).minus(before);
  }

  /** One right after another, after a warm-up. */
  List<Sample> backlogs(int count, int rows, int mostWarmUps) throws Exception {
    // The compiler works in bursts, so one quiet backlog does not show that it is done.
    for (int round = 0, warm = 0; round < mostWarmUps && warm < WARM_IN_A_ROW; round++) {
      warm = backlog(rows).isWarm() ? warm + 1 : 0;
    }
    List<Sample> samples = new ArrayList<>();
    while (samples.size() < count) {
      samples.add(backlog(rows));
    }
    return samples;
  }

  /** The contender's {@link Contender#usedBytes} while a whole backlog waits in it. */
  long usedBytesUnder(int rows) throws Exception {
    long written = topic.written();
    long ts = cluster.changes.sendUnresolved(rows);
    long used = contender.usedBytes();
    cluster.changes.resolveUpTo(ts);
    awaitWritten(written + rows);
    return used;
  }

  /** Cancels the job, and times a new one from its newest checkpoint up to its first row. */
  double restoreSeconds() throws Exception {
    long checkpoints = rest().completedCheckpoints(jobId);
    await("a checkpoint", () -> rest().completedCheckpoints(jobId) > checkpoints + 1);
    contender.stopFeed();
    String from = rest().latestCheckpoint(jobId).orElseThrow().externalPath();
    cluster.changes.forgetSubscriptions();
    jobId = newJobId();
    List<String> words = words();
    words.add("-Dexecution.state-recovery.path=" + from);
    Sample before = meters(0);
    contender.startFeed(words);
    backlog(Rows.REGIONS);
    return meters(0).minus(before).seconds();
  }

  /** Of the broker's log, once every row is judged. */
  double logBytesPerRow() throws Exception {
    return (double) topic.logBytes() / Math.max(1, messages);
  }

  /** From the first scan until the broker has the last row. */
  Sample snapshot() throws Exception {
    await("the snapshot's first scan", atFirstScan::isDone);
    return awaitWritten(existingRows).minus(atFirstScan.get());
  }

  /** Checks the next committed messages, and hands over their commit timestamps. */
  void read(LongConsumer commitTs) {
    topic.read(
        (message, partition) -> {
          messages++;
          bytes += message.length;
          if (entry.kind() != Contender.Kind.LIMIT) {
            commitTs.accept(check.accept(partition, message));
          }
        });
  }

  /** Reads the rest of the topic. */
  OutputCheck.Faults judge(LongConsumer commitTs) throws Exception {
    int perRegion = existingRows / Rows.REGIONS + cluster.changes.commits.numbers();
    long owed = (long) perRegion * Rows.REGIONS;
    for (long moved = System.nanoTime();
        (messages < owed || topic.position() < topic.written())
            && System.nanoTime() - moved < STALL_LIMIT.toNanos(); ) {
      contender.requireAlive();
      long before = messages;
      read(commitTs);
      moved = messages > before ? System.nanoTime() : moved;
    }
    if (entry.kind() == Contender.Kind.LIMIT) {
      return new OutputCheck.Faults(
          Math.max(0, owed - messages), Math.max(0, messages - owed), 0, 0, 0);
    }
    if (entry.kind() == Contender.Kind.TIDELINE
        && entry.workload() == Workload.SYSBENCH
        && existingRows == 0) {
      arena.messageBytes = (int) (bytes / Math.max(1, messages));
    }
    return check.faults(perRegion);
  }

  FlinkRest.CheckpointCost lastCheckpoint() {
    return rest().latestCheckpointCost(jobId);
  }

  void await(String what, Callable<Boolean> condition) {
    poll(START_LIMIT).alias(entry.name() + ": " + what).until(() -> whileAlive(condition));
  }

  @Override
  public void close() throws IOException {
    try (cluster;
        topic) {
      contender.stopFeed();
    }
  }

  private FlinkRest rest() {
    return new FlinkRest("http://" + Loopback.HOST + ":" + contender.restPort);
  }

  private static String newJobId() {
    return UUID.randomUUID().toString().replace("-", "");
  }

  private Sample awaitWritten(long rows) throws Exception {
    Sample last = meters(topic.written());
    try {
      while (last.rows() < rows) {
        long known = last.rows();
        poll(STALL_LIMIT).until(() -> whileAlive(() -> topic.written() > known));
        last = meters(topic.written());
      }
    } catch (ConditionTimeoutException stalled) {
      // The check reports what is missing.
    }
    return last;
  }

  private boolean whileAlive(Callable<Boolean> condition) throws Exception {
    contender.requireAlive();
    return condition.call();
  }

  private static ConditionFactory poll(Duration limit) {
    return Awaitility.await()
        .dontCatchUncaughtExceptions()
        .pollInSameThread()
        .pollInterval(Duration.ofMillis(20))
        .atMost(limit);
  }

  private List<String> words() throws IOException {
    String brokers = arena.kafka().bootstrapServers();
    return switch (entry.kind()) {
      case TIDELINE, TIDELINE_MYSQL, JOB_MANAGER -> tidelineWords(brokers);
      case PEER ->
          List.of(
              cluster.pdAddresses(),
              PreparedCluster.DATABASE,
              PreparedCluster.BUSY_TABLE,
              entry.workload().flinkType(),
              String.valueOf(existingRows > 0),
              brokers,
              topic.name);
      case LIMIT -> {
        List<String> words =
            new ArrayList<>(
                List.of(cluster.storeAddress, brokers, topic.name, "" + arena.messageBytes));
        cluster.changes.busyRegions().forEach(region -> words.add(region.toString()));
        yield words;
      }
      default -> throw new IllegalArgumentException(entry.name() + " does not write to Kafka");
    };
  }

  private List<String> tidelineWords(String brokers) throws IOException {
    Path dir = Files.createDirectories(arena.workspace.dir().resolve(topic.name));
    List<String> words =
        new ArrayList<>(
            List.of(
                "--pd=" + cluster.pdAddresses(),
                "--sink-uri=kafka://%s/%s?protocol=canal-json%s"
                    .formatted(brokers, topic.name, entry.uriParameters()),
                "--changefeed-id=" + topic.name,
                "--config="
                    + Files.writeString(
                        dir.resolve("feed.toml"), entry.shape().config() + entry.config()),
                "-Dparallelism.default=" + entry.shape().parallelism(),
                "--startup=" + (existingRows > 0 ? "snapshot" : "latest"),
                "-D$internal.pipeline.job-id=" + jobId,
                "-Dexecution.checkpointing.dir=" + dir.toUri()));

    if (!entry.checkpointInterval().isEmpty()) {
      words.add("-Dexecution.checkpointing.interval=" + entry.checkpointInterval());
    }
    return words;
  }
}
