package io.tideline.e2e.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.tideline.harness.Loopback;
import io.tideline.harness.kafka.RawTopic;
import io.tideline.harness.validate.Message;
import io.tideline.simulator.tidb.Alteration;
import io.tideline.simulator.tidb.Table;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What a running feed is asked for. The fault test has the same requests through failures. */
class RequestsIT extends OperatedFeedTest {
  private static final String ONLY_ORDERS = "filter.rules = ['shop.orders']";
  private static final String BOTH = "filter.rules = ['shop.*']";

  private Table orders;
  private Table stock;

  @BeforeEach
  void fill() {
    orders = createTable("orders");
    stock = createTable("stock");
    insert(orders, 0, 50).commit();
    insert(stock, 0, 20).commit();
    feed.from(cluster.now()).flags("--startup=initial");
    expectRowsOf(orders, feed.startTs());
  }

  @Test
  void aFilterAndABackfillTakeEffectInTheSameJobAndAnotherSettingRestartsIt() throws Exception {
    follow(
        tideline.call(
            create(
                "--json",
                "--startup=initial",
                "--start-ts=" + feed.startTs(),
                config(ONLY_ORDERS))));
    String job = feed.job();

    Tideline.Result updated =
        tideline.call(on("update", config(BOTH), "--no-confirm", "--json")).ok();
    assertThat(updated.err()).contains("1 table(s) join, with their existing rows, and 0 leave");
    expectRowsOf(stock, updated.json().required("ts").asLong() + 1);
    insert(stock, 20, 25).commit();
    assertDelivered();

    tideline.call(on("backfill", "--table=shop.none")).fails(2, "no table that feed");
    tideline.call(on("backfill", "--table=shop.orders", "--from=x")).fails(2, "whole number");
    tideline
        .call(on("backfill", "--table=shop.orders", "--from=2", "--to=1"))
        .fails(2, "No value of `id`");
    tideline.call(on("backfill", "--table=shop.orders")).fails(2, "Nothing was changed");
    long asked = cluster.now();
    tideline
        .call(
            on("backfill", "--table=Shop.Orders", "--from=10", "--to=12", "--wait", "--no-confirm"))
        .ok();
    List<Message> resent = feed.rows().stream().filter(row -> row.commitTs() > asked).toList();
    assertThat(resent)
        .extracting(row -> row.after().get("id"))
        .containsExactlyInAnyOrder("10", "11", "12");
    assertThat(RawTopic.read(stack.kafka.bootstrapServers(), feed.topic))
        .filteredOn(message -> message.headers().lastHeader("tideline-existing") != null)
        .hasSize(50 + 20 + 3);
    resent.forEach(
        row ->
            cluster.ledger().addExisting("shop", "orders", row.commitTs(), List.of(row.after())));
    JsonNode shown =
        awaitQuery("the busiest table", found -> found.at("/most_rows/0/rows").asInt() == 5);
    assertThat(shown.at("/most_rows/0/table").asText()).isEqualTo("`shop`.`stock`");
    assertThat(shown.path("job_id").asText()).isEqualTo(job);
    assertThat(feed.restarts()).isZero();

    // The first job's arguments are these too, and the filter that it was asked for must not win.
    tideline.call(on("update", config(ONLY_ORDERS), "--parallelism=2", "--no-confirm")).ok();
    follow(tideline.call(on("query", "--json")));
    assertThat(feed.job()).isNotEqualTo(job);
    long left = cluster.now();
    insert(stock, 30, 31).insert(orders, 99, "last").commit();
    feed.awaitWatermark(cluster.now());
    assertThat(feed.rows())
        .filteredOn(row -> row.commitTs() > left)
        .extracting(Message::table)
        .containsExactly("orders");

    tideline.call(on("remove", "--no-confirm")).ok();
    assertThat(cluster.pdKeys()).isEmpty();
  }

  @Test
  void aJobWithoutARecordKeepsItsNewFilterUntilItsArgumentsChange() throws Exception {
    feed.config(ONLY_ORDERS + "\ntable-metrics = true").start(1);
    assertDelivered((database, table) -> table.equals("orders"));
    String[] update =
        on("update", "--pd=" + cluster.pdAddresses(), config(BOTH), "--no-confirm", "--json");
    expectRowsOf(stock, tideline.call(update).ok().json().required("ts").asLong() + 1);
    assertDelivered();

    feed.restore(feed.stopWithSavepoint(), 2);
    insert(stock, 20, 25).commit();
    assertDelivered();
    feed.await(
        "the table's own metric",
        () -> stack.rest.metric(feed.job(), ".table.shop_stock.rows").equals(List.of("5")));
    feed.config("filter.rules = ['shop.stock']").restore(feed.stopWithSavepoint(), 1);
    long changed = insert(stock, 30, 31).insert(orders, 99, "unsent").commit();
    feed.awaitWatermark(changed);
    assertThat(feed.rows())
        .filteredOn(row -> row.commitTs() == changed)
        .extracting(Message::table)
        .containsExactly("stock");
  }

  @Test
  void aNewRateSpeedsUpTheLoadAndOfManyUpdatesAtOnceTheRecordHasTheJobsLast() throws Exception {
    Table big = createTable("big");
    insert(big, 0, 20_000).commit();
    follow(tideline.call(create("--json", config("snapshot-rate = '1kb'"))));
    List<Callable<Tideline.Result>> updates = new ArrayList<>();
    for (int megabytes = 1; megabytes <= 6; megabytes++) {
      Path file =
          Files.writeString(
              dir.resolve(megabytes + ".toml"),
              "gc-retention = '0s'\nsnapshot-rate = '" + megabytes + "mb'");
      updates.add(() -> tideline.call(on("update", "--config=" + file, "--no-confirm")));
    }
    ExecutorService threads = Executors.newCachedThreadPool();
    for (Future<Tideline.Result> update : threads.invokeAll(updates)) {
      assertThat(update.get().exit()).as(update.get().err()).isIn(0, 4);
    }
    threads.shutdown();

    JsonNode asked =
        new ObjectMapper().readTree(cluster.pdKeys().get("/tideline/feeds/" + feed.id));
    long last =
        asked.findValues("rate").stream().reduce((earlier, later) -> later).orElseThrow().asLong();
    assertThat(query().path("config").asText()).contains((last >> 20) + "mb");
    feed.awaitWatermark(cluster.now());
    assertThat(feed.rows()).hasSize(20_000 + 70);
    tideline.call(on("remove", "--no-confirm")).ok();
  }

  @Test
  void checkSaysHowEachTableIsSpreadAndTheExporterForgetsARemovedFeed() throws Exception {
    cluster.faults().splitAt(orders, 25);
    cluster.faults().splitAt(stock, 10);
    stock.ddl().alter(Alteration.addUniqueIndex("one", "note")).finish();
    String spread =
        config(
            "scheduler = {enable-table-across-nodes = true, region-threshold = 2}\n"
                + "sink.dispatchers = [{matcher = ['*.*'], partition = 'index-value'}]");
    assertThat(
            tideline
                .call("check", "--pd=" + cluster.pdAddresses(), "--sink-uri=" + sinkUri(), spread)
                .ok()
                .out())
        .containsPattern("`orders` .* by key range and partition; order per key")
        .containsPattern("`stock` .* by partition; order per partition")
        .contains("`shop`.`stock` is not cut into key ranges");

    String address = Loopback.HOST + ":" + Loopback.freePort();
    ExecutorService exporter = Executors.newSingleThreadExecutor();
    Future<?> serving =
        exporter.submit(
            () ->
                tideline.call("safepoints", "--pd=" + cluster.pdAddresses(), "--serve=" + address));
    try {
      follow(tideline.call(create("--json", spread)));
      assertThat(scrape(address))
          .contains(
              "tideline_feeds 1\n", "{job_name=\"Tideline_" + feed.id.replace('-', '_') + "\"} ");
      tideline.call(on("remove", "--no-confirm")).ok();
      assertThat(scrape(address)).contains("tideline_feeds 0\n").doesNotContain("job_name");
    } finally {
      serving.cancel(true);
      exporter.shutdown();
    }
  }

  private static String scrape(String address) throws IOException {
    try (InputStream in = URI.create("http://" + address + "/metrics").toURL().openStream()) {
      return new String(in.readAllBytes(), StandardCharsets.UTF_8);
    }
  }
}
