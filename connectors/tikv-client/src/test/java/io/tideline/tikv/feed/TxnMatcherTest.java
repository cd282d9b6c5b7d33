package io.tideline.tikv.feed;

import static io.tideline.tikv.feed.Rows.INITIALIZED;
import static io.tideline.tikv.feed.Rows.commit;
import static io.tideline.tikv.feed.Rows.committed;
import static io.tideline.tikv.feed.Rows.deleting;
import static io.tideline.tikv.feed.Rows.generation;
import static io.tideline.tikv.feed.Rows.prewrite;
import static io.tideline.tikv.feed.Rows.rollback;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tideline.proto.Cdcpb.Row;
import io.tideline.tikv.TikvException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class TxnMatcherTest {
  /** Stands for the scratch space running out of room. */
  private static final Row DROP = Row.newBuilder().setStartTs(-1).build();

  @Test
  void joinsACommitWithThePrewriteOfItsOwnKeyAndTransaction() {
    assertThat(
            match(
                INITIALIZED,
                prewrite("a", 1, "old", "new"),
                prewrite("b", 1, "", "b1"),
                prewrite("a", 2, "old", "other"),
                commit("b", 1, 5),
                commit("a", 1, 5)))
        .containsExactly("b@5 none>b1", "a@5 old>new");
  }

  @Test
  void aCommitWaitsForThePrewriteThatTheScanStillHolds() {
    assertThat(match(commit("a", 1, 5), prewrite("a", 1, "old", "new"), INITIALIZED))
        .containsExactly("a@5 old>new");
  }

  @Test
  void aCommitThatTheScanDeliveredWholeIsNoFault() {
    assertThat(match(commit("a", 4, 5), committed("a", 5, "v"), INITIALIZED))
        .containsExactly("a@5 none>v");
  }

  @Test
  void aRollbackForgetsThePrewriteInEitherOrder() {
    Row prewrite = prewrite("a", 1, "", "v");
    assertThat(match(INITIALIZED, prewrite, rollback("a", 1), commit("a", 1, 5)))
        .containsExactly("unmatched 5");
    assertThat(match(rollback("a", 1), prewrite, INITIALIZED, commit("a", 1, 5)))
        .containsExactly("unmatched 5");
  }

  @Test
  void skipsWhatChangedNothing() {
    assertThat(
            match(
                INITIALIZED,
                rollback("a", 1),
                Row.getDefaultInstance(),
                deleting(prewrite("b", 1, "", "")),
                deleting(commit("b", 1, 5))))
        .isEmpty();
  }

  @Test
  void aHeartbeatWithoutTheValueLosesNothingInEitherOrder() {
    Row full = prewrite("a", 1, "old", "long");
    Row heartbeat = prewrite("a", 1, "old", "");
    assertThat(match(INITIALIZED, full, heartbeat, commit("a", 1, 5)))
        .containsExactly("a@5 old>long");
    assertThat(match(heartbeat, commit("a", 1, 5), full, INITIALIZED))
        .containsExactly("a@5 old>long");
  }

  @Test
  void aPutWithoutAnyValueIsNotTakenForADelete() {
    assertThat(match(INITIALIZED, prewrite("a", 1, "old", ""), commit("a", 1, 5)))
        .containsExactly("unmatched 5");
  }

  @Test
  void theLastRewriteOfAKeyCounts() {
    Row first = prewrite("a", 1, "old", "v1");
    assertThat(match(INITIALIZED, first, prewrite("a", 1, "old", "v2"), commit("a", 1, 5)))
        .containsExactly("a@5 old>v2");
    assertThat(
            match(
                INITIALIZED,
                first,
                deleting(prewrite("a", 1, "old", "")),
                deleting(commit("a", 1, 5))))
        .containsExactly("a@5 old>none");
  }

  @Test
  void generationsOrderTheRewritesDuringAScan() {
    assertThat(
            match(
                generation(2, prewrite("a", 1, "", "v2")),
                commit("a", 1, 5),
                generation(1, prewrite("a", 1, "", "v1")),
                INITIALIZED))
        .containsExactly("a@5 none>v2");
  }

  @Test
  void unnumberedRewritesDuringAScanCannotBeOrdered() {
    assertThat(match(prewrite("a", 1, "", "v2"), prewrite("a", 1, "", "v1")))
        .containsExactly("ambiguous");
  }

  @Test
  void refusesWhatANewerServerMightMeanAsAChange() {
    Row.Builder row = committed("a", 5, "v").toBuilder();
    assertThatThrownBy(() -> match(row.clone().setTypeValue(9).build()))
        .isInstanceOf(TikvException.Permanent.class)
        .hasMessageContaining("unknown row type 9");
    assertThatThrownBy(() -> match(row.clone().setOpTypeValue(7).build()))
        .isInstanceOf(TikvException.Permanent.class)
        .hasMessageContaining("unknown operation 7");
  }

  @Test
  void aDroppedPrewriteIsNeverTakenForOneThatTheScanDeliveredWhole() {
    assertThat(
            matchWithDrop(
                prewrite("a", 1, "", "v"),
                DROP,
                prewrite("b", 2, "", "w"),
                commit("a", 1, 5),
                commit("b", 2, 6),
                INITIALIZED))
        .containsExactly("dropped", "b@6 none>w");
    assertThat(matchWithDrop(commit("a", 1, 5), DROP, prewrite("a", 1, "", "v"), INITIALIZED))
        .containsExactly("dropped");
  }

  @Test
  void aHeartbeatDoesNotStandInForADroppedPrewrite() {
    assertThat(
            matchWithDrop(
                INITIALIZED,
                deleting(prewrite("a", 1, "old", "")),
                DROP,
                deleting(prewrite("a", 1, "", "")),
                deleting(commit("a", 1, 5))))
        .containsExactly("dropped");
  }

  @Test
  void aDroppedTransactionThatRollsBackCostsNoScan() {
    assertThat(matchWithDrop(INITIALIZED, prewrite("a", 1, "", "v"), DROP, rollback("a", 1)))
        .isEmpty();
  }

  private static List<String> matchWithDrop(Row... rows) {
    return match(0, rows);
  }

  /** It is the same whether none, one or all of the prewrites stay parsed. */
  private static List<String> match(Row... rows) {
    List<String> outcomes = match(0, rows);
    assertThat(match(400, rows)).isEqualTo(outcomes);
    assertThat(match(Long.MAX_VALUE, rows)).isEqualTo(outcomes);
    return outcomes;
  }

  private static List<String> match(long allowedBytes, Row[] rows) {
    List<String> outcomes = new ArrayList<>();
    TxnMatcher.Outcome outcome =
        new TxnMatcher.Outcome() {
          @Override
          public void committed(CommittedWrite write) {
            outcomes.add(Rows.describe(write));
          }

          @Override
          public void unmatched(long commitTs) {
            outcomes.add("unmatched " + commitTs);
          }

          @Override
          public void dropped() {
            outcomes.add("dropped");
          }

          @Override
          public void ambiguous() {
            outcomes.add("ambiguous");
          }
        };
    Droppable scratch = new Droppable();
    TxnMatcher matcher =
        new TxnMatcher(new PendingRows(scratch, new Allowance(allowedBytes), new Oversized()));
    for (Row row : rows) {
      scratch.dropped |= row.equals(DROP);
      matcher.accept(row, outcome);
    }
    return outcomes;
  }

  private static final class Droppable implements Scratch {
    final Scratch kept = Scratch.onHeap();
    boolean dropped;

    @Override
    public void put(byte[] key, byte[] value) {
      kept.put(key, value);
    }

    @Override
    public byte[] remove(byte[] key) {
      return dropped ? null : kept.remove(key);
    }

    @Override
    public boolean isDropped() {
      return dropped;
    }

    @Override
    public void clear() {
      kept.clear();
      dropped = false;
    }
  }
}
