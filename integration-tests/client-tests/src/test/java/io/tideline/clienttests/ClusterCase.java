package io.tideline.clienttests;

import static io.tideline.simulator.types.Columns.bigint;
import static io.tideline.simulator.types.Columns.longtext;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.simulator.Faults;
import io.tideline.simulator.SimulatedCluster;
import io.tideline.simulator.tidb.Table;
import io.tideline.simulator.tidb.Transaction;
import io.tideline.tikv.AccessNames;
import io.tideline.tikv.ClusterAccess;
import io.tideline.tikv.KeyRange;
import io.tideline.tikv.TlsFiles;
import io.tideline.tikv.cluster.TikvCluster;
import io.tideline.tikv.feed.ChangeLogClient;
import io.tideline.tikv.kv.SnapshotScanner;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;

/** A strict simulated cluster with one table, and a client of it, anew for each test. */
@Timeout(90)
abstract class ClusterCase {
  static final Duration PATIENCE = Duration.ofSeconds(30);

  /** Too long to be kept inside a lock or a commit record. */
  static final String LONG_VALUE = "x".repeat(300);

  final CompletableFuture<Throwable> failure = new CompletableFuture<>();
  SimulatedCluster sim;
  Faults faults;
  Table table;
  TikvCluster cluster;
  TlsFiles tls;
  Duration stallLimit = ChangeLogClient.DEFAULT_STALL_LIMIT;
  private ChangeLogClient feed;

  @BeforeEach
  void start() {
    start(SimulatedCluster.builder());
  }

  private void start(SimulatedCluster.Builder options) {
    sim = options.resolvedTsInterval(Duration.ofMillis(10)).start();
    faults = sim.faults();
    table = createTable("t");
    cluster = connect(PATIENCE);
  }

  @AfterEach
  void stop() {
    if (feed != null) {
      feed.close();
      feed = null;
    }
    cluster.close();
    sim.close();
  }

  void restart(SimulatedCluster.Builder options) {
    stop();
    start(options);
  }

  /** Knows only a follower of PD. */
  TikvCluster connect(Duration patience) {
    return new TikvCluster(
        new ClusterAccess(
            List.of(sim.pdAddresses().split(",", -1)[0]),
            tls,
            Map.of(),
            new AccessNames("--pd", "--ca", "--cert", "--key")),
        patience);
  }

  Table createTable(String name) {
    return sim.createTable("test", name, bigint("id").primaryKey(), longtext("v"));
  }

  long insert(long... ids) {
    return inserting(sim.begin(), ids).commit();
  }

  Transaction inserting(Transaction transaction, long... ids) {
    for (long id : ids) {
      transaction.insert(table, id, "row " + id);
    }
    return transaction;
  }

  ChangeLogClient feed() {
    if (feed == null) {
      feed = new ChangeLogClient(cluster, stallLimit, failure::complete);
    }
    return feed;
  }

  Recorder follow(Table followed, long startTs) {
    Recorder recorder = new Recorder(followed, startTs);
    recorder.subscription = feed().subscribe(rangeOf(followed), startTs, recorder);
    return recorder;
  }

  /** Follows the table from now on, and waits until its scans are over. */
  Recorder followLive() {
    Recorder recorder = follow(table, sim.now());
    sim.feeds().awaitLive(table);
    return recorder;
  }

  void awaitResolved(Recorder recorder, long ts) {
    until(() -> failure.isDone() || recorder.resolvedTs() >= ts);
    if (failure.isDone()) {
      throw new AssertionError("The feed failed", failure.join());
    }
  }

  /** Waits until the feed has caught up, and compares it with the ledger. */
  void assertComplete(Recorder recorder, int committed) {
    assertComplete(recorder);
    assertThat(recorder.changes()).hasSize(committed);
  }

  void assertComplete(Recorder recorder) {
    awaitResolved(recorder, sim.now());
    assertThat(recorder.breaches()).isEmpty();
    assertThat(recorder.changes())
        .isEqualTo(
            ledger(recorder.table).filter(change -> change.commitTs() > recorder.startTs).toList());
  }

  /** Scans at a version, and compares the rows and their order with the ledger. */
  int assertSnapshot(Table scanned, long version) {
    List<Map.Entry<Long, String>> rows = new ArrayList<>();
    new SnapshotScanner(cluster, version)
        .scan(
            rangeOf(scanned),
            (key, row) -> rows.add(Map.entry(Change.idOf(key), Change.textOf(row))));
    assertThat(rows).isEqualTo(rowsAt(scanned, version));
    return rows.size();
  }

  List<Map.Entry<Long, String>> rowsAt(Table of, long version) {
    Map<Long, String> rows = new TreeMap<>();
    ledger(of)
        .filter(change -> change.commitTs() <= version)
        .forEach(change -> rows.compute(change.id(), (id, old) -> change.after()));
    return List.copyOf(rows.entrySet());
  }

  static KeyRange rangeOf(Table of) {
    return new KeyRange(of.ranges().get(0).start(), of.ranges().get(0).end());
  }

  static void until(Callable<Boolean> condition) {
    Awaitility.await()
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(5))
        .atMost(PATIENCE)
        .until(condition);
  }

  private Stream<Change> ledger(Table of) {
    return sim.ledger().changes().stream()
        .filter(change -> change.table().equals(of.name()))
        .map(Change::of)
        .sorted(Change.ORDER);
  }
}
