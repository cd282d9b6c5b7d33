package io.tideline.e2e.conformance;

import io.tideline.e2e.Feed;
import io.tideline.e2e.LocalStack;
import io.tideline.e2e.recording.Recorder;
import io.tideline.e2e.recording.Recording;
import io.tideline.harness.validate.Scope;
import io.tideline.ledger.Ledger;
import io.tideline.simulator.tidb.Table;
import io.tideline.tikv.cluster.TikvCluster;
import io.tideline.tikv.pd.ServiceSafePoint;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.apache.flink.util.IOUtils;

/** One feed on one scratch database, which leaves nothing behind on the cluster. */
final class Scenario implements AutoCloseable {
  static final Duration GC_TTL = Duration.ofMinutes(30);

  record Delivered(long endTs, Ledger ledger) {}

  final Database db;
  final TikvCluster tikv;
  final Feed feed;
  private final Recorder recorder;
  private final Path recordings;
  private boolean skipsKeyless;

  /**
   * @param recordings where to save the exchanges with the cluster; null for nowhere
   */
  Scenario(LocalStack stack, Database db, Path recordings) throws IOException {
    this.db = db;
    this.recordings = recordings;
    tikv = new TikvCluster(List.of(db.pdAddresses().split(",")), Duration.ofSeconds(30));
    recorder = recordings == null ? null : new Recorder(db.pdAddresses());
    feed = new Feed(stack, recorder == null ? db.pdAddresses() : recorder.pdAddresses());
    feed.config(configFor(db.name(), false));
  }

  static Scope scope(long after, long end) {
    return new Scope(after, end, (database, table) -> !table.startsWith("tmp_"));
  }

  static String configFor(String database, boolean skipsKeyless) {
    return "gc-ttl = '%dm'\nforce-replicate = %s\n[filter]\nrules = ['%s*.*', '!*.tmp_*']"
        .formatted(GC_TTL.toMinutes(), !skipsKeyless, database);
  }

  /** As a feed does by default; and into one partition, whose order a consumer can follow. */
  void skipKeylessTables() {
    skipsKeyless = true;
    feed.config(configFor(db.name(), true))
        .uriParameters("enable-tidb-extension=true&partition-num=1");
  }

  void start() throws Exception {
    feed.from(db.now()).start(2);
  }

  void startWithRowsOf(List<Table> tables) throws Exception {
    feed.from(db.now()).flags("--startup=initial");
    tables.forEach(table -> db.expectRows(table, feed.startTs()));
    feed.start(2);
  }

  void catchUp() {
    feed.awaitWatermark(db.now());
  }

  /** Kafka comes first: a SELECT would clear away locks that the feed must cope with alone. */
  Delivered assertDelivered() {
    long end = db.now();
    feed.awaitWatermark(end);
    Ledger ledger = db.ledger(feed.messages());
    feed.assertHolds(ledger, scope(feed.owedAfter(), end));
    return new Delivered(end, ledger);
  }

  /** For a job that ran once: where a restore goes on from depends on timing. */
  void assertDeliveredAndRecord(String name) throws IOException {
    record(name, assertDelivered());
  }

  void record(String name, Delivered delivered) throws IOException {
    if (recorder != null) {
      new Recording(
              new Recording.Label(
                  db.servers(),
                  db.name(),
                  feed.startTs(),
                  feed.owedAfter() < feed.startTs(),
                  delivered.endTs,
                  skipsKeyless),
              delivered.ledger,
              recorder.tape())
          .save(recordings.resolve(db.servers()).resolve(name + ".jsonl"));
    }
  }

  @Override
  public void close() throws Exception {
    IOUtils.closeAll(this::closeFeed, db);
  }

  /** Leaves the database, which other scenarios may share. */
  void closeFeed() throws Exception {
    IOUtils.closeAll(feed, recorder, this::releaseSafePoints, tikv);
  }

  private void releaseSafePoints() {
    for (String id : db.safePoints().keySet()) {
      if (id.startsWith("tideline-" + feed.id)) {
        new ServiceSafePoint(tikv.pd(), id).release();
      }
    }
  }
}
