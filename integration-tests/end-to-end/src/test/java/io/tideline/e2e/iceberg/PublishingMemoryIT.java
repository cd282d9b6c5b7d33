package io.tideline.e2e.iceberg;

import static io.tideline.simulator.types.Columns.bigint;
import static io.tideline.simulator.types.Columns.longtext;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.e2e.Checkout;
import io.tideline.e2e.SimulatedFeedTest;
import io.tideline.harness.flink.StandaloneFlink;
import io.tideline.harness.iceberg.IcebergTarget;
import io.tideline.harness.iceberg.IcebergUnderTest;
import io.tideline.harness.validate.Scope;
import io.tideline.harness.validate.Verdict;
import io.tideline.simulator.tidb.Table;
import io.tideline.simulator.tidb.Transaction;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** The job's jar on a TaskManager with a small heap. Any restart fails the test. */
@Tag("long")
class PublishingMemoryIT extends SimulatedFeedTest {
  private static final int HEAP_MIB = 256;
  private static final int ROW_BYTES = 16 << 10;

  @TempDir(cleanup = CleanupMode.ON_SUCCESS)
  Path dir;

  private StandaloneFlink flink;
  private IcebergUnderTest iceberg;
  private IcebergTarget target;
  private String jarId;
  private String job;
  private long startTs;

  @BeforeEach
  void startServers() throws Exception {
    flink =
        StandaloneFlink.builder(dir, Checkout.FLINK_JARS)
            .heapMib(HEAP_MIB)
            .config("env.java.opts.all", "-XX:MaxMetaspaceSize=180m")
            .start();
    iceberg = new IcebergUnderTest(dir);
    target = iceberg.open("memory", "&commit-interval=5s", "");
  }

  @AfterEach
  void stopServers() throws IOException {
    flink.close();
    target.close();
  }

  @Test
  void aThousandBusyTables() throws Exception {
    List<Table> tables = createTables(1000);
    tables.forEach(table -> insert(table, 0, 10).commit());
    submit();
    for (int round = 1; round <= 2; round++) {
      for (Table table : tables) {
        insert(table, round * 10L, round * 10L + 10)
            .update(table, 0, "note", "round " + round)
            .delete(table, round)
            .commit();
      }
      awaitPublished();
    }
    assertHolds(tables);
  }

  /** The load is more than a backlog takes, and each is more than the heap. */
  @Test
  void aLargeLoadAndALargeTransaction() throws Exception {
    Table table = cluster.createTable("shop", "large", bigint("id").primaryKey(), longtext("text"));
    byte[] noise = new byte[ROW_BYTES / 4 * 3];
    new Random(1).nextBytes(noise);
    String text = Base64.getEncoder().encodeToString(noise);
    int rowsPerHeap = (HEAP_MIB << 20) / ROW_BYTES;
    for (int from = 0; from < 3 * rowsPerHeap; from += 1024) {
      Transaction some = cluster.begin();
      IntStream.range(from, from + 1024).forEach(id -> some.insert(table, id, text));
      some.commit();
    }
    submit();
    Transaction large = cluster.begin();
    IntStream.range(0, rowsPerHeap).forEach(id -> large.update(table, id, "id", -1 - id));
    large.commit();
    cluster.begin().delete(table, -1).commit();
    awaitPublished();
    assertHolds(List.of(table));
  }

  /** The metaspace holds the classes of four jobs at most. */
  @Test
  void endedJobsLeaveNoClassesBehind() throws Exception {
    Table table = createTable("orders");
    submit();
    for (int resumed = 0; resumed < 5; resumed++) {
      insert(table, resumed, resumed + 1).update(table, 0, "note", "job " + resumed).commit();
      awaitPublished();
      submit(flink.rest().stopWithSavepoint(job, dir.resolve("savepoints")));
    }
    awaitPublished();
    assertHolds(List.of(table));
  }

  private void submit() throws IOException {
    startTs = cluster.now();
    jarId = flink.rest().upload(iceberg.jobJar(Checkout.ROOT));
    submit(null);
  }

  private void submit(@Nullable String savepoint) {
    job =
        flink
            .rest()
            .run(
                jarId,
                List.of(
                    "--pd=" + cluster.pdAddresses(),
                    "--sink-uri=" + target.sinkUri(),
                    "--changefeed-id=" + target.feedId(),
                    "--start-ts=" + startTs,
                    "--startup=initial"),
                1,
                savepoint,
                Map.of(
                    "execution.checkpointing.interval",
                    "2s",
                    "execution.checkpointing.dir",
                    dir.resolve("checkpoints").toUri().toString()));
  }

  private void awaitPublished() {
    long now = cluster.now();
    flink
        .rest()
        .await(
            job,
            "the feed's checkpoint to pass " + now,
            () ->
                flink.rest().metric(job, "checkpointTs").stream()
                    .anyMatch(ts -> Long.parseLong(ts) >= now));
  }

  private void assertHolds(List<Table> tables) throws IOException {
    assertThat(flink.rest().restarts(job)).as(() -> flink.rest().exceptionHistory(job)).isZero();
    flink.rest().cancel(job);
    Verdict verdict =
        target.judge(
            cluster.ledger(),
            new Scope(startTs - 1, cluster.now(), (database, table) -> true),
            tables.stream().map(PublishingFeedTest::contentsOf).toList());
    assertThat(verdict.problems()).as(verdict.summary()).isEmpty();
  }
}
