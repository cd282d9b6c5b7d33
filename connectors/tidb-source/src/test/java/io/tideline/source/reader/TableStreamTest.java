package io.tideline.source.reader;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tideline.codec.CodecException;
import io.tideline.codec.catalog.SchemaChange;
import io.tideline.codec.catalog.TableDefinition;
import io.tideline.codec.key.RecordKeys;
import io.tideline.source.event.TableBatch;
import io.tideline.source.split.DdlBarrier;
import io.tideline.source.split.Errand;
import io.tideline.source.split.Handover;
import io.tideline.source.split.KeySpans;
import io.tideline.source.split.Need;
import io.tideline.source.split.Owed;
import io.tideline.source.split.ScheduledChange;
import io.tideline.source.split.SnapshotId;
import io.tideline.source.split.TableRanges;
import io.tideline.source.split.TableSplit;
import io.tideline.source.split.TableSplit.Snapshot;
import io.tideline.source.transport.Messages;
import io.tideline.state.Position;
import io.tideline.state.store.EventStore;
import io.tideline.state.store.TableLog;
import io.tideline.tikv.KeyRange;
import io.tideline.tikv.Tso;
import io.tideline.tikv.feed.CommittedWrite;
import io.tideline.tikv.feed.FeedListener;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TableStreamTest {
  private static final long LATE = 1_000;

  @TempDir Path dir;
  private final Map<Long, FeedListener> pulling = new HashMap<>();
  private final Map<Long, Long> pulledFrom = new HashMap<>();
  private TableStream feed;
  private Position lastEmitted;
  private final DdlBarriers barriers = new DdlBarriers();
  private boolean sendsExistingRows;
  private boolean woken;
  private long schemaTs;
  private long endTs = Long.MAX_VALUE;

  @Test
  void pullsFromTheLaterOfItsSplitAndTheGlobalCheckpoint() {
    open(new TableSplit("t", 10, Position.afterRowsAt(10), Snapshot.NONE), 50);
    change(50, 1L);
    assertThat(drain(50)).isEmpty();

    open(new TableSplit("t", 70, Position.afterRowsAt(10), Snapshot.NONE), 50);
    change(50, 1L);
    change(60, 2L);
    assertThat(drain(69)).isEmpty();
    assertThat(pulledFrom).doesNotContainKey(2L);
    assertThat(drain(70)).isEmpty();

    assertThat(pulledFrom).isEqualTo(Map.of(1L, 50L, 2L, 70L));
  }

  @Test
  void aStaleGlobalCheckpointCannotTakeAPullerBack() {
    barriers.onGlobalCheckpoint(50);
    open(new TableSplit("t", 10, Position.afterRowsAt(10), Snapshot.NONE), 40);
    change(40, 1L);
    assertThat(drain(50)).isEmpty();
    assertThat(pulledFrom).isEqualTo(Map.of(1L, 50L));
  }

  @Test
  void rowsWaitForEveryPartitionAndForTheSchema() {
    start(1L, 2L);
    write(1, 30, 1);
    write(2, 20, 1);
    pulling.get(1L).onResolved(40);
    assertThat(drain(LATE)).isEmpty();

    pulling.get(2L).onResolved(40);
    assertThat(drain(25)).containsExactly("row 20");
    assertThat(feed.position(schemaTs)).isEqualTo(25);
    assertThat(drain(LATE)).containsExactly("row 30");
    assertThat(feed.position(schemaTs)).isEqualTo(40);
  }

  @Test
  void aQuietTableMovesWithoutPollsButNeverPastARowOrAChange() {
    start(1L);
    pulling.get(1L).onResolved(30);
    assertThat(woken).isFalse();
    assertThat(feed.position(20)).isEqualTo(20);
    assertThat(feed.checkpoint(LATE)).isEqualTo(30);

    write(1, 35, 1);
    assertThat(woken).isTrue();
    pulling.get(1L).onResolved(40);
    assertThat(feed.checkpoint(LATE)).isEqualTo(30);
    assertThat(drain(45)).containsExactly("row 35");

    change(50, 1L);
    pulling.get(1L).onResolved(60);
    assertThat(feed.checkpoint(LATE)).isEqualTo(40);
    assertThat(drain(LATE)).containsExactly("change 50");
  }

  @Test
  void aChangeFollowsTheRowsOfItsOwnCommitTs() {
    start(1L);
    write(1, 21, 1);
    write(1, 20, 1);
    change(20, 1L);
    pulling.get(1L).onResolved(30);

    assertThat(drain(LATE)).containsExactly("row 20", "change 20", "row 21");
  }

  @Test
  void aTableThatLeavesTheFilterSaysSoBehindItsLastRows() {
    start(1L);
    write(1, 15, 1);
    write(1, 25, 1);
    feed.add(
        new ScheduledChange(new SchemaChange("t", 20, null, null), List.of(), new Errand.Leave()));
    pulling.get(1L).onResolved(30);

    assertThat(drain(LATE)).containsExactly("row 15", "LEAVES 20");
    assertThat(pulling).isEmpty();
  }

  @Test
  void anIdThatLeavesTakesItsLaterRowsAlong() {
    start(1L);
    write(1, 15, 1);
    write(1, 25, 1);
    change(20, 2L);
    pulling.get(1L).onResolved(30);
    assertThat(drain(LATE)).containsExactly("row 15", "change 20");
    assertThat(pulling).containsOnlyKeys(2L);
    assertThat(pulledFrom).containsEntry(2L, 20L);

    write(2, 26, 1);
    pulling.get(2L).onResolved(30);
    assertThat(drain(LATE)).containsExactly("row 26");
  }

  @Test
  void aHalfSentTransactionCountsAsJustBelowItsCommit() {
    start(1L);
    write(1, 20, 5_000);
    pulling.get(1L).onResolved(30);

    TableBatch first = feed.poll(LATE);
    assertThat(first.rows()).hasSizeBetween(1, 4_999);
    assertThat(feed.position(schemaTs)).isEqualTo(19);
    assertThat(feed.split().startTs()).isEqualTo(19);

    lastEmitted = feed.split().lastEmitted();
    assertThat(drain(LATE)).hasSize(5_000 - first.rows().size());
    assertThat(feed.position(schemaTs)).isEqualTo(30);
  }

  @Test
  void aDroppedNameRetiresOnlyOnceNoRestoreCanReplayIt() {
    start(1L);

    feed.add(new ScheduledChange(new SchemaChange("t", 20, null, null), List.of()));
    pulling.get(1L).onResolved(20);
    assertThat(drain(LATE)).containsExactly("change 20");

    assertThat(pulling).isEmpty();
    barriers.onGlobalCheckpoint(19);
    assertThat(feed.canRetire()).isFalse();
    barriers.onGlobalCheckpoint(20);
    assertThat(feed.canRetire()).isTrue();
  }

  @Test
  void aChangeWaitsForOtherNamesWithItsOwnRowsOut() {
    start(1L);
    write(1, 20, 1);
    feed.add(
        new ScheduledChange(
            new SchemaChange("t", 20, null, null), List.of(new DdlBarrier("u", 20, true))));
    pulling.get(1L).onResolved(30);

    assertThat(drain(LATE)).containsExactly("row 20");
    assertThat(feed.barrier()).isEqualTo(new DdlBarrier("t", 20, false));
    assertThat(feed.position(schemaTs)).isEqualTo(19);
    assertThat(feed.split().startTs()).isEqualTo(19);
    barriers.add(new DdlBarrier("u", 20, false));
    assertThat(drain(LATE)).isEmpty();
    barriers.add(new DdlBarrier("u", 20, true));
    assertThat(drain(LATE)).containsExactly("change 20");
    assertThat(feed.barrier().covers(new DdlBarrier("t", 20, true))).isTrue();
  }

  @Test
  void theFeedOpensWhereTheSnapshotWasReadAndOnlyOnceItIsDone() {
    sendsExistingRows = true;
    start(1L);
    SnapshotId snapshot = new SnapshotId("t", 11);
    assertThat(feed.takeNeed()).isEqualTo(new Need.Rows(snapshot, null));
    move(11, Snapshot.RUNNING, KeySpans.NONE);
    assertThat(drain(LATE)).isEmpty();
    assertThat(feed.takeNeed()).isNull();
    assertThat(pulling).isEmpty();
    assertThat(feed.position(schemaTs)).isLessThanOrEqualTo(10);

    move(11, Snapshot.DONE, KeySpans.NONE);
    assertThat(pulledFrom.remove(1L)).isEqualTo(11);
    assertThat(drain(LATE)).containsExactly("whole through 11");

    open(feed.split(), 10);
    change(10, 1L);
    assertThat(drain(10)).containsExactly("whole through 11");
    assertThat(pulledFrom).as("after a restore").containsEntry(1L, 11L);
  }

  @Test
  void aDefinitionThatCannotBeReadEndsTheJob() {
    start(1L);
    TableDefinition damaged = new TableDefinition("db", "{".getBytes(UTF_8), List.of(1L));
    feed.add(new ScheduledChange(new SchemaChange("t", 20, damaged, null), List.of()));
    pulling.get(1L).onResolved(30);

    assertThatThrownBy(() -> drain(LATE))
        .isInstanceOf(SuppressRestartsException.class)
        .hasCauseInstanceOf(CodecException.class);
  }

  @Test
  void saysWhatHoldsItBack() {
    start(1L, 2L);
    write(1, 25, 1);
    pulling.get(1L).onResolved(40);
    pulling.get(2L).onResolved(30);
    assertThat(feed.holder(LATE)).contains("wait for the operators after the source");
    drain(20);
    assertThat(feed.holder(20)).startsWith("the schema feed is resolved up to 20");
    drain(LATE);
    assertThat(feed.holder(LATE)).isEqualTo("the regions of 2");

    feed.add(
        new ScheduledChange(
            new SchemaChange("t", 35, null, null), List.of(new DdlBarrier("u", 35, true))));
    pulling.get(2L).onResolved(40);
    drain(LATE);
    assertThat(feed.holder(LATE)).isEqualTo("its DDL at 35 waits until a checkpoint has u there");
  }

  @Test
  void aStallNamesTheSlowestTablesOnly() {
    List<TableStream> tables = new ArrayList<>();
    for (int second : new int[] {95, 50, 20, 60, 40, 30}) {
      long ts = Tso.of(second * 1000L, 1);
      open(new TableSplit("t" + second, ts, Position.afterRowsAt(ts), Snapshot.RUNNING), 0);
      tables.add(feed);
    }
    Stalls stalls = new Stalls(tables, Duration.ofSeconds(1), () -> 100_000);
    stalls.onSchemaResolved(Tso.of(99_000, 0), Long.MAX_VALUE);

    assertThat(stalls.describe())
        .isEqualTo(
            "t20 is 80 s behind: %1$s. t30 is 70 s behind: %1$s. t40 is 60 s behind: %1$s. Others that are behind: 2."
                .formatted("its snapshot is being read and sent"));
    assertThat(stalls.resolvedLagMillis()).isEqualTo(1000);
    stalls.onSchemaResolved(Tso.of(20_000, 0), Tso.of(20_000, 0));
    assertThat(stalls.describe()).as("at the target").isEmpty();
  }

  @Test
  void betweenSlicesOnlyTheChangesOfFinishedRangesFlowThroughOneSubscription() {
    loadAllBut(rowsFrom(1, 2));
    FeedListener subscription = pulling.get(1L);
    write(1, 20, 4);
    write(1, 40, 4);
    subscription.onResolved(50);
    assertThat(feed.takeNeed()).isEqualTo(new Need.Turn("t"));
    feed.onTurn(30);
    assertThat(drain(LATE)).containsExactly("row 20", "row 20", "BEGINS 30");
    assertThat(feed.position(schemaTs)).isLessThanOrEqualTo(30);

    move(31, Snapshot.DONE, rowsFrom(1, 3));
    assertThat(drain(LATE)).containsExactly("ENDS_PARTIAL 31", "row 40", "row 40", "row 40");
    assertThat(pulling).containsEntry(1L, subscription);
  }

  @Test
  void theLastSliceStandsAtTheTargetAndReplacesOnlyItsOwnCommitsThere() {
    endTs = 30;
    loadAllBut(rowsFrom(1, 1));
    write(1, 30, 3);
    pulling.get(1L).onResolved(40);
    assertThat(drain(30)).containsExactly("BEGINS 29");

    move(30, Snapshot.DONE, KeySpans.NONE);
    TableSplit stored = feed.split();
    assertThat(drain(30)).containsExactly("row 30", "ENDS_WHOLE 30");
    assertThat(feed.split().load().wholeFrom()).isEqualTo(30);

    open(stored, 28);
    change(28, 1L);
    assertThat(drain(30)).isEmpty();
    write(1, 30, 3);
    pulling.get(1L).onResolved(40);
    assertThat(drain(30)).as("after a restore").containsExactly("row 30", "ENDS_WHOLE 30");
  }

  @Test
  void repartitioningWaitsForAllThatIsOwed() {
    loadAllBut(rowsFrom(1, 1));
    change(30, 2L);
    pulling.get(1L).onResolved(40);
    assertThat(drain(LATE)).containsExactly("BEGINS 29");

    move(30, Snapshot.DONE, KeySpans.NONE);
    assertThat(drain(LATE)).containsExactly("ENDS_WHOLE 30", "change 30");
  }

  @Test
  void owedRangesGoWithTheirPhysicalIds() {
    loadAllBut(rowsFrom(1, 1));
    KeySpans theirs = rowsFrom(2, 2);
    barriers.add(
        new Handover(
            30,
            KeySpans.of(List.of(TableRanges.rowsOf(2))),
            new Owed(theirs, theirs, false, true)));
    feed.add(
        new ScheduledChange(new SchemaChange("t", 30, table(2L), null, true, false), List.of()));
    pulling.get(1L).onResolved(40);
    assertThat(drain(LATE)).containsExactly("change 30");
    assertThat(feed.split().load().handovers())
        .extracting(handed -> handed.owed().unread())
        .containsExactly(rowsFrom(1, 1));

    write(2, 35, 4);
    pulling.get(2L).onResolved(40);
    assertThat(drain(LATE)).containsExactly("row 35", "row 35");
  }

  private void loadAllBut(KeySpans rest) {
    sendsExistingRows = true;
    start(1L);
    move(11, Snapshot.DONE, rest);
    assertThat(drain(10)).containsExactly("ENDS_PARTIAL 11");
  }

  private void move(long sliceTs, Snapshot phase, KeySpans unread) {
    feed.onSnapshot(
        new Messages.SnapshotMoved(new SnapshotId("t", sliceTs), phase, unread, !unread.isEmpty()));
  }

  private static KeySpans rowsFrom(long id, long row) {
    return KeySpans.of(List.of(KeyRange.of(key(id, row), RecordKeys.end(id))));
  }

  private static byte[] key(long id, long row) {
    byte[] prefix = RecordKeys.start(id);
    return ByteBuffer.allocate(prefix.length + 8).put(prefix).putLong(row).array();
  }

  private static TableDefinition table(Long... ids) {
    return new TableDefinition("db", "{\"name\": \"t\"}".getBytes(UTF_8), List.of(ids));
  }

  private void start(Long... ids) {
    open(TableSplit.opening("t", 10, sendsExistingRows), 10);
    change(10, ids);
    assertThat(drain(10)).containsExactly("change 10");
  }

  private void open(TableSplit split, long globalCheckpoint) {
    Puller puller =
        (id, keys, startTs, listener) -> {
          pulling.put(id, listener);
          pulledFrom.put(id, startTs);
          return new Puller.Pull(() -> pulling.remove(id), () -> "the regions of " + id);
        };
    barriers.onGlobalCheckpoint(globalCheckpoint);
    TableLog log = new EventStore(Long.MAX_VALUE, Long.MAX_VALUE, dir).newLog();
    feed = new TableStream(split, endTs, barriers, puller, log, table -> woken = true);
    lastEmitted = split.lastEmitted();
  }

  private void change(long ts, Long... ids) {
    feed.add(new ScheduledChange(new SchemaChange("t", ts, table(ids), null), List.of()));
  }

  private void write(long id, long commitTs, int rows) {
    List<CommittedWrite> writes = new ArrayList<>();
    for (int row = 0; row < rows; row++) {
      writes.add(new CommittedWrite(commitTs - 1, commitTs, key(id, row), new byte[10], null));
    }
    pulling.get(id).onWrites(writes);
  }

  /** Polls as the reader does, only when woken, and checks that the batches form a chain. */
  private List<String> drain(long schemaResolvedTs) {
    schemaTs = schemaResolvedTs;
    List<String> emitted = new ArrayList<>();
    for (woken = true; woken; ) {
      woken = false;
      TableBatch batch = feed.poll(schemaResolvedTs);
      if (batch != null) {
        assertThat(batch.previous()).isEqualTo(lastEmitted);
        batch.rows().forEach(row -> emitted.add("row " + row.position().commitTs()));
        if (batch.change() != null) {
          emitted.add("change " + batch.change().commitTs());
        } else if (batch.slice() != null) {
          emitted.add(batch.slice().kind() + " " + batch.completeThrough());
        } else if (batch.rows().isEmpty()) {
          emitted.add("whole through " + batch.completeThrough());
        }
        lastEmitted = feed.split().lastEmitted();
      }
    }
    return emitted;
  }
}
