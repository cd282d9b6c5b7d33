package io.tideline.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tideline.job.cli.Cli;
import io.tideline.job.cli.terminal.Terminal;
import io.tideline.simulator.SimulatedCluster;
import io.tideline.simulator.tidb.Table;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.io.PrintStream;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What happens between a submission and the first row. */
class StartIT extends SimulatedFeedTest {
  private static final int ALL_SLOTS = 8;

  @Tag("long")
  @Test
  void aStartStaysProtectedWhileItWaitsForSlots() throws Exception {
    Table orders = createTable("orders");
    try (SimulatedCluster other = SimulatedCluster.builder().start();
        Feed blocker = new Feed(stack, other.pdAddresses())) {
      blocker.start(ALL_SLOTS);
      blocker.awaitNewCheckpoint();
      start(1);
      cluster.feeds().awaitLive(SimulatedCluster.CATALOG);
      insert(orders, 0, 5).commit();
      String entry = cluster.gc().servicePoints().keySet().iterator().next();

      cluster.advanceClock(Duration.ofMinutes(6));
      feed.await("a renewal", () -> cluster.gc().timeToLive(entry).toMinutes() >= 9);
      cluster.advanceClock(Duration.ofMinutes(6));

      assertThat(cluster.gc().collect()).isLessThan(feed.startTs());
      assertThat(stack.rest.allTasksRun(feed.job())).isFalse();
    }
    assertDelivered();
  }

  @Test
  void anApplicationWithoutStateIsANewFeedAndOneWithStateIsNot() throws Exception {
    Table orders = createTable("orders");
    insert(orders, 0, 3).commit();
    feed.asApplication().start(1);
    feed.await("the existing rows", () -> feed.rows().size() == 3);
    String state = feed.stopWithSavepoint();
    cluster
        .gc()
        .servicePoints()
        .keySet()
        .forEach(id -> cluster.gc().setServicePoint(id, 0, Duration.ZERO));

    assertRefused("already holds messages");
    feed.flags("--startup=latest", "--target-ts=" + insert(orders, 3, 4).commit());
    assertRefused("is before the start");
    feed.flags("--startup=latest")
        .config(
            "sink.dispatchers = [{matcher = ['*.*'], partition = 'columns', columns = ['missing']}]");
    assertRefused("missing");

    feed.flags().config("").restore(state, 1);
    feed.awaitWatermark(cluster.now());
    assertThat(feed.rows())
        .extracting(row -> row.after().get("id"))
        .containsExactly("0", "1", "2", "3");
  }

  @Test
  void aKeyspaceIsRefused() throws Exception {
    insert(createTable("orders"), 0, 3).commit();
    cluster.faults().moveIntoKeyspace();
    ByteArrayOutputStream report = new ByteArrayOutputStream();
    PrintStream out = new PrintStream(report, true, UTF_8);

    Cli.run(
        List.of(
            "check",
            "--pd=" + cluster.pdAddresses(),
            "--sink-uri=kafka://%s/t?protocol=canal-json".formatted(stack.kafka.bootstrapServers()),
            "--flink="
                + stack.clientSettings().getString("rest.address", "")
                + ":"
                + stack.clientSettings().getString("rest.port", "")),
        Map.of(),
        new Terminal(InputStream.nullInputStream(), out, out));

    assertThat(report.toString(UTF_8)).containsPattern("(?i)error.*keyspaces are not supported");
    assertThatThrownBy(() -> start(1)).hasMessageContaining("keyspaces are not supported");
    assertThat(cluster.gc().servicePoints()).isEmpty();
  }

  private void assertRefused(String cause) throws Exception {
    feed.start(1);
    assertThat(feed.awaitFailure()).contains(cause);
    assertThat(feed.rows()).hasSize(3);
    assertThat(cluster.gc().servicePoints()).isEmpty();
  }
}
