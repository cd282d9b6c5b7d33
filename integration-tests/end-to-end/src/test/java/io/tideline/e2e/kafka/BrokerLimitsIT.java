package io.tideline.e2e.kafka;

import static io.tideline.simulator.types.Columns.bigint;
import static io.tideline.simulator.types.Columns.longtext;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.tideline.core.destination.Finding;
import io.tideline.core.destination.Finding.Level;
import io.tideline.core.settings.BadInputException;
import io.tideline.harness.kafka.GatedKafka;
import io.tideline.job.config.FeedConfig;
import io.tideline.job.config.FeedOutput;
import io.tideline.simulator.tidb.Table;
import java.io.StringWriter;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.protocol.ApiKeys;
import org.junit.jupiter.api.Test;

/** What a feed asks of the brokers, and what {@code check} says of it. */
class BrokerLimitsIT extends SinkTest {
  private static final String CANAL = "protocol=canal-json&enable-tidb-extension=true";

  @Test
  void aTopicThatTheFeedCreatesTakesARowOfFiveMegabytes() throws Exception {
    Table table = cluster.createTable("shop", "files", bigint("id").primaryKey(), longtext("body"));
    submit(uri(CANAL), "");
    cluster.begin().insert(table, 1, "x".repeat(5 << 20)).commit();

    assertDelivered();
    assertThat(said(uri(CANAL), Level.WARNING)).isEmpty();
    assertThat(said(uri(CANAL), Level.OK)).contains("max-message-bytes is 10485760", "6291456");
  }

  @Test
  void checkHoldsBothLimitsAgainstTidbs() throws Exception {
    try (Admin admin = admin()) {
      NewTopic small = new NewTopic(id, 1, (short) 1).configs(Map.of("max.message.bytes", "4000"));
      admin.createTopics(List.of(small)).all().get();
    }

    await().until(() -> said(uri(CANAL), Level.OK).contains("1 partition(s)"));
    assertThat(said(uri(CANAL + "&max-message-bytes=2000000"), Level.WARNING))
        .contains(
            "max-message-bytes is 2000000, and TiDB takes rows of 6291456 bytes",
            "max.message.bytes of 4000",
            "Raise it to 2000128");
  }

  @Test
  void checkpointsCostATransactionalIdEachAndLogNoWarning() throws Exception {
    StringWriter log = new StringWriter();
    AutoCloseable capture = captureLog(log);
    try (capture) {
      submit(uri(CANAL), "");
      stack.rest.awaitCheckpoints(job, 10);
      stack.rest.await(
          job, "the gauge", () -> !stack.rest.metric(job, "pendingCommittables").isEmpty());
      stack.rest.cancel(job);
    }
    long checkpoints = stack.rest.completedCheckpoints(job) + stack.rest.failedCheckpoints(job);

    try (Admin admin = admin()) {
      assertThat(admin.listTransactions().all().get())
          .filteredOn(listed -> listed.transactionalId().matches("tideline-" + id + "\\.\\d+-0-.*"))
          .hasSizeBetween(10, (int) checkpoints + 3);
    }
    assertThat(said(uri(CANAL), Level.OK))
        .contains("about 120960 for each subtask", "lower transactional.id.expiration.ms");
    assertThat(log.toString())
        .contains("Completed checkpoint")
        .doesNotContain("pendingCommittables");
  }

  @Test
  void brokersThatCannotTellOfTransactionsAreRefusedForExactlyOnce() throws Exception {
    try (GatedKafka old = new GatedKafka(dir)) {
      old.hide(ApiKeys.LIST_TRANSACTIONS, ApiKeys.DESCRIBE_TRANSACTIONS);
      String uri = "kafka://%s/%s?%s".formatted(old.broker.bootstrapServers(), id, CANAL);

      assertThat(said(uri, Level.ERROR)).contains("older than Kafka 3.0", "delivery=at-least-once");
      assertThatThrownBy(() -> submit(uri, ""))
          .isInstanceOf(BadInputException.class)
          .hasMessageContaining("older than Kafka 3.0");
      assertThat(cluster.gc().servicePoints()).isEmpty();
      assertThat(said(uri + "&delivery=at-least-once", Level.ERROR)).isEmpty();
    }
  }

  private static String said(String uri, Level level) throws InterruptedException {
    return String.join(
        "\n",
        FeedOutput.of(uri, FeedConfig.defaults())
            .destination()
            .check(List.of(), Duration.ofHours(24))
            .findings()
            .stream()
            .filter(finding -> finding.level() == level)
            .map(Finding::text)
            .toList());
  }
}
