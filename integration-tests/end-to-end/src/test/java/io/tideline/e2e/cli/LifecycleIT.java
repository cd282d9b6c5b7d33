package io.tideline.e2e.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.protobuf.ByteString;
import io.tideline.harness.validate.Scope;
import io.tideline.simulator.core.Hold;
import io.tideline.simulator.tidb.Table;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.function.Predicate;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;

/** One feed through every state. Each command that changes it runs from the unpacked archive. */
class LifecycleIT extends OperatedFeedTest {
  private static final int FAILED = 1;
  private static final int NOT_FOUND = 3;
  private static final int REFUSED = 4;

  private Table orders;
  private long nextId;

  @Test
  void throughEveryState() throws Exception {
    orders = createTable("orders");
    write();
    checkAndCreate();
    pendingThenWarningThenNormal();
    pauseAndResume();
    finishAndGoOn();
    failAtOnceAndSkip();
    pauseWithoutASavepointUntilGcOvertakes();
    failWhenStuck();
    remove();
    Awaitility.await("the ended jobs' threads to go")
        .untilAsserted(
            () ->
                assertThat(flink.rest().jobManagerThreads())
                    .isNotEmpty()
                    .noneMatch(name -> name.startsWith("tideline-")));
    assertThat(dir.resolve("log/jobmanager.log"))
        .content()
        .doesNotContain("NoClassDefFoundError: io/");
  }

  private void checkAndCreate() throws Exception {
    String report =
        tideline.run("check", "--pd", cluster.pdAddresses(), "--sink-uri", sinkUri()).ok().out();
    assertThat(report)
        .containsPattern("`shop`.`orders` +" + feed.topic + " +5 rows")
        .contains("8.5.7", "Kafka", "free slot");
    assertThat(entries()).isEmpty();

    long startTs =
        follow(tideline.run(create(config(""), "--parallelism=2", "--json")))
            .required("start_ts")
            .asLong();
    feed.from(startTs).flags("--startup=initial");
    expectRowsOf(orders, startTs);
    write();
    assertNormal();

    String entry = assertHoldsGc();
    tideline.call(create()).fails(REFUSED, "exists");
    tideline.call(on("resume")).fails(REFUSED, "it is normal");
    assertThat(tideline.call(on("update", "--parallelism=1")).fails(2, "Nothing was changed").err())
        .contains("takes a restart");
    assertThat(entries()).containsOnlyKeys(entry);
    assertThat(tideline.run("list").ok().out()).containsPattern(feed.id + " +normal");
    assertThat(tideline.run(on("query")).ok().out())
        .contains("normal", "Lag", "Safe point", "Restorable until", "(in 23h");
    assertThat(tideline.run("safepoints", "--pd", cluster.pdAddresses()).ok().out())
        .containsPattern(entry + " +feed " + feed.id);
  }

  private void pendingThenWarningThenNormal() throws Exception {
    try (Hold silence = cluster.faults().silence(orders)) {
      feed.awaitNewCheckpoint();
      long ts = write();
      long shown =
          awaitQuery("the checkpoint to stand", new Standstill()).path("checkpoint_tso").asLong();

      flink.killTaskManager();
      Instant failedAt =
          Instant.parse(
              awaitQuery(
                      "pending",
                      found ->
                          found.path("state").asText().equals("pending")
                              && found.hasNonNull("error"))
                  .at("/error/time")
                  .asText());
      JsonNode pending = query();
      assertThat(pending.path("checkpoint_tso").asLong()).isGreaterThanOrEqualTo(shown);
      assertThat(pending.at("/error/message").asText()).startsWith("A TaskManager was lost");
      tideline.call(on("savepoint")).fails(REFUSED, "it is pending");
      flink.startTaskManager();

      JsonNode warning = awaitState("warning");
      assertThat(Duration.between(failedAt, Instant.now()))
          .isGreaterThanOrEqualTo(Duration.ofSeconds(9));
      feed.awaitNewCheckpoint();
      feed.awaitNewCheckpoint();
      assertThat(query().path("state").asText()).isEqualTo("warning");
      assertThat(warning.at("/error/message").asText()).contains("restarted");
      awaitQuery(
          "the stall",
          found ->
              found
                  .path("stalls")
                  .toString()
                  .matches(".*`shop`.`orders` is \\d+ s behind: region \\d+.*"));
      assertThat(feed.safePointIn(entries())).isPositive().isLessThan(ts);
    }
    assertNormal();
  }

  private void pauseAndResume() throws Exception {
    String before = assertHoldsGc();
    assertThat(tideline.run(on("pause")).ok().out()).contains("is stopped", "savepoint-");
    assertThat(query().path("state").asText()).isEqualTo("stopped");
    assertThat(assertHoldsGc()).isEqualTo(before);
    tideline.call(on("pause")).fails(REFUSED, "it is stopped");
    int delivered = feed.rows().size();
    assertThat(cluster.gc().collect()).isLessThan(write());
    assertThat(feed.rows()).hasSize(delivered);

    follow(tideline.run(on("resume", "--json")));
    assertNormal();
    assertThat(assertHoldsGc()).isNotEqualTo(before);
  }

  private void finishAndGoOn() throws Exception {
    tideline.run(on("pause")).ok();
    long target = write();
    write();
    tideline.call(on("update", "--target-ts=" + target)).fails(2, "Nothing was changed");
    assertThat(
            tideline
                .run(on("update", "--target-ts=" + target, "--parallelism=1", "--no-confirm"))
                .ok()
                .err())
        .contains("--target-ts: unset -> " + target, "parallelism.default: 2 -> 1");
    follow(tideline.run(on("resume", "--json")));

    assertThat(awaitState("finished").path("checkpoint_tso").asLong()).isEqualTo(target);
    assertThat(entries()).isEmpty();
    feed.assertHolds(
        cluster.ledger(), new Scope(feed.owedAfter(), target, (database, table) -> true));
    assertThat(feed.rows()).allMatch(row -> row.commitTs() <= target);
    assertThat(tideline.call("list").ok().out()).doesNotContain(feed.id);
    assertThat(tideline.call("list", "--all").ok().out()).containsPattern(feed.id + " +finished");
    tideline.call(on("pause")).fails(REFUSED, "it is finished");
    tideline.call(on("resume")).fails(REFUSED, "--target-ts");

    tideline.call(on("update", "--target-ts=0", "--no-confirm")).ok();
    follow(tideline.run(on("resume", "--json")));
    assertNormal();
  }

  private void failAtOnceAndSkip() throws Exception {
    var bad = cluster.begin().corrupt(orders, -1, ByteString.fromHex("800009"));
    long commitTs = bad.commit();
    write();

    assertThat(awaitState("failed").at("/error/message").asText())
        .contains("cannot be decoded", "--skip-txn " + bad.startTs());
    assertThat(feed.restarts()).isZero();
    assertHoldsGc();
    assertThat(cluster.gc().collect()).isLessThan(commitTs);
    tideline.call(on("pause")).fails(REFUSED, "it is failed");

    follow(tideline.run(on("resume", "--skip-txn=" + bad.startTs(), "--json")));
    assertNormal();
    feed.await("the skip to be counted", () -> feed.metric("rowsSkipped") == 1);
  }

  private void pauseWithoutASavepointUntilGcOvertakes() throws Exception {
    flink.killTaskManager();
    awaitState("pending");
    Tideline.Result paused = tideline.run(on("pause")).ok();
    assertThat(paused.err()).contains("no savepoint can be taken");
    assertThat(paused.out()).contains("is stopped", "chk-");
    flink.startTaskManager();
    assertThat(query().path("state").asText()).isEqualTo("stopped");
    assertHoldsGc();

    cluster.advanceClock(Duration.ofHours(25));
    assertThat(entries()).isEmpty();
    assertThat(query().path("state").asText()).isEqualTo("stopped");
    cluster.gc().collect();
    JsonNode overtaken = query();
    assertThat(overtaken.path("state").asText()).isEqualTo("failed");
    assertThat(overtaken.at("/error/message").asText())
        .containsPattern(
            "Position \\d+ \\(20.*Z\\) is behind TiDB's GC safe point \\d+ \\(20.*Z\\).*--overwrite-checkpoint-ts");
    tideline.run(on("resume")).fails(FAILED, "is behind TiDB's GC safe point");
    assertThat(entries()).isEmpty();

    tideline
        .call(on("update", config("changefeed-error-stuck-duration = '10s'"), "--no-confirm"))
        .ok();
    follow(tideline.run(on("resume", "--overwrite-checkpoint-ts=now", "--no-confirm", "--json")));
    write();
    assertNormal();
  }

  /** The standstill and the backoff together outlast the ten seconds. */
  private void failWhenStuck() throws Exception {
    long ts;
    try (Hold silence = cluster.faults().silence(orders)) {
      ts = write();
      awaitQuery("the checkpoint to stand", new Standstill());
      flink.killTaskManager();
      assertThat(awaitState("failed").at("/error/message").asText())
          .contains("changefeed-error-stuck-duration", "The error before");
    }
    assertHoldsGc();
    assertThat(feed.safePointIn(entries())).isLessThan(ts);
  }

  private void remove() throws Exception {
    int delivered = feed.rows().size();
    tideline.run(on("remove")).ok();

    assertThat(entries()).isEqualTo(Map.of());
    assertThat(recordDirectory()).doesNotExist();
    assertThat(query().path("state").asText()).isEqualTo("removed");
    assertThat(tideline.call("list").ok().out()).doesNotContain(feed.id);
    assertThat(feed.rows()).hasSize(delivered);
    tideline.call(on("resume")).fails(NOT_FOUND, "no record");
  }

  private long write() {
    nextId += 5;
    return insert(orders, nextId - 5, nextId).commit();
  }

  private void assertNormal() {
    assertDelivered();
    awaitState("normal");
    assertHoldsGc();
  }

  /** Holds once several checkpoints have passed without moving the feed. */
  private final class Standstill implements Predicate<JsonNode> {
    private long last;

    @Override
    public boolean test(JsonNode found) {
      long before = last;
      last = found.path("checkpoint_tso").asLong();
      flink.rest().awaitCheckpoints(feed.job(), flink.rest().completedCheckpoints(feed.job()) + 4);
      return last == before;
    }
  }
}
