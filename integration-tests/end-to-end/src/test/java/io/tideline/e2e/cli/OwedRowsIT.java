package io.tideline.e2e.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.tideline.e2e.Checkout;
import io.tideline.e2e.SimulatedFeedTest;
import io.tideline.harness.flink.StandaloneFlink;
import io.tideline.simulator.core.Hold;
import io.tideline.simulator.tidb.Transaction;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Takes a feed through a drawn sequence of commands and failures, with gc-ttl at its shortest.
 * After each move the topic must hold just what is owed. Odd seeds create the feed with its
 * existing rows, and even ones without.
 */
class OwedRowsIT extends SimulatedFeedTest {
  private enum Move {
    FAIL,
    CHANGE_FILTER,
    RESNAPSHOT,
    LOAD_SLOWLY,
    OVERWRITE_AND_CANCEL,
    LOWER_TARGET,
    FINISH_AND_CHANGE_FILTER
  }

  private static final int SLOW_ROWS = 2000;
  private static final int TIMED_OUT = 6;

  @TempDir(cleanup = CleanupMode.ON_SUCCESS)
  static Path dir;

  private static StandaloneFlink flink;
  private static Tideline tideline;

  private final List<Owed> tables = new ArrayList<>();
  private final List<String> history = new ArrayList<>();
  private Random random;
  private boolean initial;

  /** Whether the filter takes the last table too. */
  private boolean wide;

  private long nextId = SLOW_ROWS;

  @BeforeAll
  static void startFlink() throws Exception {
    flink =
        StandaloneFlink.builder(dir, Checkout.FLINK_JARS)
            .library(Checkout.JOB_JAR)
            .config("execution.checkpointing.dir", "file:" + dir.resolve("state"))
            .config("execution.checkpointing.interval", "150ms")
            .config("restart-strategy.type", "fixed-delay")
            .config("restart-strategy.fixed-delay.attempts", "100")
            .config("restart-strategy.fixed-delay.delay", "100ms")
            .config("web.refresh-interval", "50ms")
            .start();
    tideline = new Tideline(dir.resolve("unpacked"));
    tideline.environment.put("TIDELINE_FLINK", flink.webUrl());
    System.setProperty("tideline.jar", flink.manifestOf(Checkout.JOB_JAR).toString());
  }

  @AfterAll
  static void stopFlink() {
    flink.close();
  }

  static LongStream furtherSeeds() {
    return LongStream.rangeClosed(2, Long.getLong("tideline.seeds", 6));
  }

  @Test
  void noRowIsSkippedOrRepeated() throws Exception {
    play(1);
  }

  @Tag("long")
  @ParameterizedTest
  @MethodSource("furtherSeeds")
  void norInOtherSequences(long seed) throws Exception {
    play(seed);
  }

  private void play(long seed) throws Exception {
    random = new Random(seed * 0x9E3779B97F4A7C15L);
    initial = seed % 2 == 1;
    history.add("seed " + seed);
    List<Move> moves = new ArrayList<>(List.of(Move.values()));
    Collections.shuffle(moves, random);
    create();
    for (Move move : moves) {
      history.add(move.name());
      make(move);
      write(captured());
      settle();
      tables.forEach(owed -> owed.assertPaidBy(feed.rows(), history.toString()));
      cluster.gc().collect();
    }
    call("remove").ok();
  }

  private void make(Move move) throws Exception {
    switch (move) {
      case FAIL -> {
        write(captured());
        flink.failTask(feed.job(), random.nextInt(100));
      }
      case CHANGE_FILTER -> {
        stop();
        changeFilter();
        write(captured());
        resume();
      }
      case RESNAPSHOT -> {
        write(captured());
        stop();
        write(captured());
        Owed again = captured().get(random.nextInt(captured().size()));
        again.addRowsOfNow();
        resume("--resnapshot=shop." + again.table.name());
      }
      case LOAD_SLOWLY -> loadSlowly();
      case OVERWRITE_AND_CANCEL -> overwriteAndCancel();
      case LOWER_TARGET -> lowerTarget();
      case FINISH_AND_CHANGE_FILTER -> {
        stop();
        if (wide) {
          changeFilter();
        }
        update("--target-ts=" + write(captured()));
        resume();
        awaitState("finished");
        changeFilter();
        write(captured());
        update("--target-ts=0");
        resume();
      }
    }
  }

  private void create() throws Exception {
    createTables(3).forEach(table -> tables.add(new Owed(table, cluster.ledger())));
    tables.forEach(
        owed -> insert(owed.table, 0, tables.indexOf(owed) == 0 ? SLOW_ROWS : 5).commit());
    if (initial) {
      captured().forEach(Owed::addRowsOfNow);
    }
    follow(
        call(
            "create",
            "--json",
            "--pd=" + cluster.pdAddresses(),
            "--sink-uri=kafka://%s/%s?protocol=canal-json&enable-tidb-extension=true"
                .formatted(stack.kafka.bootstrapServers(), feed.topic),
            "--startup=" + (initial ? "initial" : "latest"),
            config("")));
    settle();
  }

  /** By PD's clock the load takes longer than gc-ttl, and it is interrupted. */
  private void loadSlowly() throws Exception {
    stop();
    update(config("snapshot-rate = '2kb'"));
    int before = feed.rows().size();
    resume(overwrite(true));
    // The job ages its progress by its own clock. These rows take over 10 s, so an entry of more
    // than 50 s after them shows that the load has counted.
    await("a part of the load", () -> feed.rows().size() > before + 700);
    for (int round = 0; round < 3; round++) {
      cluster.advanceClock(Duration.ofSeconds(25));
      await(
          "the load to count as progress",
          () ->
              feed.positionsIn(cluster.gc().servicePoints()).keySet().stream()
                  .anyMatch(entry -> cluster.gc().timeToLive(entry).toSeconds() > 50));
      cluster.gc().collect();
    }
    assertThat(feed.rows().size())
        .as("rows while the load counts as progress")
        .isLessThan(before + SLOW_ROWS);
    write(captured());
    stop();
    update(config(""), "--parallelism=" + (1 + random.nextInt(2)));
    resume();
  }

  /** The other way than the feed was created, and only as far as a checkpoint without tables. */
  private void overwriteAndCancel() throws Exception {
    stop();
    cluster.faults().busyReads(Integer.MAX_VALUE);
    List<String> flags = new ArrayList<>(List.of(overwrite(!initial)));
    flags.add("--timeout=1s");
    call("resume", flags.toArray(String[]::new)).fails(TIMED_OUT, "first checkpoint");
    feed.follow(flink.rest(), query().required("job_id").asText());
    feed.awaitNewCheckpoint();
    feed.cancel();
    cluster.faults().busyReads(0);
    write(captured());
    resume();
  }

  /**
   * To the checkpoint, which one table has passed. GC stays below it, or it would refuse to go on
   * from a finished feed's end, whatever that had repeated.
   */
  private void lowerTarget() throws Exception {
    settle();
    try (Hold silence = cluster.faults().silence(tables.get(0).table)) {
      long ts = write(captured());
      await(
          "rows past the checkpoint",
          () -> feed.rows().stream().anyMatch(row -> row.commitTs() == ts));
      stopWithoutGc();
    }
    // After a cancel, the safe point may show a later checkpoint than the command line knows.
    long checkpoint =
        Math.max(
            query().required("checkpoint_tso").asLong(),
            feed.safePointIn(cluster.gc().servicePoints()) + 1);
    update("--target-ts=" + checkpoint);
    Tideline.Result resumed = call("resume");
    if (resumed.exit() == 0) {
      awaitState("finished");
    } else {
      resumed.fails(1, "--target-ts", "is too early");
    }
    update("--target-ts=0");
    resume();
  }

  /** Only where the feed's position lies after every write, so that what is owed is certain. */
  private void changeFilter() throws Exception {
    wide = !wide;
    if (wide && initial) {
      tables.get(2).addRowsOfNow();
    }
    update(config(""));
  }

  /** Skips a commit, as the command says it may. */
  private String[] overwrite(boolean withRows) {
    write(List.of());
    if (withRows) {
      captured().forEach(Owed::addRowsOfNow);
    }
    return new String[] {
      "--overwrite-checkpoint-ts=now",
      "--startup=" + (withRows ? "initial" : "latest"),
      "--no-confirm"
    };
  }

  private List<Owed> captured() {
    return tables.subList(0, wide ? 3 : 2);
  }

  /** Commits to every table. */
  private long write(List<Owed> owing) {
    Transaction transaction = cluster.begin();
    for (Owed owed : tables) {
      List<Object> keys = owed.table.keys();
      transaction
          .delete(owed.table, keys.get(0))
          .update(owed.table, keys.get(1 + random.nextInt(keys.size() - 1)), "note", "at " + nextId)
          .insert(owed.table, nextId++, "new");
    }
    long ts = transaction.commit();
    owing.forEach(owed -> owed.addCommit(ts));
    return ts;
  }

  private void settle() {
    feed.awaitWatermark(cluster.now());
  }

  private void stop() throws Exception {
    stopWithoutGc();
    cluster.gc().collect();
  }

  private void stopWithoutGc() throws Exception {
    if (random.nextBoolean()) {
      call("pause").ok();
    } else {
      history.add("cancel");
      feed.cancel();
    }
  }

  private void resume(String... flags) throws Exception {
    follow(
        call(
            "resume", Stream.concat(Stream.of("--json"), Stream.of(flags)).toArray(String[]::new)));
  }

  private void update(String... flags) throws Exception {
    call(
            "update",
            Stream.concat(Stream.of("--no-confirm"), Stream.of(flags)).toArray(String[]::new))
        .ok();
  }

  private String config(String more) throws Exception {
    String text =
        "gc-ttl = '1m'\ngc-retention = '0s'\nfilter.rules = ['shop.%s']\n%s"
            .formatted(wide ? "*" : "t[01]", more);
    return "--config=" + Files.writeString(dir.resolve("feed.toml"), text);
  }

  private void follow(Tideline.Result started) throws Exception {
    assertThat(started.exit()).as("%s after %s", started.err(), history).isZero();
    feed.follow(flink.rest(), started.json().required("job_id").asText());
  }

  private JsonNode query() throws Exception {
    return tideline.call("query", "-c", feed.id, "--json").ok().json();
  }

  private void awaitState(String state) {
    await(state, () -> query().path("state").asText().equals(state));
  }

  private void await(String what, Callable<Boolean> condition) {
    Awaitility.await(what + " after " + history)
        .dontCatchUncaughtExceptions()
        .pollInSameThread()
        .atMost(Duration.ofSeconds(40))
        .until(condition);
  }

  private Tideline.Result call(String command, String... flags) throws Exception {
    history.add(command);
    return tideline.call(
        Stream.concat(Stream.of(command, "-c", feed.id), Stream.of(flags)).toArray(String[]::new));
  }
}
