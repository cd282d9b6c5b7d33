package io.tideline.e2e.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.e2e.Checkout;
import io.tideline.harness.destination.DestinationUnderTest;
import io.tideline.harness.destination.FeedTarget;
import io.tideline.harness.destination.SafePoints;
import io.tideline.harness.flink.FlinkRest;
import io.tideline.harness.flink.StandaloneFlink;
import io.tideline.harness.validate.Scope;
import io.tideline.harness.validate.Verdict;
import io.tideline.ledger.CommittedChange;
import io.tideline.simulator.SimulatedCluster;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;

/** What every destination must do, as one feed's life from its job jar on a real Flink. */
final class Contract implements AutoCloseable {
  /** Longer than the test, so that it alone decides where a restore begins. */
  private static final String CHECKPOINT_INTERVAL = "10min";

  /** Three seconds as a difference of timestamps, which is time for several checkpoints. */
  private static final long OUTAGE = 3_000L << 18;

  private final SimulatedCluster cluster =
      SimulatedCluster.builder().resolvedTsInterval(Duration.ofMillis(100)).start();
  private final StandaloneFlink flink;
  private final FlinkRest rest;
  private final Path dir;
  private final Path jar;
  private final String jarId;
  private final String id;
  private final String sinkUri;
  private final Shop shop;
  private final long startTs;
  private String job;

  private Contract(
      StandaloneFlink flink,
      Path dir,
      Path jar,
      String id,
      String sinkUri,
      String prefix,
      String config)
      throws IOException {
    this.flink = flink;
    this.dir = dir;
    this.jar = jar;
    this.id = id;
    this.sinkUri = sinkUri;
    rest = flink.rest();
    jarId = rest.upload(jar);
    shop = new Shop(cluster, prefix + "shop");
    startTs = cluster.now();
    shop.contents()
        .forEach(
            table ->
                cluster
                    .ledger()
                    .addExisting(table.database(), table.name(), startTs, table.rows()));
    Files.writeString(
        dir.resolve("feed.toml"),
        "gc-retention = '0s'\nforce-replicate = true\nfilter.rules = ['%sshop.*']\n"
                .formatted(prefix)
            + config);
  }

  static void check(DestinationUnderTest destination, StandaloneFlink flink, Path dir)
      throws Exception {
    try (FeedTarget target = destination.open("contract", new Random(1), false);
        Contract contract =
            new Contract(
                flink,
                dir,
                destination.jobJar(Checkout.ROOT),
                target.feedId(),
                target.sinkUri(),
                target.databasePrefix(),
                target.config())) {
      contract.goesOnThroughAFailureAndARescale();
      contract.hasEachChangeOnceAndInOrder(target);
      contract.holdsItsSafePointDuringAnOutage(destination);
      contract.hasEachChangeOnceAndInOrder(target);
      contract.leavesNothingBehindIn(target);
    }
  }

  /** The part for a destination that can be neither read nor taken away. */
  static void checkWithoutReader(Path jar, String sinkUri, StandaloneFlink flink, Path dir)
      throws Exception {
    try (Contract contract = new Contract(flink, dir, jar, "unread", sinkUri, "", "")) {
      contract.goesOnThroughAFailureAndARescale();
      contract.isRemoved();
    }
  }

  /** Both times, the destination has been given rows and DDL that the checkpoint does not hold. */
  private void goesOnThroughAFailureAndARescale() throws Exception {
    submit(2, null);
    checkpointPast(shop.write());
    long checkpointed = committed();

    shop.alterAndTruncate();
    awaitPassedOn(committed());
    flink.failTask(job, 0);
    rest.await(job, "a restart", () -> rest.restarts(job) > 0 && rest.allTasksRun(job));
    checkpointPast(shop.write());

    shop.write();
    awaitPassedOn(committed() - checkpointed);
    assertThat(rest.restarts(job)).as(() -> rest.exceptionHistory(job)).isOne();
    rest.cancel(job);
    shop.swapAndCreate();
    cluster.gc().collect();
    submit(3, rest.latestCheckpoint(job).orElseThrow().externalPath());
    checkpointPast(shop.write());
    assertThat(rest.exceptionHistory(job)).isEmpty();
  }

  private void hasEachChangeOnceAndInOrder(FeedTarget target) throws IOException {
    Scope scope = new Scope(startTs - 1, cluster.now(), (database, table) -> true);
    Verdict verdict = target.judge(cluster.ledger(), scope, shop.contents());
    assertThat(verdict.problems()).as(verdict.summary()).isEmpty();
    assertThat(verdict.delivered()).isEqualTo(committed());
  }

  private void holdsItsSafePointDuringAnOutage(DestinationUnderTest destination)
      throws IOException {
    destination.stop();
    CompletableFuture<Void> checkpoints;
    try {
      long stopped = cluster.now();
      long last = shop.write();
      checkpoints = CompletableFuture.runAsync(() -> checkpointPast(last));
      rest.await(job, "the outage to last", () -> cluster.now() > last + OUTAGE);
      assertThat(cluster.gc().collect()).isLessThan(commitsAfter(stopped).min().orElseThrow());
    } finally {
      destination.restart();
    }
    checkpoints.join();
  }

  private void leavesNothingBehindIn(FeedTarget target) throws Exception {
    shop.write();
    if (target.keepsBookkeeping()) {
      rest.await(job, "something to clean up", () -> !target.bookkeeping().isEmpty());
    }
    isRemoved();
    assertThat(target.bookkeeping()).isEmpty();
  }

  /** By the command line in the destination's jar, while the job runs. */
  private void isRemoved() throws Exception {
    assertThat(cluster.gc().servicePoints()).isNotEmpty();
    Path output = dir.resolve("remove.out");
    Process remove =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-Dlog4j2.level=OFF",
                "-cp",
                jar + File.pathSeparator + Checkout.FLINK_JARS.resolve("*"),
                "io.tideline.job.cli.Cli",
                "remove",
                "--changefeed-id=" + id,
                "--flink=" + flink.webUrl(),
                "--pd=" + cluster.pdAddresses(),
                "--sink-uri=" + sinkUri)
            .redirectErrorStream(true)
            .redirectOutput(output.toFile())
            .start();
    try {
      assertThat(remove.waitFor(3, TimeUnit.MINUTES)).isTrue();
    } finally {
      remove.destroyForcibly();
    }
    assertThat(output).content().startsWith("Removed feed " + id);
    assertThat(remove.exitValue()).isZero();
    assertThat(rest.state(job)).isEqualTo("CANCELED");
    assertThat(cluster.gc().servicePoints()).isEmpty();
  }

  @Override
  public void close() {
    try (cluster) {
      if (job != null && !rest.hasEnded(job)) {
        rest.cancel(job);
      }
    }
  }

  private void submit(int parallelism, String from) {
    job =
        rest.run(
            jarId,
            List.of(
                "--pd=" + cluster.pdAddresses(),
                "--sink-uri=" + sinkUri,
                "--changefeed-id=" + id,
                "--config=" + dir.resolve("feed.toml"),
                "--startup=initial",
                "--start-ts=" + startTs),
            parallelism,
            from,
            Map.of(
                "execution.checkpointing.interval", CHECKPOINT_INTERVAL,
                "restart-strategy.type", "fixed-delay",
                "restart-strategy.fixed-delay.attempts", "1000",
                "restart-strategy.fixed-delay.delay", "200ms"));
  }

  private void checkpointPast(long ts) {
    rest.await(
        job,
        "a safe point at " + ts,
        () -> rest.allTasksRun(job) && rest.checkpoint(job) && safePoint() >= ts);
  }

  /** Counted since the tasks last started. */
  private void awaitPassedOn(long rows) {
    rest.await(
        job,
        rows + " rows to be passed on",
        () -> rest.metric(job, "rowsDelivered").stream().mapToLong(Long::parseLong).sum() == rows);
  }

  private long safePoint() {
    return SafePoints.positionOf(id, cluster.gc().servicePoints());
  }

  private long committed() {
    return commitsAfter(startTs - 1).count();
  }

  private LongStream commitsAfter(long ts) {
    return cluster.ledger().changes().stream()
        .mapToLong(CommittedChange::commitTs)
        .filter(commitTs -> commitTs > ts);
  }
}
