package io.tideline.e2e.source;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.core.RunListener;
import io.tideline.e2e.property.RandomDdl;
import io.tideline.e2e.property.RandomTables;
import io.tideline.e2e.source.SeededJob.Failure;
import io.tideline.harness.validate.Message;
import io.tideline.harness.validate.Scope;
import io.tideline.harness.validate.Validators;
import io.tideline.harness.validate.Verdict;
import io.tideline.job.config.FeedConfig;
import io.tideline.job.config.FlagRemedies;
import io.tideline.simulator.SimulatedCluster;
import io.tideline.simulator.core.Simulation;
import io.tideline.simulator.tidb.Table;
import io.tideline.source.TidbSource;
import io.tideline.source.settings.ReadRange;
import io.tideline.source.settings.ReadRange.Startup;
import io.tideline.source.settings.SourceSettings;
import io.tideline.source.settings.StartOptions;
import io.tideline.source.transport.Messages;
import io.tideline.tikv.ClusterAccess;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import org.apache.flink.util.IOUtils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The enumerator and its readers without Flink, under random rows, DDL, snapshots and failures.
 * What their checkpoints commit is held against what the simulator committed, while GC follows the
 * source's safe point as closely as it may.
 *
 * <p>A seed fixes the workload and the failures. When the simulator's answers arrive is left to the
 * threads, so two runs of one seed can differ in their steps.
 */
class SourceFailoverIT {
  /** A failure comes shortly after one of these is sent, since they open the narrow windows. */
  private static final List<Class<?>> MOMENTS =
      List.of(
          Messages.Start.class,
          Messages.Changes.class,
          Messages.Reached.class,
          Messages.SnapshotMoved.class,
          Messages.GlobalCheckpoint.class);

  private final Deque<Failure> failures = new ArrayDeque<>();
  private SimulatedCluster cluster;
  private SeededJob job;
  private Random chance;

  static LongStream manySeeds() {
    return LongStream.range(0, Long.getLong("tideline.seeds", 30))
        .map(n -> n + Long.getLong("tideline.firstSeed", 3));
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2})
  void checkpointsCommitEachChangeOnceAndInOrder(long seed) throws Exception {
    runAndJudge(seed, 6);
  }

  @Tag("long")
  @ParameterizedTest
  @MethodSource("manySeeds")
  void soTheyDoThroughEveryKindOfDdl(long seed) throws Exception {
    runAndJudge(seed, Integer.MAX_VALUE);
  }

  /** Closing the cluster fails the test if anything was read below the GC safe point. */
  @AfterEach
  void stop() throws Exception {
    IOUtils.closeAll(job, cluster);
  }

  private void runAndJudge(long seed, int ddlSequences) throws Exception {
    chance = new Random(seed);
    cluster =
        SimulatedCluster.builder().seed(seed).resolvedTsInterval(Duration.ofMillis(10)).start();
    RandomTables tables = new RandomTables(cluster, seed);
    RandomDdl ddl = new RandomDdl(tables, this::disturb);
    ddl.createFirstTables();
    splitRegions(tables.live);
    long startTs = cluster.now();
    tables.startFeedAt(startTs);
    job = new SeededJob(() -> submit(startTs), seed);

    // The first load meets every kind of failure, unless it ends before that.
    for (int i = 0; i < Failure.values().length; i++) {
      failAfter(Messages.SnapshotMoved.class);
    }
    List<Runnable> sequences = new ArrayList<>(ddl.sequences());
    Collections.shuffle(sequences, chance);
    for (Runnable sequence : sequences.stream().limit(ddlSequences).toList()) {
      splitRegions(tables.live);
      sequence.run();
      collectGarbage();
    }
    long endTs = cluster.now();
    job.runUntil(() -> job.log.watermark() >= endTs);

    List<Message> messages = job.log.messages;
    Scope owed = new Scope(startTs - 1, endTs, RandomTables::isCaptured);
    Verdict verdict = Validators.check(cluster.ledger(), owed, messages);
    assertThat(verdict.problems()).as(verdict.summary()).isEmpty();
    assertThat(verdict.committed()).isPositive().isEqualTo(verdict.delivered());
    assertThat(tables.history.assertEveryWatermarkIsACut(messages)).isGreaterThan(1);
    tables.history.assertLogOrderRebuildsTheEnd(messages);
    job.runUntil(() -> collectGarbage() > startTs);
  }

  /** Called between the steps of every DDL job. */
  private void disturb() {
    try {
      if (chance.nextInt(8) == 0) {
        failAfter(MOMENTS.get(chance.nextInt(MOMENTS.size())));
      } else {
        job.run(chance.nextInt(50));
      }
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
  }

  private void failAfter(Class<?> message) throws Exception {
    job.runUntilSent(message, cluster.now());
    job.run(chance.nextInt(150));
    if (failures.isEmpty()) {
      List<Failure> everyKind = new ArrayList<>(List.of(Failure.values()));
      Collections.shuffle(everyKind, chance);
      failures.addAll(everyKind);
    }
    job.fail(failures.remove());
    if (feedHoldsGc()) {
      // PD now refuses a restore from below the feed's safe point. Nothing is collected yet, since
      // the DDL under way may be about to recover a dropped table.
      cluster.gc().decide(Duration.ZERO);
    }
  }

  /** Returns GC's safe point. */
  private long collectGarbage() {
    return feedHoldsGc() ? cluster.gc().collect() : 0;
  }

  /**
   * GC waits for the feed's first lasting safe point. A start that ends before it withdraws its
   * protection, and would rightly be refused the next time.
   */
  private boolean feedHoldsGc() {
    return cluster.gc().servicePoints().keySet().stream().anyMatch(id -> !id.contains("start"));
  }

  /** A snapshot is dealt out by regions, so several readers get a share of each table. */
  private void splitRegions(List<Table> tables) {
    for (Table table : tables) {
      List<Object> keys = table.keys();
      if (!keys.isEmpty()) {
        cluster.faults().splitAt(table, keys.get(chance.nextInt(keys.size())));
      }
    }
  }

  private TidbSource submit(long startTs) {
    FeedConfig config =
        FeedConfig.parse("The config", "gc-retention = '0s'\n" + RandomTables.FILTER);
    return TidbSource.keepingItsSafePoint(
        new SourceSettings(
            "feed",
            cluster.now(),
            new ClusterAccess(List.of(cluster.pdAddresses().split(",", -1)), null),
            Simulation.CLUSTER_ID,
            new ReadRange(Startup.INITIAL, startTs, ReadRange.ENDLESS),
            config.tables(),
            config.limits(),
            StartOptions.plain(),
            FlagRemedies.INSTANCE,
            RunListener.None.INSTANCE));
  }
}
