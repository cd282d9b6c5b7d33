package io.tideline.simulator;

import static io.tideline.simulator.types.Columns.integer;
import static io.tideline.simulator.types.Columns.varchar;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.protobuf.ByteString;
import io.tideline.ledger.CommittedChange;
import io.tideline.proto.Cdcpb;
import io.tideline.simulator.core.KeyRange;
import io.tideline.simulator.encoding.Keys;
import io.tideline.simulator.tidb.Alteration;
import io.tideline.simulator.tidb.DdlJob;
import io.tideline.simulator.tidb.Rename;
import io.tideline.simulator.tidb.Table;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SimulatorJobsTest extends SimulatorCase {
  @Test
  void eachStepCommitsTheJobRowTheDefinitionAndTheDiffTogether() {
    long start = sim.now();
    DdlJob job = table.ddl().addColumn(integer("extra"));
    List<Long> steps = List.of(job.step(), job.step(), job.step(), job.step());
    long finished = job.finish();

    assertThat(commitsOf(Keys.CATALOG, start)).isEqualTo(steps);
    assertThat(
            commitsOf(
                new KeyRange(ByteString.copyFromUtf8("mDiff"), ByteString.copyFromUtf8("mDifg")),
                start))
        .isEqualTo(steps);
    assertThat(commitsOf(rangeOf(sim.jobTable()), start)).hasSize(6).containsSequence(steps);
    assertThat(job(finished).get("state").asInt()).isEqualTo(4);
    assertThat(job(finished).at("/binlog/FinishedTS").asLong(-1)).isZero();
    assertThat(job(finished).at("/binlog/TableInfo")).isEqualTo(definition("t", finished));
    assertThat(wire.scan(rangeOf(sim.jobTable()), sim.now())).isEmpty();
  }

  @Test
  void aRewriteGivesTheColumnANewIdAndKeepsItsBackfillOutOfFeeds() {
    long inserted = insert(table, 1);
    long changed = table.ddl().alter(Alteration.modifyWithRewrite("v", varchar("v", 20))).finish();

    assertThat(definition("t", changed).at("/cols/1/id").asInt()).isEqualTo(3);
    assertThat(wire.scan(rangeOf(table), changed))
        .isNotEqualTo(wire.scan(rangeOf(table), inserted));
    assertThat(fed(table.id(), inserted)).isEmpty();
  }

  @Test
  void aMultiSchemaChangeIsVisibleBeforeItIsDone() {
    DdlJob job =
        table.ddl().alter(Alteration.addColumn(integer("a")), Alteration.addColumn(integer("b")));
    long visible = job.stepUntilEffective();

    assertThat(definition("t", visible).get("cols").findValuesAsText("state"))
        .containsOnly("5")
        .hasSize(4);
    assertThat(job(visible).get("state").asInt()).isOne();
    assertThat(job(job.step()).get("state").asInt()).isEqualTo(4);
  }

  @Test
  void aRowAtTheTsOfAStepComesBeforeIt() {
    long oldId = table.id();
    long start = sim.now();
    long truncated = table.ddl().truncate().stepWith(sim.begin().insert(table, 1, "at"));
    sim.begin().oneSchemaBehind().insert(table, 2, "after").commit();

    assertThat(fed(oldId, start)).containsExactly("PUT 1", "PUT 2");
    assertThat(sim.ledger().changes())
        .extracting(CommittedChange::commitTs)
        .containsExactly(truncated);
    assertThat(physicalIds("t", truncated - 1)).containsExactly(oldId);
    assertThat(physicalIds("t", truncated)).containsExactly(table.id()).doesNotContain(oldId);
  }

  @Test
  void aCancelledJobChangesTheDefinitionBackAndIsNoDdl() {
    long start = sim.now();
    DdlJob job = table.ddl().addColumn(integer("extra"));
    assertThat(definition("t", job.stepUntilState(2)).get("cols")).hasSize(3);
    job.cancel();

    assertThat(definition("t", sim.now()).get("cols")).hasSize(2);
    assertThat(job(job.lastStepTs()).get("state").asInt()).isEqualTo(3);
    assertThat(sim.ledger().ddls()).allMatch(ddl -> ddl.commitTs() < start);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void twoTablesSwapNamesAStepBeforeTheJobIsDone(int jobVersion) {
    Table other = sim.createTable(spec("elsewhere", "other"));
    DdlJob job =
        sim.ddl()
            .useJobVersion(jobVersion)
            .renameTables(
                new Rename(table, "test", "spare"),
                new Rename(other, "test", "t"),
                new Rename(table, "elsewhere", "other"));
    long renamed = job.step();

    assertThat(physicalIds("t", renamed)).containsExactly(other.id());
    assertThat(physicalIds("other", renamed)).containsExactly(table.id());
    JsonNode done = job(job.step());
    assertThat(done.get("raw_args").isArray()).isEqualTo(jobVersion == 1);
    assertThat(done.at("/binlog/MultipleTableInfos")).hasSize(3);
  }

  @Test
  void anAcceleratedCreateBypassesTheJobTable() {
    long start = sim.now();
    Table created = sim.ddl().createTableWithoutJob(spec("test", "Fast"));
    assertThat(physicalIds("Fast", sim.now())).containsExactly(created.id());
    assertThat(commitsOf(rangeOf(sim.jobTable()), start)).isEmpty();
  }

  private List<Long> commitsOf(KeyRange range, long after) {
    return wire.changesAfter(range, after).stream().map(Cdcpb.Row::getCommitTs).sorted().toList();
  }
}
