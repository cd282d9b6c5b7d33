package io.tideline.clienttests;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.simulator.core.Hold;
import io.tideline.simulator.core.Sent;
import io.tideline.simulator.tidb.Transaction;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Transactions of each kind, and in each order of arrival, on regions that stay put. */
class ClientMatchingTest extends ClusterCase {
  @Test
  void deliversEachKindOfCommitWithItsOldValueAndNothingElse() {
    Recorder feed = followLive();
    insert(1, 2, 3);
    sim.begin().pessimistic().update(table, 1, "v", LONG_VALUE).lock(table, 2).commit();
    sim.begin().asyncCommit().delete(table, 1).update(table, 2, "v", "async").commit();
    sim.begin().onePhase().update(table, 3, "id", 4).commit();
    sim.begin().insert(table, 5, "gone").delete(table, 5).commit();
    inserting(sim.begin(), 6).prewrite().rollback();
    inserting(sim.begin(), 7).rollback();
    sim.begin().insert(table, 8, LONG_VALUE).prewrite().heartbeat().commit();

    assertComplete(feed, 9);
    assertThat(feed.repeats()).isZero();
    assertThat(sim.sent(Sent.ONE_PHASE_COMMIT)).isPositive();
  }

  @Test
  void startsJustAboveItsStartTs() {
    long first = insert(1);
    sim.begin().update(table, 1, "v", "second").commit();
    sim.begin().delete(table, 1).commit();
    assertComplete(follow(table, first), 2);
    assertComplete(follow(table, first - 1), 3);
  }

  @Test
  void aCommitAndARollbackOvertakeTheirPrewrites() {
    insert(1);
    Transaction kept = sim.begin().insert(table, 2, LONG_VALUE).delete(table, 1).prewrite();
    Transaction undone = inserting(sim.begin(), 3).prewrite();
    Hold scans = faults.holdScans(table);
    Recorder feed = follow(table, sim.now());
    sim.feeds().awaitScanning(table);
    kept.commit();
    undone.rollback();
    scans.release();

    assertComplete(feed, 2);
    assertThat(sim.sent(Sent.COMMIT_AHEAD_OF_PREWRITE)).isEqualTo(2);
    assertThat(sim.sent(Sent.ROLLBACK_AHEAD_OF_PREWRITE)).isOne();
    assertThat(sim.feeds().checkpoints(table)).hasSize(1);
  }

  @Test
  void aLateSecondaryOfAnEarlierCommitIsDropped() {
    Transaction late = inserting(sim.begin(), 1, 2);
    late.commitPrimary();
    Recorder feed = followLive();
    late.commitSecondaries();
    insert(3);

    assertComplete(feed, 1);
    assertThat(sim.sent(Sent.COMMIT_AT_OR_BELOW_CHECKPOINT)).isOne();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aKeyRewrittenDuringTheScanKeepsItsLastValue(boolean numbered) {
    Consumer<Transaction> flush =
        numbered ? Transaction::prewriteNextGeneration : Transaction::prewrite;
    Transaction pipelined = inserting(sim.begin(), 1);
    flush.accept(pipelined);
    Hold scans = faults.holdScans(table);
    Recorder feed = follow(table, sim.now());
    sim.feeds().awaitScanning(table);
    flush.accept(pipelined.update(table, 1, "v", "rewritten"));
    pipelined.commit();
    scans.release();

    assertComplete(feed, 1);
    assertThat(sim.feeds().checkpoints(table)).hasSize(numbered ? 1 : 2);
  }

  @Test
  void takesAMessageAboveGrpcsDefaultLimit() {
    Recorder feed = followLive();
    sim.begin().insert(table, 1, "x".repeat(5 << 20)).commit();
    assertComplete(feed, 1);
    assertThat(sim.sent(Sent.MESSAGE_ABOVE_4_MIB)).isPositive();
  }
}
