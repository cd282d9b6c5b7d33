package io.tideline.e2e.property;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.e2e.SimulatedFeedTest;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Random schemas, rows and DDL, with failures and rescales at random steps of the jobs. */
class WholeDatabaseIT extends SimulatedFeedTest {
  private Random chance;

  static LongStream seeds() {
    return LongStream.range(0, Long.getLong("tideline.seeds", 2))
        .map(n -> n + Long.getLong("tideline.firstSeed", 1));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void replayingKafkaGivesTheSourcesTablesAtEveryWatermark(long seed) throws Exception {
    chance = new Random(seed);
    RandomTables tables = new RandomTables(cluster, seed);
    RandomDdl ddl = new RandomDdl(tables, this::disturb);
    ddl.createFirstTables();
    // In one partition, the order among names can be seen.
    feed.uriParameters("enable-tidb-extension=true&partition-num=1").config(RandomTables.FILTER);
    feed.flink("execution.checkpointing.interval", "50ms");
    feed.from(cluster.now()).flags("--startup=initial");
    tables.startFeedAt(feed.startTs());
    feed.start(3);

    List<Runnable> sequences = new ArrayList<>(ddl.sequences());
    Collections.shuffle(sequences, chance);
    for (Runnable sequence : sequences) {
      sequence.run();
      cluster.gc().collect();
    }

    assertDelivered(RandomTables::isCaptured);
    assertThat(tables.history.assertEveryWatermarkIsACut(feed.messages())).isGreaterThan(10);
    tables.history.assertLogOrderRebuildsTheEnd(feed.messages());
  }

  /** The writer mostly runs ahead, so that these hit the feed in snapshots and at barriers. */
  private void disturb() {
    try {
      int choice = chance.nextInt(60);
      if (choice == 0) {
        feed.awaitNewCheckpoint();
        feed.failTasks();
      } else if (choice == 1) {
        feed.restore(feed.stopWithSavepoint(), 1 + chance.nextInt(4));
      } else if (choice == 2) {
        feed.awaitNewCheckpoint();
        feed.restore(feed.cancel(), 1 + chance.nextInt(4));
      } else if (choice < 10) {
        feed.awaitWatermark(cluster.now());
      } else if (choice < 20) {
        cluster.faults().injectRandom();
      }
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
  }
}
