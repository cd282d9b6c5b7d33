package io.tideline.e2e.conformance;

import static io.tideline.e2e.conformance.Write.delete;
import static io.tideline.e2e.conformance.Write.update;
import static io.tideline.simulator.tidb.Alteration.addColumn;
import static io.tideline.simulator.tidb.Alteration.addColumnFirst;
import static io.tideline.simulator.tidb.Alteration.addIndex;
import static io.tideline.simulator.tidb.Alteration.dropColumn;
import static io.tideline.simulator.tidb.Alteration.dropIndex;
import static io.tideline.simulator.tidb.Alteration.modifyInPlace;
import static io.tideline.simulator.tidb.Alteration.modifyWithRewrite;
import static io.tideline.simulator.types.Columns.bigint;
import static io.tideline.simulator.types.Columns.decimal;
import static io.tideline.simulator.types.Columns.integer;
import static io.tideline.simulator.types.Columns.varchar;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.simulator.tidb.Alteration;
import io.tideline.simulator.tidb.Rename;
import io.tideline.simulator.tidb.Table;
import io.tideline.simulator.tidb.TableSpec;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** DDL, and the feed of meta keys that it is read from. */
class DdlConformanceIT extends ScenarioTest {
  @Test
  void ddlUnderWrites() throws Exception {
    scenario.start();
    Table table =
        db.create(
            spec(
                "altered",
                bigint("id").primaryKey(),
                varchar("note", 1000),
                integer("old").defaultValue(3)));
    AtomicInteger ids = new AtomicInteger();
    db.commit(note(table, 0));
    Runnable write =
        () ->
            db.commit(
                note(table, ids.incrementAndGet()), update(table, 0, Map.of("note", "at " + ids)));
    for (Alteration[] clauses :
        new Alteration[][] {
          {addColumn(integer("added").defaultValue(7))},
          {dropColumn("old")},
          {addIndex("by_added", "added")},
          {dropIndex("by_added")},
          {modifyInPlace("added", bigint("added").defaultValue(7))},
          {modifyWithRewrite("added", decimal("added", 8, 2).defaultValue(7))},
          {addColumnFirst(varchar("first", 5).defaultValue("x")), dropColumn("added")},
        }) {
      db.run(() -> table.ddl().alter(clauses), write);
      write.run();
    }
    db.run(() -> table.ddl().truncate());
    db.commit(note(table, 0));
    db.run(() -> table.ddl().drop());
    db.commit(note(notes("altered"), 0));

    scenario.assertDeliveredAndRecord("ddl");
  }

  @Test
  void tablesMoveBetweenNames() throws Exception {
    Table one = notes("one");
    Table two = notes("two");
    Table ghost = notes("tmp_ghost");
    AtomicInteger ids = new AtomicInteger();
    Runnable write =
        () ->
            db.commit(
                note(one, ids.incrementAndGet()),
                note(two, ids.incrementAndGet()),
                note(ghost, ids.incrementAndGet()));
    write.run();
    scenario.startWithRowsOf(List.of(one, two));
    String home = db.name();
    String away = home + "_away";

    db.run(
        () ->
            db.ddl()
                .renameTables(
                    new Rename(one, home, "spare"),
                    new Rename(two, home, "one"),
                    new Rename(one, home, "two")));
    write.run();
    db.run(
        () ->
            db.ddl()
                .renameTables(new Rename(one, home, "tmp_old"), new Rename(ghost, home, "two")));
    db.expectRowsAfterDdl(ghost);
    write.run();
    db.run(() -> ghost.ddl().drop());
    db.run(() -> ghost.ddl().recover());
    db.expectRowsAfterDdl(ghost);
    write.run();
    db.run(() -> db.ddl().createDatabase(away));
    db.run(() -> two.ddl().rename(away, "Moved"));
    write.run();
    db.run(() -> db.ddl().dropDatabase(away));
    db.run(() -> db.ddl().flashbackDatabase(away, away + "_back"));
    db.expectRowsAfterDdl(two);
    write.run();

    scenario.assertDeliveredAndRecord("renames");
  }

  @Test
  void partitionDdlUnderWrites() throws Exception {
    Table table =
        db.create(
            spec("parts", bigint("id").primaryKey(), varchar("note", 1000))
                .partitionByRange("id", 10, 20, 1000));
    Table plain = notes("plain");
    db.commit(note(table, 1), note(table, 11), note(table, 100), note(plain, 2));
    scenario.startWithRowsOf(List.of(table, plain));
    AtomicInteger ids = new AtomicInteger(100);
    Runnable write =
        () ->
            db.commit(
                note(table, ids.incrementAndGet()),
                update(table, 100, Map.of("note", "at " + ids)));

    db.run(() -> table.ddl().partitions().exchange("p10", plain));
    db.commit(delete(table, 2), update(plain, 1, Map.of("note", "moved")), note(table, 3));
    db.run(() -> table.ddl().partitions().add(2000), write);
    db.run(() -> table.ddl().partitions().truncate("p20"), write);
    db.commit(note(table, 11), note(table, 1500));
    db.run(() -> table.ddl().partitions().drop("p10"), write);
    db.run(() -> table.ddl().partitions().reorganize(List.of("p1000"), 110, 1000), write);
    db.run(() -> table.ddl().partitions().removePartitioning(), write);
    db.run(() -> table.ddl().partitions().partitionByRange("id", 120, TableSpec.MAXVALUE), write);
    write.run();

    scenario.assertDeliveredAndRecord("partitions");
  }

  @Test
  void theMetaFeedGivesEverySchemaStepAtItsCommitTs() throws Exception {
    Table table = notes("stepped");
    try (MetaWatch meta = new MetaWatch(scenario.tikv, db.now())) {
      db.run(() -> table.ddl().addColumn(integer("added")));

      List<MetaWatch.Step> steps = meta.stepsOf("stepped", db.now());

      assertThat(steps).extracting(MetaWatch.Step::stateOfLastColumn).containsExactly(1, 2, 3, 5);
      assertThat(steps).allMatch(MetaWatch.Step::hasJobRow);
      for (MetaWatch.Step step : steps) {
        assertThat(meta.scan(step, step.write().commitTs())).isEqualTo(step.write().value());
        assertThat(meta.scan(step, step.write().commitTs() - 1)).isEqualTo(step.write().oldValue());
      }
    }
  }
}
