package io.tideline.e2e.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import io.tideline.codec.catalog.TableDefinition;
import io.tideline.core.destination.Finding;
import io.tideline.harness.validate.Message;
import io.tideline.harness.validate.TopicReader;
import io.tideline.job.config.FeedConfig;
import io.tideline.job.config.FeedOutput;
import io.tideline.simulator.tidb.Table;
import io.tideline.simulator.tidb.TableSpec;
import io.tideline.simulator.tidb.Transaction;
import io.tideline.simulator.types.Columns;
import io.tideline.source.enumerator.CatalogScan;
import io.tideline.tikv.cluster.TikvCluster;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.junit.jupiter.api.Test;

class DeliveryIT extends SinkTest {
  private static final String CANAL = "protocol=canal-json&enable-tidb-extension=true";
  private static final String AT_LEAST_ONCE = CANAL + "&delivery=at-least-once";

  @Test
  void atLeastOnceNeedsNoCheckpointToDeliverButTheSafePointDoes() throws Exception {
    Table orders = notes("shop", "orders");
    submit(uri(AT_LEAST_ONCE), "");
    awaitConfirmed();
    restoreFrom(stack.rest.stopWithSavepoint(job, dir));
    flink.setString("execution.checkpointing.interval", "5min");
    flink.setString("execution.checkpointing.min-pause", "5min");
    submit(uri(AT_LEAST_ONCE), "");
    long commitTs = cluster.begin().insert(orders, 1, "soon").commit();

    try (TopicReader reader = new TopicReader(brokers(), id)) {
      stack.rest.await(
          job,
          "the row",
          () ->
              reader.readToEnd().stream().anyMatch(message -> message.kind() == Message.Kind.ROW));
      assertThat(stack.rest.completedCheckpoints(job)).isZero();
      assertThat(safePoint()).isPositive().isLessThan(commitTs);
      assertThat(reader.watermark()).isLessThan(commitTs);
    }
  }

  @Test
  void switchingTheGuaranteeAtARestoreCommitsWhatWasPendingAndLosesNothing() throws Exception {
    Table orders = notes("shop", "orders");
    submit(uri(CANAL), "");
    awaitConfirmed();
    restoreFrom(stack.rest.stopWithSavepoint(job, dir));
    flink.setString("execution.checkpointing.interval", "5min");
    flink.setString("execution.checkpointing.min-pause", "5min");
    submit(uri(CANAL), "");
    cluster.begin().insert(orders, 1, "left in an open transaction").commit();
    stack.rest.await(
        job, "the row to be written", () -> stack.rest.metric(job, "rowsDelivered").contains("1"));
    restoreFrom(stack.rest.savepoint(job, dir));
    stack.rest.cancel(job);

    flink.setString("execution.checkpointing.interval", "100ms");
    flink.setString("execution.checkpointing.min-pause", "0s");
    submit(uri(AT_LEAST_ONCE), "");
    cluster.begin().insert(orders, 2, "at least once").commit();
    assertDelivered();
    restoreFrom(stack.rest.stopWithSavepoint(job, dir));

    submit(uri(CANAL), "");
    cluster.begin().insert(orders, 3, "exactly once again").commit();
    assertDelivered();
  }

  @Test
  void whatKafkaRefusesAtLeastOnceEndsTheJobAndHoldsTheSafePoint() throws Exception {
    Table orders = notes("shop", "orders");
    startTs = cluster.now();
    create(Map.of("cleanup.policy", "compact", "unclean.leader.election.enable", "true"));
    String uri = uri("protocol=canal-json&delivery=at-least-once");
    submit(uri, "");
    awaitConfirmed();

    long commitTs = cluster.begin().insert(orders, 1, "has no message key").commit();

    assertThat(awaitFailureAtOnce()).contains("a compacted topic takes no message without a key");
    assertThat(safePoint()).isPositive().isLessThan(commitTs);
    List<Finding> findings =
        FeedOutput.of(
                uri(
                    "protocol=canal-json&partition-num=2&transaction-timeout=1h&replication-factor=2"),
                FeedConfig.parse(
                    "test",
                    "[sink]\ndispatchers = [{matcher = ['*.*'], topic = '%s-new'}]".formatted(id)))
            .destination()
            .check(definitionsNow(), Duration.ofHours(200))
            .findings();
    assertThat(findings.toString())
        .contains(
            "It is compacted",
            "unclean.leader.election",
            "partition-num is 2",
            "transaction.max.timeout.ms",
            "transactional.id.expiration.ms",
            "Lower replication-factor");
  }

  private Collection<TableDefinition> definitionsNow() {
    try (TikvCluster tikv =
        new TikvCluster(List.of(cluster.pdAddresses().split(",")), Duration.ofSeconds(10))) {
      return CatalogScan.at(tikv.pd().timestamp(), tikv, FeedConfig.defaults().tables())
          .tables()
          .values();
    }
  }

  @Test
  void aRowAboveItsTopicsLimitIsNamedAndCanBeSkipped() throws Exception {
    Table orders = notes("shop", "orders");
    create(Map.of("max.message.bytes", "4000"));
    submit(uri(CANAL), "");
    // Together these overflow the topic's limit for a batch, though each one fits.
    Transaction many = cluster.begin();
    IntStream.range(0, 200).forEach(key -> many.insert(orders, key, "small"));
    many.commit();
    assertDelivered();
    Transaction large = cluster.begin().insert(orders, 1000, "hunter2".repeat(1000));
    large.commit();

    assertThat(awaitFailureAtOnce())
        .contains(
            "`shop`.`orders`",
            "too large for the max.message.bytes of topic " + id + " (4000)",
            "--skip-txn " + large.startTs())
        .containsPattern("a message of 7\\d{3} bytes")
        .doesNotContain("hunter2");

    // The broker measures what the producer has compressed.
    restoreFrom(stack.rest.latestCheckpoint(job).orElseThrow().externalPath());
    submit(uri(CANAL + "&compression=lz4"), "");
    assertDelivered();
  }

  @Test
  void anUndecodableUpdateOfAUniqueKeyIsNamedAndCanBeSkipped() throws Exception {
    Table users =
        cluster.createTable(
            TableSpec.table(
                    "shop", "users", Columns.bigint("id").primaryKey(), Columns.varchar("mail", 99))
                .uniqueIndex("u", "mail"));
    cluster.begin().insert(users, 1, "a").commit();
    submit(uri(CANAL), "");
    assertDelivered();
    Transaction broken = cluster.begin().corrupt(users, 1, ByteString.fromHex("8000ffff"));
    broken.commit();

    assertThat(awaitFailureAtOnce())
        .contains("`shop`.`users`", "cannot be decoded", "--skip-txn " + broken.startTs());

    restoreFrom(stack.rest.latestCheckpoint(job).orElseThrow().externalPath());
    submit(uri(CANAL), "", "--skip-txn=" + broken.startTs());
    cluster.begin().insert(users, 2, "b").commit();
    assertDelivered();
  }

  private void create(Map<String, String> settings) throws Exception {
    try (Admin admin = admin()) {
      admin.createTopics(List.of(new NewTopic(id, 1, (short) 1).configs(settings))).all().get();
    }
  }
}
