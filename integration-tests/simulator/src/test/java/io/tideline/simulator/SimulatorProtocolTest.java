package io.tideline.simulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnknownFieldSet;
import io.grpc.Status;
import io.tideline.proto.Cdcpb;
import io.tideline.proto.Cdcpb.ChangeDataEvent;
import io.tideline.proto.Cdcpb.ChangeDataRequest;
import io.tideline.proto.Cdcpb.LogType;
import io.tideline.proto.Kvrpcpb;
import io.tideline.proto.Pdpb;
import io.tideline.simulator.core.KeyRange;
import io.tideline.simulator.tidb.Transaction;
import org.junit.jupiter.api.Test;

/** The habits of real servers that a correct client never meets, or cannot show. */
class SimulatorProtocolTest extends SimulatorCase {
  @Test
  void pdAnswersABatchWithItsLastTimestamp() {
    long before = sim.now();
    Pdpb.Timestamp last = wire.tso(200_000);
    assertThat(last.getLogical()).isBetween(0L, (1L << 18) - 1);
    assertThat((last.getPhysical() << 18) + last.getLogical())
        .isBetween(before + 200_000, sim.now());
  }

  @Test
  void pdRefusesAtAFollowerAndForAnotherCluster() {
    Pdpb.GetGCSafePointRequest noClusterId = Pdpb.GetGCSafePointRequest.getDefaultInstance();
    assertThatThrownBy(() -> wire.member(0).getGCSafePoint(noClusterId))
        .hasMessage("UNAVAILABLE: not leader");
    assertThatThrownBy(() -> wire.pd().getGCSafePoint(noClusterId))
        .hasMessageStartingWith("FAILED_PRECONDITION");
  }

  @Test
  void scansInKeyOrderWithTheLockFirstAndTheNewestVersionNext() {
    long first = insert(table, 1, 2);
    long second = sim.begin().update(table, 1, "v", "second").commit();
    long third = sim.begin().update(table, 1, "v", "third").update(table, 2, "v", "third").commit();
    sim.begin().delete(table, 1).prewrite();

    assertThat(wire.changesAfter(rangeOf(table), first))
        .extracting(row -> idOf(row.getKey()), Cdcpb.Row::getType, Cdcpb.Row::getCommitTs)
        .containsExactly(
            tuple(1L, LogType.PREWRITE, 0L),
            tuple(1L, LogType.COMMITTED, third),
            tuple(1L, LogType.COMMITTED, second),
            tuple(2L, LogType.COMMITTED, third));
  }

  @Test
  void aCommitHasNoLongValueAndNoOldValue() {
    insert(table, 1);
    WireFeed feed = live(rangeOf(table));
    sim.begin().update(table, 1, "v", "x".repeat(300)).commit();

    Cdcpb.Row prewrite = feed.nextRows().get(0);
    Cdcpb.Row commit = feed.nextRows().get(0);
    assertThat(prewrite.getValue().size()).isGreaterThan(300);
    assertThat(prewrite.getOldValue().toStringUtf8()).endsWith("row 1");
    assertThat(commit.getType()).isEqualTo(LogType.COMMIT);
    assertThat(commit.getValue().concat(commit.getOldValue()).size()).isZero();
  }

  @Test
  void aBoundThatIsNotEncodedGivesTheWholeRegionAndItsEmptyRows() {
    long start = sim.now();
    insert(table, 1, 9);
    WireFeed feed = wire.open(rangeOf(table));
    feed.send(feed.request(start).setEndKey(table.recordKey(5)));
    assertThat(feed.scanRows()).hasSize(2);

    sim.begin().lock(table, 1).commit();
    assertThat(feed.nextRows()).containsExactly(Cdcpb.Row.getDefaultInstance());
  }

  @Test
  void theFormOfResolvedTsFollowsVersionAndFeatures() {
    WireFeed multiplexed = live(rangeOf(table));
    WireFeed plain = wire.open(rangeOf(table), null);
    plain.send(plain.request(sim.now()));
    WireFeed legacy = wire.open(rangeOf(table), null);
    legacy.send(
        legacy.request(sim.now()).setHeader(Cdcpb.Header.newBuilder().setTicdcVersion("v8.5.7")));

    assertThat(multiplexed.next(ChangeDataEvent::hasResolvedTs).getResolvedTs().getRequestId())
        .isEqualTo(WireFeed.REQUEST_ID);
    assertThat(plain.next(ChangeDataEvent::hasResolvedTs).getResolvedTs().getRequestId()).isZero();
    assertThat(legacy.nextEvent(Cdcpb.Event::hasResolvedTs).getResolvedTs()).isPositive();
    assertThat(wire.open(rangeOf(table), "unheard-of").ended.join().getCode())
        .isEqualTo(Status.Code.UNIMPLEMENTED);
  }

  @Test
  void onlyLocksThatChangeDataHoldTheResolvedTs() {
    insert(table, 1);
    sim.begin().lock(table, 1).prewrite();
    sim.begin().pessimistic().insert(table, 2, "pessimistic");
    Transaction writer = sim.begin().insert(table, 3, "prewritten").prewrite();
    assertThat(live(rangeOf(table)).next(ChangeDataEvent::hasResolvedTs).getResolvedTs().getTs())
        .isEqualTo(writer.startTs());
  }

  @Test
  void aDuplicateLeavesTheOriginalAndADeregistrationEchoes() {
    WireFeed feed = live(rangeOf(table));
    feed.send(feed.request(sim.now()));
    assertThat(feed.nextError().hasDuplicateRequest()).isTrue();
    assertThat(sim.feeds().isLive(table)).isTrue();

    feed.send(feed.request(0).setDeregister(ChangeDataRequest.Deregister.getDefaultInstance()));
    assertThat(feed.nextError().hasRegionNotFound()).isTrue();
    assertThat(sim.feeds().subscriptions(table)).isZero();
  }

  @Test
  void aHalfCloseDropsEverySubscription() {
    WireFeed feed = live(rangeOf(table));
    feed.halfClose();
    assertThat(feed.ended.join().isOk()).isTrue();
    assertThat(sim.feeds().subscriptions(table)).isZero();
  }

  @Test
  void notifyTxnStatusIsAViolation() {
    WireFeed feed = wire.open(rangeOf(table));
    var empty = UnknownFieldSet.Field.newBuilder().addLengthDelimited(ByteString.EMPTY).build();
    feed.send(
        feed.request(0).setUnknownFields(UnknownFieldSet.newBuilder().addField(10, empty).build()));
    feed.ended.join();
    assertThat(sim.takeViolations()).singleElement().asString().contains("notify_txn_status");
  }

  @Test
  void rollingBackALiveTransactionIsAViolation() {
    Transaction live = sim.begin().insert(table, 1, "live").prewrite();
    Pdpb.Region region = wire.regions(rangeOf(table)).get(0);
    wire.store(region)
        .kvResolveLock(
            Kvrpcpb.ResolveLockRequest.newBuilder()
                .setContext(Wire.context(region))
                .setStartVersion(live.startTs())
                .build());
    assertThat(sim.takeViolations()).singleElement().asString().contains("was rolled back");
  }

  @Test
  void aScanReportsLocksInBothFormsAndTakesLimitZeroLiterally() {
    insert(table, 1, 3);
    sim.begin().insert(table, 2, "locked").prewrite();
    Pdpb.Region region = wire.regions(rangeOf(table)).get(0);

    assertThat(wire.page(region, rangeOf(table), sim.now(), 0).getPairsList()).isEmpty();
    assertThat(wire.page(region, rangeOf(table), sim.now(), 9).getPairsList())
        .extracting(pair -> pair.getKey().isEmpty(), Kvrpcpb.KvPair::hasError)
        .containsExactly(tuple(false, false), tuple(true, true), tuple(false, false));
    sim.faults().voidScanPagesOnLocks(1);
    Kvrpcpb.ScanResponse voided = wire.page(region, rangeOf(table), sim.now(), 9);
    assertThat(voided.getError().getLocked().getKey()).isEqualTo(table.recordKey(2));
    assertThat(voided.getPairsList())
        .extracting(Kvrpcpb.KvPair::getError)
        .containsExactly(voided.getError());
  }

  private WireFeed live(KeyRange range) {
    WireFeed feed = wire.open(range);
    feed.send(feed.request(sim.now()));
    feed.scanRows();
    return feed;
  }
}
