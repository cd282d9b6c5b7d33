package io.tideline.simulator;

import static io.tideline.simulator.types.Columns.integer;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.tideline.proto.Cdcpb;
import io.tideline.simulator.core.KeyRange;
import io.tideline.simulator.encoding.Keys;
import io.tideline.simulator.tidb.DdlJob;
import io.tideline.simulator.tidb.FlashbackPoint;
import io.tideline.simulator.tidb.Table;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SimulatorRecoveryTest extends SimulatorCase {
  @Test
  void aRecoveredTableHasItsIdAndRowsAgainWithNoEvents() {
    long id = table.id();
    long inserted = insert(table, 1);
    table.drop();
    DdlJob job = table.ddl().recover();
    assertThat(physicalIds("t", job.step())).isEmpty();
    long recovered = job.finish();

    assertThat(physicalIds("t", recovered)).containsExactly(id);
    assertThat(job(recovered).get("type").asInt()).isEqualTo(25);
    assertThat(fed(id, inserted)).isEmpty();
    sim.gc().collect();
    sim.begin().update(table, 1, "v", "back").commit();
    assertThat(stored(id, sim.now())).containsExactly(1L);
    assertThat(ledgerAfter(inserted)).containsExactly("t 1:row 1>back");
  }

  @Test
  void aTruncatedTableReturnsBesideItsSuccessor() {
    long id = table.id();
    insert(table, 1);
    table.truncate();
    DdlJob job = table.ddl().flashbackTo("old");
    sim.gc().collect();
    long recovered = job.finish();

    assertThat(physicalIds("old", recovered)).containsExactly(id);
    assertThat(physicalIds("t", recovered)).containsExactly(table.id());
    assertThat(stored(id, recovered)).containsExactly(1L);
    assertThat(job.table().rows()).hasSize(1);
    assertThat(table.rows()).isEmpty();
  }

  @Test
  void whatGcHasDestroyedCannotReturn() {
    FlashbackPoint point = sim.ddl().flashbackPoint();
    table.drop();
    sim.gc().collect();
    assertThatIllegalStateException()
        .isThrownBy(table.ddl()::recover)
        .withMessageContaining("collected");
    assertThatIllegalStateException()
        .isThrownBy(() -> sim.ddl().flashbackCluster(point))
        .withMessageContaining("GC");
  }

  @Test
  void aDatabaseReturnsWithTablesThatItsJobDoesNotName() {
    insert(table, 1);
    long dropped = sim.ddl().dropDatabase("test").finish();
    DdlJob job = sim.ddl().flashbackDatabase("test", "again");
    assertThat(job(job.step()).get("schema_id").asLong()).isZero();
    long returned = job.finish();

    assertThat(physicalIds("t", dropped)).isEmpty();
    assertThat(physicalIds("t", returned)).containsExactly(table.id());
    assertThat(job(returned).get("schema_id").asLong()).isEqualTo(2);
    assertThat(job(returned).at("/binlog/DBInfo/db_name/O").asText()).isEqualTo("again");
    assertThat(job(returned).at("/binlog/TableInfo").isNull()).isTrue();
    assertThat(table.database()).isEqualTo("again");
    assertThat(table.rows()).hasSize(1);
  }

  @Test
  void aClusterFlashbackRewritesRowsAndCatalogAtOneTsBelowItsEnd() {
    Table doomed = sim.createTable(spec("test", "doomed"));
    insert(table, 1, 2, 3);
    insert(doomed, 7);
    FlashbackPoint point = sim.ddl().flashbackPoint();
    sim.begin()
        .update(table, 1, "v", "changed")
        .delete(table, 2)
        .insert(table, 4, "new")
        .commitPrimary();
    table.addColumn(integer("extra"));
    doomed.drop();
    long before = insert(sim.createTable(spec("later", "late")), 9);

    long finished = sim.ddl().flashbackCluster(point).finish();

    for (KeyRange range : List.of(Keys.CATALOG, rangeOf(table), rangeOf(doomed))) {
      assertThat(wire.scan(range, finished)).isNotEmpty().isEqualTo(wire.scan(range, point.ts()));
    }
    assertThat(
            Stream.of(Keys.CATALOG, rangeOf(table))
                .flatMap(range -> wire.changesAfter(range, before).stream())
                .map(Cdcpb.Row::getCommitTs)
                .distinct())
        .singleElement()
        .matches(ts -> ts < finished);
    assertThat(ledgerAfter(before))
        .containsExactly("t 1:changed>row 1", "t 2:>row 2", "t 4:new>", "late 9:row 9>");
    assertThat(job(finished).at("/binlog/SchemaVersion").asLong(-1)).isZero();
    assertThat(table.columns()).hasSize(2);
    sim.gc().collect();
    assertThat(stored(doomed.id(), sim.begin().update(doomed, 7, "v", "back").commit()))
        .containsExactly(7L);
  }
}
