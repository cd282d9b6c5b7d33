package io.tideline.e2e.source;

import static io.tideline.simulator.types.Columns.bigint;
import static io.tideline.simulator.types.Columns.longtext;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tideline.core.RunListener;
import io.tideline.e2e.source.SteppedSource.Checkpoint;
import io.tideline.job.config.FeedConfig;
import io.tideline.job.config.FlagRemedies;
import io.tideline.simulator.SimulatedCluster;
import io.tideline.simulator.core.Hold;
import io.tideline.simulator.core.Simulation;
import io.tideline.simulator.tidb.Table;
import io.tideline.source.TidbSource;
import io.tideline.source.event.Progress;
import io.tideline.source.event.SnapshotBatch;
import io.tideline.source.event.TableRetired;
import io.tideline.source.settings.ReadRange;
import io.tideline.source.settings.ReadRange.Startup;
import io.tideline.source.settings.SourceSettings;
import io.tideline.source.settings.StartOptions;
import io.tideline.source.split.TableSplit;
import io.tideline.source.transport.Messages;
import io.tideline.source.transport.Transport;
import io.tideline.tikv.ClusterAccess;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.flink.configuration.CoreOptions;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Checkpoints at the instants that a job meets only by chance. */
class SourceStepsIT {
  private static final String NAME = "`shop`.`t`";
  private static final int ROWS = 4;
  private static final int READERS = 2;

  private final SimulatedCluster cluster =
      SimulatedCluster.builder().resolvedTsInterval(Duration.ofMillis(10)).start();
  @TempDir Path tmp;
  private Table table;
  private long startTs;
  private long epoch;
  private SteppedSource source;

  @BeforeEach
  void writeRowsInTwoRegions() {
    table = cluster.createTable("shop", "t", bigint("id").primaryKey());
    for (int id = 0; id < ROWS; id++) {
      cluster.begin().insert(table, id).commit();
    }
    cluster.faults().splitAt(table, ROWS / 2);
    startTs = cluster.now();
    epoch = startTs;
  }

  @AfterEach
  void stop() throws Exception {
    try (cluster) {
      source.close();
    }
  }

  @Test
  void noCheckpointCompletesWhileAFailingReaderMissesItsShare() throws Exception {
    start(Startup.INITIAL, "shop.*", null);
    awaitSent(Messages.SchemaResolved.class);
    source.poll();
    Checkpoint wanting = source.checkpoint();
    source.poll();

    source.tasks.get(1 - TableSplit.ownerOf(NAME, READERS)).announceFailure();
    source.deliver();
    source.complete(wanting);
    awaitSent(Messages.SnapshotMoved.class);
    assertThatThrownBy(source::checkpoint).hasMessageContaining("about to fail");

    start(Startup.INITIAL, "shop.*", wanting);
    assertThat(existingRowsOnceCaughtUp()).isEqualTo(ROWS);
  }

  @Test
  void aFailureInAPollIsAnnouncedBeforeItIsThrownAndNoCheckpointPassesIt() throws Exception {
    Table large = cluster.createTable("shop", "large", bigint("id").primaryKey(), longtext("text"));
    startTs = cluster.now();
    start(Startup.LATEST, "shop.large", null);
    existingRowsOnceCaughtUp();
    SteppedTask owner = source.tasks.get(TableSplit.ownerOf("`shop`.`large`", READERS));
    try (Hold backlog = cluster.faults().silence(large)) {
      for (int id = 0; id < 40; id++) {
        cluster.begin().insert(large, id, "x".repeat(300 << 10)).commit();
      }
      SteppedSource.patiently().until(() -> spillFiles().size() > 1);
      for (Path file : spillFiles()) {
        Files.delete(file);
      }
    }

    source.deliverUntil(
        () -> {
          owner.poll(source.emitted::add);
          return owner.outbox.contains(new Transport.Failing());
        });

    assertThatThrownBy(source::checkpoint).hasMessageContaining("cannot read back a file");
    source.deliver();
    assertThatThrownBy(() -> owner.poll(source.emitted::add))
        .hasMessageContaining("cannot read back a file");
  }

  @ParameterizedTest
  @CsvSource({
    "INITIAL, LATEST, false, 4",
    "INITIAL, LATEST, true, 4",
    "LATEST, INITIAL, false, 0",
    "LATEST, INITIAL, true, 0"
  })
  void aRestoreBeforeTheTablesOpenOwesWhatTheStartDid(
      Startup first, Startup second, boolean catalogRead, int rows) throws Exception {
    start(first, "shop.*", null);
    if (catalogRead) {
      awaitSent(Messages.SchemaResolved.class);
    }

    start(second, "shop.*", source.checkpoint());

    assertThat(existingRowsOnceCaughtUp()).isEqualTo(rows);
  }

  @Test
  void soDoesOneBeforeAnAddedTableOpens() throws Exception {
    start(Startup.LATEST, "shop.other", null);
    assertThat(existingRowsOnceCaughtUp()).isZero();
    start(Startup.INITIAL, "shop.*", source.checkpoint());
    awaitSent(Messages.SchemaResolved.class);

    start(Startup.LATEST, "shop.*", source.checkpoint());

    assertThat(existingRowsOnceCaughtUp()).isEqualTo(ROWS);
  }

  @Test
  void aNameThatRetiresJustBeforeACheckpointRetiresAfterItsRestore() throws Exception {
    start(Startup.LATEST, "shop.*", null);
    long dropped = table.drop();
    source.deliverUntil(
        () -> {
          source.poll();
          source.complete(source.checkpoint());
          return source.checkpoint().enumerator().globalCheckpoint() >= dropped;
        });
    Checkpoint beforeTheNextPoll = source.checkpoint();
    assertThat(source.emitted).doesNotContain(new TableRetired(NAME));

    start(Startup.LATEST, "shop.*", beforeTheNextPoll);
    source.runUntil(() -> source.emitted.contains(new TableRetired(NAME)));

    assertThat(source.checkpoint().readers().values()).allMatch(List::isEmpty);
  }

  @Test
  void aCheckpointFromBeforeTheAdmissionRestoresUnderANewSubmission() throws Exception {
    start(Startup.INITIAL, "shop.*", null);
    Checkpoint early = checkpointBeforeTheAdmission();
    source.complete(early);
    source.deliverUntil(() -> !cluster.gc().servicePoints().isEmpty());

    epoch = cluster.now();
    start(Startup.INITIAL, "shop.*", early);

    assertThat(existingRowsOnceCaughtUp()).isEqualTo(ROWS);
  }

  @Test
  void suchACheckpointIsNoWayRoundALiveFeed() throws Exception {
    cluster.gc().setServicePoint("tideline-feed." + (epoch - 1), startTs - 1, Duration.ofHours(1));
    start(Startup.INITIAL, "shop.*", null);
    Checkpoint early = checkpointBeforeTheAdmission();

    epoch = cluster.now();
    start(Startup.INITIAL, "shop.*", early);

    assertThatThrownBy(this::existingRowsOnceCaughtUp).hasStackTraceContaining("Feed feed exists");
  }

  /** The enumerator learns the outcome of its admission only when the test delivers its mail. */
  private Checkpoint checkpointBeforeTheAdmission() throws Exception {
    Checkpoint early = source.checkpoint();
    assertThat(early.enumerator().admitted()).isFalse();
    return early;
  }

  private void start(Startup startup, String filter, Checkpoint from) throws Exception {
    if (source != null) {
      source.close();
    }
    FeedConfig config =
        FeedConfig.parse(
            "The config", "event-store-memory = '16kb'\nfilter.rules = ['" + filter + "']");
    source =
        new SteppedSource(
            new TidbSource(
                new SourceSettings(
                    "feed",
                    epoch,
                    new ClusterAccess(List.of(cluster.pdAddresses().split(",", -1)), null),
                    Simulation.CLUSTER_ID,
                    new ReadRange(startup, startTs, ReadRange.ENDLESS),
                    config.tables(),
                    config.limits(),
                    StartOptions.plain(),
                    FlagRemedies.INSTANCE,
                    RunListener.None.INSTANCE)),
            READERS,
            from);
    source.configuration.set(CoreOptions.TMP_DIRS, tmp.toString());
    source.startTasks();
  }

  private List<Path> spillFiles() {
    return Stream.of(tmp.toFile().listFiles())
        .map(store -> new File(store, "blocks").listFiles())
        .filter(Objects::nonNull)
        .flatMap(Stream::of)
        .map(File::toPath)
        .toList();
  }

  private void awaitSent(Class<?> type) {
    source.deliverUntil(() -> source.sent.stream().anyMatch(type::isInstance));
  }

  private int existingRowsOnceCaughtUp() {
    long now = cluster.now();
    source.runUntil(
        () ->
            source.emitted.stream()
                .anyMatch(event -> event instanceof Progress at && at.globalCheckpoint() > now));
    return source.emitted.stream()
        .mapToInt(event -> event instanceof SnapshotBatch batch ? batch.rows().size() : 0)
        .sum();
  }
}
