package io.tideline.e2e.savepoints;

import static io.tideline.simulator.types.Columns.bigint;
import static io.tideline.simulator.types.Columns.varchar;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.e2e.Checkout;
import io.tideline.e2e.Feed;
import io.tideline.e2e.LocalStack;
import io.tideline.harness.flink.StoredSavepoints;
import io.tideline.harness.kafka.GatedKafka;
import io.tideline.harness.kafka.KafkaBroker;
import io.tideline.harness.validate.Scope;
import io.tideline.ledger.Ledger;
import io.tideline.simulator.SimulatedCluster;
import io.tideline.simulator.core.Hold;
import io.tideline.simulator.tidb.Table;
import io.tideline.tikv.Tso;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Restores the savepoints that releases have taken inside a transaction. The simulator commits that
 * transaction again, with the same timestamps.
 */
@ExtendWith(LocalStack.Resolver.class)
class StoredTransactionIT {
  private static final Path STORED = Checkout.ROOT.resolve("integration-tests/savepoints");
  private static final Instant DAWN = Instant.parse("2026-01-01T00:00:00Z");
  private static final Duration HOUR = Duration.ofHours(1);
  private static final long START_TS = Tso.of(DAWN.plus(HOUR).toEpochMilli(), 0);
  private static final int ROWS = 3000;

  private final SimulatedCluster cluster = SimulatedCluster.builder().clockAt(DAWN).start();
  private Table orders;

  @BeforeEach
  void historyUpToTheSavepoint() {
    orders =
        cluster.createTable("shop", "orders", bigint("id").primaryKey(), varchar("note", 1000));
    cluster.commitAt(
        DAWN.plus(HOUR.multipliedBy(2)),
        rows -> {
          for (int id = 0; id < ROWS; id++) {
            rows.insert(orders, id, id + " " + "x".repeat(900));
          }
        });
    cluster.advanceClock(HOUR.multipliedBy(3));
  }

  @AfterEach
  void stop() {
    cluster.close();
  }

  @ParameterizedTest
  @ValueSource(strings = "707bd43")
  void theTransactionGoesOnAtItsNextRow(String release, LocalStack stack) throws Exception {
    Path stored = STORED.resolve(release).resolve("mid-transaction");
    int sent = Integer.parseInt(Files.readString(stored.resolve("sent-rows.txt")).strip());
    cluster.advanceClock(HOUR);
    long end =
        cluster.begin().update(orders, 0, "note", "changed").delete(orders, ROWS - 1).commit();
    Ledger owed = new Ledger();
    cluster.ledger().changes().stream()
        .filter(row -> row.commitTs() == end || Integer.parseInt(row.after().get("id")) >= sent)
        .forEach(owed::add);

    try (Feed feed = feed(stack, stack.kafka)) {
      feed.restore(stored.toUri().toString(), 2);
      feed.awaitWatermark(end);

      assertThat(sent).isBetween(1, ROWS - 1);
      feed.assertHolds(owed, new Scope(START_TS, end, (database, table) -> true));
    }
  }

  /** Run alone, to add a release's. */
  @Test
  @EnabledIfSystemProperty(named = "tideline.storeSavepoint", matches = ".+")
  void store(LocalStack stack, @TempDir Path dir) throws Exception {
    try (GatedKafka kafka = new GatedKafka(dir);
        Feed feed = feed(stack, kafka.broker)) {
      feed.flink("execution.checkpointing.interval", "10ms")
          .uriParameters(
              "enable-tidb-extension=true&partition-num=3&properties.max.block.ms=20000");
      try (Hold scans = cluster.faults().queueScans(orders)) {
        feed.start(1);
        feed.awaitNewCheckpoint();
        // The first checkpoint with any of the rows stays the last.
        kafka.refuseCommits("");
      }
      feed.await("a commit", kafka::hasRefused);
      String checkpoint = feed.cancel();
      kafka.allowCommits();

      // The broker of a later run would not know that checkpoint's pending transaction. This job
      // commits it, and reads no further.
      String savepoint;
      try (Hold scans = cluster.faults().queueScans(orders)) {
        feed.flink("execution.checkpointing.interval", "200ms").restore(checkpoint, 1);
        feed.await("the first rows", () -> !feed.rows().isEmpty());
        feed.awaitNewCheckpoint();
        savepoint = feed.stopWithSavepoint();
      }

      List<Integer> ids =
          feed.rows().stream().map(row -> Integer.valueOf(row.after().get("id"))).toList();
      assertThat(ids)
          .hasSizeBetween(1, ROWS - 1)
          .isEqualTo(IntStream.range(0, ids.size()).boxed().toList());
      Path target =
          STORED.resolve(System.getProperty("tideline.storeSavepoint")).resolve("mid-transaction");
      StoredSavepoints.copy(savepoint, target);
      Files.writeString(target.resolve("sent-rows.txt"), ids.size() + "\n");
    }
  }

  private Feed feed(LocalStack stack, KafkaBroker kafka) {
    String topic = "stored-" + UUID.randomUUID();
    return new Feed(stack, cluster.pdAddresses(), kafka, "stored-transaction", topic)
        .from(START_TS);
  }
}
