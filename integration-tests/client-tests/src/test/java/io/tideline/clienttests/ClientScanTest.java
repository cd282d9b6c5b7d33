package io.tideline.clienttests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import io.tideline.simulator.core.Sent;
import io.tideline.simulator.tidb.Table;
import io.tideline.simulator.tidb.Transaction;
import io.tideline.tikv.KeyRange;
import io.tideline.tikv.cluster.TikvCluster;
import io.tideline.tikv.kv.SnapshotScanner;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ClientScanTest extends ClusterCase {
  @Test
  void readsOneVersionAcrossPagesAndRegions() {
    long version = insert(LongStream.range(-10, 800).toArray());
    // One region of exactly a page, one empty, and a neighbour that must stay out.
    Table neighbour = createTable("neighbour");
    sim.begin().insert(neighbour, 1, "other").commit();
    faults.merge(table, neighbour);
    LongStream.of(0, 256, 900, 950).forEach(id -> faults.splitAt(table, id));
    long changed = sim.begin().delete(table, 5).update(table, 6, "v", "later").commit();

    assertThat(assertSnapshot(table, version - 1)).isZero();
    assertThat(assertSnapshot(table, version)).isEqualTo(810);
    assertThat(assertSnapshot(table, changed)).isEqualTo(809);
  }

  @Test
  void aStoreWhoseReadsQueueSaysSoWhenAskedAndStillServesThePage() {
    SnapshotScanner scanner = new SnapshotScanner(cluster, insert(1, 2, 3));
    assertThat(scanner.page(rangeOf(table), 2_000, true).busy()).isFalse();
    faults.readsQueueFor(5);

    assertThat(scanner.page(rangeOf(table), 2_000, false).busy()).isFalse();
    SnapshotScanner.Page page = scanner.page(rangeOf(table), 2_000, true);
    assertThat(page.busy()).isTrue();
    assertThat(page.pairs()).hasSize(3);
  }

  @Test
  void regionsChangeBetweenPages() {
    long version = insert(LongStream.range(0, 1000).toArray());
    List<Long> ids = new ArrayList<>();
    SnapshotScanner scanner = new SnapshotScanner(cluster, version);
    for (KeyRange rest = rangeOf(table); !rest.isEmpty(); ) {
      SnapshotScanner.Page page = scanner.page(rest, 2_000);
      assertThat(page.bytes()).isLessThan(2_200);
      rest = page.rest();
      for (SnapshotScanner.Pair pair : page.pairs()) {
        ids.add(Change.idOf(pair.key()));
        if (ids.size() % 200 == 0) {
          faults.staleRegionAnswers(1);
          faults.busyReads(1);
          faults.splitAt(table, ids.size() + 150);
          faults.mergeAt(table, ids.size());
          faults.moveLeader(table);
        }
      }
    }

    assertThat(ids).isEqualTo(LongStream.range(0, 1000).boxed().toList());
    assertThat(sim.sent(Sent.READ_REGION_ERROR)).isPositive();
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 10})
  void seesThroughLocksInBothFormsAndMeetsTheFeed(int voidedPages) {
    insert(1, 2, 3, 4, 5, 6);
    sim.begin().insert(table, 0, "primary").update(table, 2, "v", "below").commitPrimary();
    Transaction above = sim.begin().insert(table, 9, "primary").delete(table, 3).prewrite();
    Transaction running = sim.begin().update(table, 5, "v", LONG_VALUE).prewrite();
    long version = sim.now();
    above.commitPrimary();
    faults.voidScanPagesOnLocks(voidedPages);

    assertThat(assertSnapshot(table, version)).isEqualTo(7);

    assertThat(sim.sent(Sent.KEY_IS_LOCKED)).isPositive();
    running.commit();
    assertComplete(follow(table, version), 3);
  }

  @Test
  void saysWhichTransactionBlocksIt() {
    Transaction blocker = inserting(sim.begin(), 1, 2).prewriteSecondaries();
    try (TikvCluster impatient = connect(Duration.ofMillis(300))) {
      SnapshotScanner scanner = new SnapshotScanner(impatient, sim.now());
      assertThatThrownBy(() -> scanner.scan(rangeOf(table), (key, row) -> {}))
          .hasMessageContaining("blocked by running transaction " + blocker.startTs());
    }
  }

  @Test
  void failsRatherThanSkipARegionThatCannotBeRead() {
    insert(1);
    faults.busyReads(Integer.MAX_VALUE);
    try (TikvCluster impatient = connect(Duration.ofMillis(300))) {
      SnapshotScanner scanner = new SnapshotScanner(impatient, sim.now());
      assertThatThrownBy(() -> scanner.scan(rangeOf(table), (key, row) -> {}))
          .hasMessageContaining("TiKV cannot be read");
    }
  }

  @Test
  void refusesAnUnboundedRange() {
    KeyRange unbounded = new KeyRange(rangeOf(table).start(), ByteString.EMPTY);
    SnapshotScanner scanner = new SnapshotScanner(cluster, sim.now());
    assertThatIllegalArgumentException()
        .isThrownBy(() -> scanner.scan(unbounded, (key, row) -> {}));
  }
}
