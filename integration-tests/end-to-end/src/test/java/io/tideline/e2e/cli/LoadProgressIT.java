package io.tideline.e2e.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.tideline.harness.flink.Waits;
import io.tideline.harness.kafka.RawTopic;
import io.tideline.simulator.tidb.Table;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What an operator and a consumer see of existing rows. */
class LoadProgressIT extends OperatedFeedTest {
  private static final int ROWS = 6000;
  private static final int REGIONS = 120;

  private Table big;

  @BeforeEach
  void fill() {
    big = createTable("big");
    insert(big, 0, ROWS).commit();
    for (int region = 1; region < REGIONS; region++) {
      cluster.faults().splitAt(big, region * ROWS / REGIONS);
    }
    feed.from(cluster.now()).flags("--startup=initial");
    expectRowsOf(big, feed.startTs());
  }

  @Tag("long")
  @Test
  void queryKeepsTheProgressThroughAPauseAndWaitTellsOfIt() throws Exception {
    Future<Tideline.Result> waiting = inBackground(() -> createAndWait("2kb"));
    awaitRecord();
    JsonNode before =
        awaitQuery("some regions", found -> found.at("/load/regions_done").asInt() > 0).get("load");
    assertThat(before.path("regions").asInt()).isEqualTo(REGIONS);
    assertThat(before.path("rows_per_second").asLong()).isPositive();
    assertThat(before.path("seconds_left").asLong()).isPositive();
    assertThat(before.at("/largest/0/table").asText()).isEqualTo("`shop`.`big`");
    Future<Tideline.Result> watching = inBackground(() -> tideline.call(on("query", "--watch")));
    awaitQuery(
        "more regions",
        found -> found.at("/load/regions_done").asInt() > before.path("regions_done").asInt() + 2);

    tideline.call(on("pause")).ok();

    waiting.get(1, TimeUnit.MINUTES).fails(1, "is stopped before its existing rows");
    assertThat(watching.get(1, TimeUnit.MINUTES).ok().out())
        .containsPattern(
            "(?s)\\[[#-]{20}] +\\d+% `shop`.`big`: \\d+ of 120 regions, .* left.*State +stopped");
    int sent = feed.rows().size();

    follow(tideline.call(on("resume", "--json")));

    JsonNode after =
        awaitQuery("all regions", found -> found.at("/load/regions").asInt() == REGIONS)
            .get("load");
    // Up to four regions are begun at a time.
    assertThat(after.path("regions_done").asInt()).isGreaterThan(sent * REGIONS / ROWS - 5);
    tideline.call(on("remove", "--no-confirm")).ok();
  }

  @Test
  void waitEndsWithAllRowsDeliveredAndOnlyThoseHaveTheHeader() throws Exception {
    follow(createAndWait("100kb"));

    assertThat(feed.rows()).hasSize(ROWS);
    insert(big, ROWS, ROWS + 5).commit();
    assertDelivered();
    awaitQuery("no load", found -> found.required("load").isNull());
    tideline.call(on("remove", "--no-confirm")).ok();
    String atStart = "\"commitTs\":" + feed.startTs();
    for (ConsumerRecord<byte[], byte[]> message :
        RawTopic.read(stack.kafka.bootstrapServers(), feed.topic)) {
      Header header = message.headers().lastHeader("tideline-existing");
      assertThat(header == null ? null : new String(header.value(), UTF_8))
          .isEqualTo(new String(message.value(), UTF_8).contains(atStart) ? "true" : null);
    }
  }

  private Tideline.Result createAndWait(String rate) throws Exception {
    return tideline.call(
        create(
            "--wait",
            "--json",
            "--startup=initial",
            "--start-ts=" + feed.startTs(),
            config("snapshot-rate = '" + rate + "'")));
  }

  private void awaitRecord() {
    Waits.patiently().alias("the feed").until(() -> tideline.call(on("query")).exit() == 0);
  }

  private static <T> Future<T> inBackground(Callable<T> command) {
    FutureTask<T> task = new FutureTask<>(command);
    new Thread(task).start();
    return task;
  }
}
