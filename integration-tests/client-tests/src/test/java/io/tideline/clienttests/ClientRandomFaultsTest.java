package io.tideline.clienttests;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.simulator.SimulatedCluster;
import io.tideline.simulator.tidb.Table;
import io.tideline.simulator.tidb.Transaction;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Overlapping transactions, random faults and GC at the client's heels. */
class ClientRandomFaultsTest extends ClusterCase {
  private static final int ROUNDS = 40;
  private static final int WRITERS = 4;

  private final Transaction[] open = new Transaction[WRITERS];
  private Random random;
  private List<Table> tables;

  /** For a longer search, pass more seeds: {@code -Dtideline.seeds=50}. */
  static LongStream seeds() {
    return LongStream.rangeClosed(1, Long.getLong("tideline.seeds", 2));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void feedsAndScansEqualTheLedger(long seed) {
    restart(SimulatedCluster.builder().seed(seed));
    random = new Random(seed);
    stallLimit = Duration.ofMillis(200);
    tables = List.of(table, createTable("second"));
    long startTs = sim.now();
    List<Recorder> feeds = tables.stream().map(one -> follow(one, startTs)).toList();
    try {
      for (int round = 1; round <= ROUNDS; round++) {
        for (int step = 0; step < 12; step++) {
          step(random.nextInt(WRITERS));
        }
        faults.injectRandom();
        faults.splitAt(tables.get(random.nextInt(2)), random.nextInt(10 * WRITERS));
        long position = feeds.stream().mapToLong(Recorder::resolvedTs).min().orElseThrow();
        sim.gc().setServicePoint("feed", position, Duration.ofDays(1));
        sim.gc().collect();
        if (round % 10 == 0) {
          assertSnapshot(table, sim.now());
          IntStream.range(0, WRITERS).filter(writer -> open[writer] != null).forEach(this::step);
          feeds.forEach(this::assertComplete);
        } else {
          // Lets the client get some way into its recovery before the next fault.
          sim.feeds().awaitLive(tables.get(round % 2));
        }
      }
      assertThat(feeds).allSatisfy(feed -> assertThat(feed.changes()).hasSizeGreaterThan(100));
      assertThat(sim.gc().safePoint()).isGreaterThan(startTs);
    } catch (AssertionError | RuntimeException e) {
      throw new AssertionError("Seed " + seed + " after " + faults.history(), e);
    }
  }

  /** Prewrites a transaction of this writer, or ends the one it has open. */
  private void step(int writer) {
    Transaction transaction = open[writer];
    open[writer] = transaction == null ? prewrite(writer) : null;
    if (transaction != null) {
      switch (random.nextInt(8)) {
        case 0 -> transaction.rollback();
        case 1 -> transaction.commitPrimary();
        case 2 -> transaction.heartbeat().commit();
        default -> transaction.commit();
      }
    }
  }

  /** Returns null if the transaction has no second phase. */
  private Transaction prewrite(int writer) {
    int kind = random.nextInt(6);
    Transaction transaction = sim.begin();
    switch (kind) {
      case 0 -> transaction.onePhase();
      case 1 -> transaction.asyncCommit();
      case 2 -> transaction.pessimistic();
      default -> {}
    }
    for (Table target : tables) {
      // Each writer has ids of its own, interleaved with the others'.
      random
          .ints(0, 10)
          .distinct()
          .limit(1 + random.nextInt(2))
          .forEach(slot -> write(transaction, target, slot * WRITERS + writer));
    }
    if (kind <= 1) {
      transaction.commit();
      return null;
    }
    return transaction.prewrite();
  }

  private void write(Transaction transaction, Table target, int id) {
    String value = random.nextInt() + (random.nextInt(4) == 0 ? LONG_VALUE : "");
    if (target.rows().stream().noneMatch(row -> row.get("id").equals(Integer.toString(id)))) {
      transaction.insert(target, id, value);
    } else if (random.nextInt(3) == 0) {
      transaction.delete(target, id);
    } else {
      transaction.update(target, id, "v", value);
    }
  }
}
