package io.tideline.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.harness.validate.Message;
import io.tideline.harness.validate.Requested;
import io.tideline.harness.validate.Scope;
import io.tideline.harness.validate.SlicedLedger;
import io.tideline.harness.validate.TopicReader;
import io.tideline.harness.validate.Validators;
import io.tideline.harness.validate.Verdict;
import io.tideline.simulator.core.Hold;
import io.tideline.simulator.tidb.Table;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Loads that take several slices, into Kafka. The fault test has their DDL and failures. */
class SlicesIT extends SimulatedFeedTest {
  private static final int ROWS = 3000;
  private static final long SMALL_IDS = 1_000_000;

  private Table big;
  private Table small;
  private long nextSmallId = SMALL_IDS;

  @BeforeEach
  void fill() {
    big = createTable("big");
    small = createTable("small");
    insert(big, 0, ROWS).commit();
    cluster.faults().splitAt(big, ROWS / 2);
    feed.from(cluster.now()).flags("--startup=initial");
  }

  @Test
  void gcMovesAndLoadedRowsChangeWhileEachRegionIsSubscribedOnce() throws Exception {
    feed.config("snapshot-rate = '12kb'\nsnapshot-slice = '300ms'").start(2);
    try (Hold gc = cluster.gc().runEagerly()) {
      feed.await("GC to pass the start", () -> cluster.gc().safePoint() > feed.startTs());
      long updated =
          cluster
              .begin()
              .update(big, 0, "note", "loaded")
              .update(big, ROWS - 1, "note", "owed")
              .commit();
      feed.await(
          "the change", () -> feed.rows().stream().anyMatch(row -> row.commitTs() == updated));

      assertThat(feed.rows())
          .hasSizeLessThan(ROWS)
          .filteredOn(row -> row.commitTs() == updated)
          .hasSize(1);
      assertThat(feed.watermark()).isZero();
      assertThat(assertExact().slices()).isGreaterThan(2);
    }
    assertThat(cluster.feeds().checkpoints(big)).hasSize(2);
    assertThat(feed.restarts()).isZero();
  }

  @Test
  void anotherTopicKeepsItsWatermarksWhileASliceHoldsTheCheckpoint() throws Exception {
    String own = feed.topic + "-big";
    feed.config(
            "snapshot-rate = '2kb'\n[[sink.dispatchers]]\nmatcher = ['shop.big']\ntopic = '"
                + own
                + "'")
        .start(2);

    for (int round = 0; round < 3; round++) {
      feed.awaitWatermark(insert(small, nextSmallId, ++nextSmallId).commit());
    }

    assertThat(feed.rows()).hasSize(3);
    assertThat(feed.safePointIn(cluster.gc().servicePoints())).isLessThan(feed.startTs());
    try (TopicReader loading = new TopicReader(stack.kafka.bootstrapServers(), own)) {
      feed.cancel();
      loading.poll();
      assertThat(loading.watermark()).isZero();
    }
  }

  @Test
  void aSavepointThatLaterSlicesHaveFollowedIsRefusedAndTheNewestGoesOn() throws Exception {
    feed.config("snapshot-rate = '4kb'\nsnapshot-slice = '300ms'").start(2);
    feed.awaitNewCheckpoint();
    String older = stack.rest.savepoint(feed.job(), stack.dir.resolve("savepoints"));
    long taken = cluster.now();
    feed.await(
        "later slices",
        () ->
            feed.rows().stream().map(Message::commitTs).filter(ts -> ts > taken).distinct().count()
                > 1);
    String newest = feed.stopWithSavepoint();

    feed.restore(older, 2);
    assertThat(feed.awaitFailure()).contains("loaded in slices since");

    feed.config("").restore(newest, 3);
    assertExact();
  }

  private SlicedLedger assertExact() {
    feed.awaitWatermark(cluster.now());
    Scope scope = new Scope(feed.owedAfter(), feed.watermark(), (database, table) -> true);
    List<Message> messages = feed.messages();
    SlicedLedger sliced =
        new SlicedLedger(
            cluster.ledger(),
            scope,
            new Requested(List.of(), List.of()),
            messages,
            Set.of(scope.endTs()));
    Verdict verdict = sliced.with(Validators.check(sliced.owed(), scope, messages));
    assertThat(verdict.problems()).isEmpty();
    assertThat(verdict.delivered()).isGreaterThanOrEqualTo(ROWS);
    return sliced;
  }
}
