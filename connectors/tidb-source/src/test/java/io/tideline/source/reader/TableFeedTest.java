package io.tideline.source.reader;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.codec.catalog.TableChange;
import io.tideline.codec.catalog.TableDefinition;
import io.tideline.codec.key.RecordKeys;
import io.tideline.source.event.TableBatch;
import io.tideline.source.split.TableSplit;
import io.tideline.state.Position;
import io.tideline.state.store.EventStore;
import io.tideline.tikv.feed.CommittedWrite;
import io.tideline.tikv.feed.FeedListener;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TableFeedTest {
  private static final long LATE = 1_000;

  @TempDir Path dir;
  private final Map<Long, FeedListener> pulling = new HashMap<>();
  private final Map<Long, Long> pulledFrom = new HashMap<>();
  private TableFeed feed;
  private Position lastEmitted;
  private boolean woken;

  @Test
  void pullsFromTheLaterOfItsSplitAndTheGlobalCheckpoint() {
    open(new TableSplit("t", 10, Position.afterRowsAt(10)), 50);
    change(50, 1L);
    assertThat(drain(50)).isEmpty();

    open(new TableSplit("t", 70, Position.afterRowsAt(10)), 50);
    change(50, 1L);
    change(60, 2L);
    assertThat(drain(69)).isEmpty();
    assertThat(pulledFrom).doesNotContainKey(2L);
    assertThat(drain(70)).isEmpty();

    assertThat(pulledFrom).isEqualTo(Map.of(1L, 50L, 2L, 70L));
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
    assertThat(feed.releasedTs()).isEqualTo(25);
    assertThat(drain(LATE)).containsExactly("row 30");
    assertThat(feed.releasedTs()).isEqualTo(40);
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
    assertThat(feed.releasedTs()).isEqualTo(19);
    assertThat(feed.split().startTs()).isEqualTo(19);

    lastEmitted = feed.split().lastEmitted();
    assertThat(drain(LATE)).hasSize(5_000 - first.rows().size());
    assertThat(feed.releasedTs()).isEqualTo(30);
  }

  @Test
  void aDroppedNameRetiresOnlyOnceNoRestoreCanReplayIt() {
    start(1L);
    assertThat(feed.canRetire(LATE)).isFalse();
    feed.add(new TableChange("t", 20, null, null));
    pulling.get(1L).onResolved(20);
    assertThat(drain(LATE)).containsExactly("change 20");

    assertThat(pulling).isEmpty();
    assertThat(feed.canRetire(19)).isFalse();
    assertThat(feed.canRetire(20)).isTrue();
  }

  private void start(Long... ids) {
    open(new TableSplit("t", 0, Position.NONE), 10);
    change(10, ids);
    assertThat(drain(10)).containsExactly("change 10");
  }

  private void open(TableSplit split, long globalCheckpoint) {
    Puller puller =
        (id, startTs, listener) -> {
          pulling.put(id, listener);
          pulledFrom.put(id, startTs);
          return () -> pulling.remove(id);
        };
    EventStore.TableLog log = new EventStore(Long.MAX_VALUE, dir).newLog();
    feed = new TableFeed(split, globalCheckpoint, puller, log, table -> woken = true);
    lastEmitted = split.lastEmitted();
  }

  private void change(long ts, Long... ids) {
    feed.add(new TableChange("t", ts, new TableDefinition("db", new byte[0], List.of(ids)), null));
  }

  private void write(long id, long commitTs, int rows) {
    List<CommittedWrite> writes = new ArrayList<>();
    for (int row = 0; row < rows; row++) {
      byte[] prefix = RecordKeys.start(id);
      byte[] key = ByteBuffer.allocate(prefix.length + 8).put(prefix).putLong(row).array();
      writes.add(new CommittedWrite(commitTs - 1, commitTs, key, new byte[10], null));
    }
    pulling.get(id).onWrites(writes);
  }

  /** Polls as the reader does, only when woken, and checks that the batches form a chain. */
  private List<String> drain(long schemaResolvedTs) {
    List<String> emitted = new ArrayList<>();
    for (woken = true; woken; ) {
      woken = false;
      TableBatch batch = feed.poll(schemaResolvedTs);
      if (batch != null) {
        assertThat(batch.previous()).isEqualTo(lastEmitted);
        batch.rows().forEach(row -> emitted.add("row " + row.position().commitTs()));
        if (batch.change() != null) {
          emitted.add("change " + batch.change().commitTs());
        }
        lastEmitted = feed.split().lastEmitted();
      }
    }
    return emitted;
  }
}
