package io.tideline.e2e.savepoints;

import static io.tideline.simulator.types.Columns.bigint;
import static io.tideline.simulator.types.Columns.integer;
import static io.tideline.simulator.types.Columns.varchar;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.e2e.Checkout;
import io.tideline.e2e.Feed;
import io.tideline.e2e.LocalStack;
import io.tideline.harness.flink.StoredSavepoints;
import io.tideline.harness.validate.Message;
import io.tideline.harness.validate.Scope;
import io.tideline.harness.validate.Validators;
import io.tideline.harness.validate.Verdict;
import io.tideline.simulator.SimulatedCluster;
import io.tideline.simulator.core.Hold;
import io.tideline.simulator.tidb.Table;
import io.tideline.simulator.tidb.Transaction;
import io.tideline.tikv.Tso;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Restores the savepoints that releases have written. Each was taken at one point of the same
 * history, which a simulator with a fixed clock acts out again: one table follows changes under a
 * second schema, while the other is in mid-snapshot.
 */
@ExtendWith(LocalStack.Resolver.class)
class StoredSavepointIT {
  private static final Path STORED = Checkout.ROOT.resolve("integration-tests/savepoints");
  private static final Instant DAWN = Instant.parse("2026-01-01T00:00:00Z");
  private static final Duration HOUR = Duration.ofHours(1);
  private static final long START_TS = Tso.of(DAWN.plus(Duration.ofMinutes(30)).toEpochMilli(), 0);
  private static final int BIG_ROWS = 3000;

  private final SimulatedCluster cluster = SimulatedCluster.builder().clockAt(DAWN).start();
  private Table small;
  private Table big;
  private Feed feed;

  @BeforeEach
  void historyUpToTheSavepoint(LocalStack stack) {
    small = cluster.createTable("shop", "small", bigint("id").primaryKey());
    big = cluster.createTable("shop", "big", bigint("id").primaryKey(), varchar("note", 20));
    Transaction rows = cluster.begin().insert(small, 1);
    for (int id = 0; id < BIG_ROWS; id++) {
      rows.insert(big, id, "note " + id);
    }
    rows.commit();
    cluster.faults().splitAt(big, BIG_ROWS / 2);
    cluster.advanceClock(HOUR);
    small.addColumn(integer("added").defaultValue(7));
    cluster.begin().insert(small, 2, 2).commit();
    cluster.advanceClock(HOUR);
    feed =
        new Feed(stack, cluster.pdAddresses(), stack.kafka, "stored", "stored-" + UUID.randomUUID())
            .from(START_TS)
            .flags("--startup=initial");
  }

  @AfterEach
  void stop() {
    feed.close();
    cluster.close();
  }

  @ParameterizedTest
  @ValueSource(strings = {"0.1.0", "707bd43/mid-snapshot"})
  void aSnapshotGoesOnAtAnotherParallelism(String name) throws Exception {
    Path stored = STORED.resolve(name);
    Set<String> sent = Set.copyOf(Files.readAllLines(stored.resolve("sent-ids.txt")));
    cluster
        .ledger()
        .addExisting(
            "shop",
            "big",
            START_TS,
            big.rows().stream().filter(row -> !sent.contains(row.get("id"))).toList());
    cluster.advanceClock(HOUR);
    long savedBefore = cluster.now();
    long end = cluster.begin().update(small, 1, "added", 8).delete(big, 0).commit();

    feed.restore(stored.toUri().toString(), 3);

    feed.awaitWatermark(end);
    List<Message> rows = feed.rows();
    assertThat(rows.stream().filter(row -> row.table().equals("small")).toList())
        .singleElement()
        .matches(
            row ->
                row.commitTs() > savedBefore
                    && row.before().equals(Map.of("id", "1", "added", "7"))
                    && row.after().equals(Map.of("id", "1", "added", "8")));
    Verdict verdict =
        Validators.check(
            cluster.ledger(),
            new Scope(START_TS - 1, end, (db, table) -> table.equals("big")),
            feed.messages().stream().filter(message -> !message.table().equals("small")).toList());
    assertThat(verdict.problems()).isEmpty();
    assertThat(verdict.delivered()).isEqualTo(BIG_ROWS - sent.size() + 1);
    assertThat(feed.messages()).noneMatch(message -> message.kind() == Message.Kind.DDL);
  }

  /** Run alone, to add a release's. */
  @Test
  @EnabledIfSystemProperty(named = "tideline.storeSavepoint", matches = ".+")
  void store() throws Exception {
    // The history's timestamps vary a little between runs, so the position must lie well past them.
    cluster.begin().insert(small, 3, 3).commit();
    feed.config("snapshot-rate = '2kb'").start(2);
    feed.await(
        "both tables' rows",
        () ->
            feed.rows().stream().filter(row -> row.table().equals("small")).count() == 3
                && feed.rows().size() > 100);
    // A pending transaction would be unknown to the broker of a later run.
    String savepoint;
    try (Hold busy = () -> cluster.faults().busyReads(0)) {
      cluster.faults().busyReads(Integer.MAX_VALUE);
      feed.await(
          "the scan to stand",
          () -> {
            int before = feed.rows().size();
            for (int i = 0; i < 10; i++) {
              feed.awaitNewCheckpoint();
            }
            return feed.rows().size() == before;
          });
      savepoint = feed.stopWithSavepoint();
    }

    List<String> ids =
        feed.rows().stream()
            .filter(row -> row.table().equals("big"))
            .map(row -> row.after().get("id"))
            .toList();
    assertThat(ids).hasSizeBetween(1, BIG_ROWS - 1);
    Path target =
        STORED.resolve(System.getProperty("tideline.storeSavepoint")).resolve("mid-snapshot");
    StoredSavepoints.copy(savepoint, target);
    Files.write(target.resolve("sent-ids.txt"), ids);
  }
}
