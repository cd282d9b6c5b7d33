package io.tideline.e2e.conformance;

import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.tideline.codec.catalog.DdlJob;
import io.tideline.codec.key.MetaKeys;
import io.tideline.codec.key.RecordKeys;
import io.tideline.codec.schema.TableInfo;
import io.tideline.tikv.KeyRange;
import io.tideline.tikv.cluster.TikvCluster;
import io.tideline.tikv.feed.ChangeLogClient;
import io.tideline.tikv.feed.CommittedWrite;
import io.tideline.tikv.feed.FeedListener;
import io.tideline.tikv.kv.SnapshotScanner;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Follows the catalog's keys and the DDL job table with the bare client. */
final class MetaWatch implements AutoCloseable {
  record Step(CommittedWrite write, boolean hasJobRow) {
    int stateOfLastColumn() throws IOException {
      JsonNode columns = new ObjectMapper().readTree(write.value()).required("cols");
      return columns.get(columns.size() - 1).required("state").asInt();
    }
  }

  private static final class Log implements FeedListener {
    final List<CommittedWrite> writes = new CopyOnWriteArrayList<>();
    volatile long resolvedTs;

    @Override
    public void onWrites(List<CommittedWrite> more) {
      writes.addAll(more);
    }

    @Override
    public void onResolved(long ts) {
      resolvedTs = ts;
    }
  }

  private final TikvCluster tikv;
  private final ChangeLogClient feed;
  private final Log meta = new Log();
  private final Log jobs = new Log();
  private volatile Throwable failure;

  MetaWatch(TikvCluster tikv, long startTs) {
    this.tikv = tikv;
    feed = new ChangeLogClient(tikv, ChangeLogClient.DEFAULT_STALL_LIMIT, cause -> failure = cause);
    feed.subscribe(KeyRange.of(MetaKeys.catalogStart(), MetaKeys.catalogEnd()), startTs, meta);
    feed.subscribe(
        KeyRange.of(RecordKeys.start(DdlJob.TABLE_ID), RecordKeys.end(DdlJob.TABLE_ID)),
        startTs,
        jobs);
  }

  List<Step> stepsOf(String table, long upTo) {
    await()
        .dontCatchUncaughtExceptions()
        .atMost(Duration.ofMinutes(2))
        .until(() -> failure != null || Math.min(meta.resolvedTs, jobs.resolvedTs) >= upTo);
    if (failure != null) {
      throw new AssertionError(failure);
    }
    return meta.writes.stream()
        .filter(write -> MetaKeys.parse(write.key()) instanceof MetaKeys.TableKey)
        .filter(
            write -> write.value() != null && TableInfo.parse(write.value()).name().equals(table))
        .sorted(Comparator.comparingLong(CommittedWrite::commitTs))
        .map(
            write ->
                new Step(
                    write,
                    jobs.writes.stream().anyMatch(job -> job.commitTs() == write.commitTs())))
        .toList();
  }

  /** What a snapshot read gives for the step's key. */
  byte[] scan(Step step, long ts) {
    byte[] key = step.write().key();
    List<byte[]> values = new ArrayList<>();
    new SnapshotScanner(tikv, ts)
        .scan(
            KeyRange.of(key, Arrays.copyOf(key, key.length + 1)),
            (found, value) -> values.add(value));
    return values.get(0);
  }

  @Override
  public void close() {
    feed.close();
  }
}
