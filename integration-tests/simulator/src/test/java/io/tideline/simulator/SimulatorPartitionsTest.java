package io.tideline.simulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.tideline.proto.Cdcpb;
import io.tideline.simulator.tidb.DdlJob;
import io.tideline.simulator.tidb.Table;
import io.tideline.simulator.tidb.TableSpec;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class SimulatorPartitionsTest extends SimulatorCase {
  private Table parted;
  private long low;
  private long high;
  private long start;

  @BeforeEach
  void createPartitions() {
    parted = sim.createTable(spec("test", "parted").partitionByRange("id", 10, 30));
    low = parted.physicalIds().get(0);
    high = parted.physicalIds().get(1);
    start = insert(parted, 1, 11, 12, 21);
  }

  @Test
  void anAddedPartitionJoinsAtTheLastStep() {
    DdlJob job = parted.ddl().partitions().add(40);
    long announced = job.stepUntilState(6);
    long added = definition("parted", announced).at("/partition/adding_definitions/0/id").asLong();
    long finished = job.finish();
    insert(parted, 35);

    assertThat(physicalIds("parted", finished - 1)).containsExactly(low, high);
    assertThat(physicalIds("parted", finished)).containsExactly(low, high, added);
    assertThat(definition("parted", finished).at("/partition/adding_definitions").isNull())
        .isTrue();
    assertThat(fed(added, finished)).containsExactly("PUT 35");
  }

  @Test
  void aDroppedPartitionLeavesBeforeTheJobIsDone() {
    DdlJob job = parted.ddl().partitions().drop("p30");
    assertThat(statesOf(job)).containsExactly(2, 1, 4, 0);
    long left = job.finish();

    assertThat(job(left).get("schema_state").asInt()).isOne();
    assertThat(physicalIds("parted", left - 1)).containsExactly(low, high);
    assertThat(physicalIds("parted", left)).containsExactly(low);
    assertThat(fed(high, start)).isEmpty();
    assertThat(parted.rows()).hasSize(1);
  }

  @Test
  void aTruncatedPartitionTakesWritesBeforeTheJobIsDone() {
    DdlJob job = parted.ddl().partitions().truncate("p30");
    long swapped = job.stepUntilEffective();
    insert(parted, 11);
    sim.begin().oneSchemaBehind().insert(parted, 13, "too late").commit();
    assertThat(statesOf(job)).containsExactly(4, 0);

    long fresh = physicalIds("parted", swapped).get(1);
    assertThat(fed(fresh, swapped)).containsExactly("PUT 11");
    assertThat(fed(high, swapped)).containsExactly("PUT 13");
    assertThat(ledgerAfter(start)).containsExactly("parted 11:>row 11");
  }

  @Test
  void olderReleasesTruncateInOneStep() {
    assertThat(statesOf(parted.ddl().partitions().truncateInOneStep("p10"))).hasSize(1);
    assertThat(physicalIds("parted", sim.now())).hasSize(2).contains(high).doesNotContain(low);
  }

  @Test
  void anExchangeSwapsOwnersAndSendsNoRows() {
    long plainId = table.id();
    long before = insert(table, 2);
    DdlJob job = parted.ddl().partitions().exchange("p10", table);
    long swapped = job.finish();
    sim.begin().update(table, 1, "v", "a").update(parted, 2, "v", "b").commit();

    assertThat(physicalIds("t", swapped - 1)).containsExactly(plainId);
    assertThat(physicalIds("t", swapped)).containsExactly(low);
    assertThat(physicalIds("parted", swapped)).containsExactly(plainId, high);
    assertThat(job(swapped).get("table_id").asLong()).isEqualTo(plainId);
    assertThat(job(swapped).at("/binlog/TableInfo/id").asLong()).isEqualTo(parted.id());
    assertThat(fed(low, before)).containsExactly("PUT 1");
    assertThat(ledgerAfter(before)).containsExactly("t 1:row 1>a", "parted 2:row 2>b");
    sim.gc().collect();
    assertThat(stored(plainId, sim.now())).containsExactly(2L);
  }

  @Test
  void aReorganizationWritesBothSetsOfIdsAndBackfillsUnmarked() {
    DdlJob job = parted.ddl().partitions().reorganize(List.of("p30"), 20, 30);
    long announced = job.stepUntilState(1);
    long fresh = definition("parted", announced).at("/partition/adding_definitions/0/id").asLong();
    insert(parted, 13);
    assertThat(fed(fresh, start)).isEmpty();
    job.stepUntilState(2);
    sim.begin().update(parted, 11, "v", "both").commit();
    long swapped = job.stepUntilState(4);
    insert(parted, 14);
    job.stepUntilState(5);
    sim.begin().insert(parted, 15, "new only").update(parted, 12, "v", "new only").commit();
    assertThatIllegalStateException().isThrownBy(job::cancel);
    long finished = job.finish();

    assertThat(physicalIds("parted", swapped - 1)).containsExactly(low, high);
    assertThat(physicalIds("parted", swapped)).hasSize(3).startsWith(low, fresh);
    assertThat(fed(fresh, start))
        .containsExactly("PUT 11", "PUT 12", "PUT 13", "PUT 14", "PUT 12", "PUT 15");
    assertThat(fed(high, start)).containsExactly("PUT 13", "PUT 11", "PUT 14", "DELETE 12");
    assertThat(ledgerAfter(start))
        .containsExactly(
            "parted 13:>row 13",
            "parted 11:row 11>both",
            "parted 14:>row 14",
            "parted 15:>new only",
            "parted 12:row 12>new only");
    assertThat(finished).isEqualTo(job.lastStepTs());
    sim.gc().collect();
    assertThat(stored(high, sim.now())).isEmpty();
    assertThat(stored(fresh, sim.now())).containsExactly(11L, 12L, 13L, 14L, 15L);
  }

  @Test
  void aRollbackFromStateFourPutsTheOldIdsBackWithEveryRow() {
    DdlJob job = parted.ddl().partitions().reorganize(List.of("p30"), 20, 30);
    long fresh = physicalIds("parted", job.stepUntilState(4)).get(1);
    sim.gc().collect();
    sim.begin().insert(parted, 14, "in state 4").delete(parted, 21).commit();
    job.cancel();

    long rollingBack = job.lastStepTs() - 1;
    assertThat(job(rollingBack).get("state").asInt()).isEqualTo(2);
    assertThat(physicalIds("parted", rollingBack)).containsExactly(low, high);
    assertThat(definition("parted", sim.now()).at("/partition/ddl_state").asInt(-1)).isZero();
    assertThat(sim.ledger().ddls()).allMatch(ddl -> ddl.commitTs() < start);
    sim.gc().collect();
    assertThat(stored(high, sim.now())).containsExactly(11L, 12L, 14L);
    assertThat(stored(fresh, sim.now())).isEmpty();
  }

  @Test
  void aPlainTableShowsAsOnePartitionUntilItIsPartitioned() {
    long plainId = table.id();
    insert(table, 1, 11);
    DdlJob job = table.ddl().partitions().partitionByRange("id", 10, TableSpec.MAXVALUE);
    long begun = job.step();
    assertThat(definition("t", begun).at("/partition/type").asInt(-1)).isZero();
    assertThat(physicalIds("t", begun)).containsExactly(plainId);
    assertThat(statesOf(job)).containsExactly(2, 3, 3, 4, 5, 0);
    long finished = job.finish();

    assertThat(definition("t", finished - 1).get("id").asLong()).isEqualTo(plainId);
    assertThat(definition("t", finished).get("id").asLong())
        .isEqualTo(table.id())
        .isNotEqualTo(plainId);
    assertThat(physicalIds("t", finished).stream().map(id -> stored(id, finished)))
        .containsExactly(List.of(1L), List.of(11L));
  }

  @Test
  void removingPartitionsCollectsTheRowsUnderTheFutureId() {
    DdlJob job = parted.ddl().partitions().removePartitioning();
    long swapped = job.stepUntilState(4);
    long finished = job.finish();

    assertThat(physicalIds("parted", swapped)).containsExactly(parted.id());
    assertThat(definition("parted", finished).get("partition").isNull()).isTrue();
    assertThat(stored(parted.id(), finished)).containsExactly(1L, 11L, 12L, 21L);
    assertThat(ledgerAfter(start)).isEmpty();
  }

  @Test
  void refusesWhatTidbRefusesAndQueuesNothing() {
    insert(table, 25);
    var partitions = parted.ddl().partitions();
    List<Runnable> refused =
        List.of(
            () -> partitions.add(20),
            () -> partitions.drop("p10", "p30"),
            () -> partitions.truncate("p99"),
            () -> partitions.exchange("p10", table),
            () -> partitions.reorganize(List.of("p30"), 5, 30),
            () -> partitions.reorganize(List.of("p10"), 5, 20),
            () -> table.ddl().partitions().partitionByRange("id", 10),
            () -> table.ddl().partitions().removePartitioning());
    refused.forEach(ddl -> assertThatIllegalArgumentException().isThrownBy(ddl::run));
    assertThat(commitsSinceStart()).isEmpty();
  }

  private List<Cdcpb.Row> commitsSinceStart() {
    return wire.changesAfter(rangeOf(sim.jobTable()), start);
  }
}
