package io.tideline.e2e.conformance;

import static io.tideline.e2e.conformance.Write.delete;
import static io.tideline.e2e.conformance.Write.insert;
import static io.tideline.e2e.conformance.Write.lock;
import static io.tideline.e2e.conformance.Write.update;
import static io.tideline.simulator.tidb.Alteration.addColumn;
import static io.tideline.simulator.tidb.Alteration.addColumnFirst;
import static io.tideline.simulator.tidb.Alteration.addIndex;
import static io.tideline.simulator.tidb.Alteration.dropColumn;
import static io.tideline.simulator.tidb.Alteration.dropIndex;
import static io.tideline.simulator.tidb.Alteration.modifyInPlace;
import static io.tideline.simulator.tidb.Alteration.modifyWithRewrite;
import static io.tideline.simulator.types.Columns.bigint;
import static io.tideline.simulator.types.Columns.datetime;
import static io.tideline.simulator.types.Columns.decimal;
import static io.tideline.simulator.types.Columns.integer;
import static io.tideline.simulator.types.Columns.ofEveryType;
import static io.tideline.simulator.types.Columns.varchar;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tideline.simulator.encoding.RowFormat;
import io.tideline.simulator.tidb.Alteration;
import io.tideline.simulator.tidb.Rename;
import io.tideline.simulator.tidb.Table;
import io.tideline.simulator.tidb.TableSpec;
import io.tideline.simulator.types.Column;
import io.tideline.simulator.types.SqlType;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Runs unchanged on the simulator and on a real cluster: see docs/verification.md. */
class ConformanceIT extends ScenarioTest {
  /** TiKV keeps a value above 255 bytes apart from its lock and its commit record. */
  private static final String LONG_NOTE = "long ".repeat(60);

  @Test
  void everyTypeInEveryRowFormat() throws Exception {
    List<Column> columns = new ArrayList<>(ofEveryType());
    columns.add(0, bigint("id").primaryKey());
    Table table = db.create(TableSpec.table(db.name(), "every_type", columns));
    Random random = new Random(Long.getLong("tideline.it.seed", 1));
    int rows = Integer.getInteger("tideline.it.rows", 18);
    for (int id = 0; id < rows; id++) {
      if (id == rows / 2) {
        scenario.startWithRowsOf(List.of(table));
      }
      db.useRowFormat(table, List.of(RowFormat.values()).get(id % 3));
      Map<String, Object> row = table.randomRow(random);
      row.put("id", id);
      Map<String, Object> changed = table.randomRow(random);
      changed.remove("id");
      db.commit(insert(table, row));
      db.commit(update(table, random.nextInt(id + 1), changed));
    }
    db.commit(delete(table, 0), delete(table, 1), insert(table, Map.of("id", -1)));

    scenario.assertDeliveredAndRecord("types");
  }

  @Test
  void rowsThatAreOlderThanAColumnShowItsDefault() throws Exception {
    Table table = notes("defaults");
    db.commit(note(table, 1), note(table, 2));
    scenario.start();
    Random random = new Random(Long.getLong("tideline.it.seed", 1));
    List<Alteration> additions = new ArrayList<>();
    for (Column column : ofEveryType()) {
      SqlType type = column.type().sqlType();
      boolean takesDefault =
          !type.name().matches(".*TEXT|JSON|VECTOR") && !column.type().isBinaryString();
      Column required = column.notNull();
      additions.add(
          addColumn(takesDefault ? column.defaultValue(required.randomValue(random)) : column));
      if (type != SqlType.VECTOR) {
        additions.add(addColumn(required.named(column.name() + "_zero")));
      }
    }
    db.run(() -> table.ddl().alter(additions.toArray(Alteration[]::new)));
    db.commit(update(table, 1, Map.of("note", "changed")), delete(table, 2));

    scenario.assertDeliveredAndRecord("defaults");
  }

  @Test
  void tableShapes() throws Exception {
    Column note = varchar("note", 1000);
    Column id = bigint("id");
    List<TableSpec> shapes =
        List.of(
            spec("unsigned_key", id.unsigned().primaryKey(), note),
            spec("text_key", varchar("id", 9).primaryKey(), note),
            spec("folded_key", varchar("id", 9).collate("utf8mb4_general_ci").primaryKey(), note),
            spec(
                    "composite_key",
                    note,
                    id,
                    decimal("price", 8, 2).defaultValue("-1.50"),
                    datetime("at", 3).defaultValue("2026-01-02 03:04:05.678"))
                .primaryKey("at", "id", "price"),
            spec("not_clustered", id.primaryKey(), note).nonClustered(),
            spec("unique_only", id.notNull(), note).uniqueIndex("by_id", "id"),
            spec("keyless", id, note),
            spec("random_key", id.primaryKey(), note).autoRandom(),
            spec(
                "wide",
                Stream.concat(
                        Stream.of(id.primaryKey(), note),
                        IntStream.range(0, 260).mapToObj(i -> integer("c" + i).defaultValue(i)))
                    .toArray(Column[]::new)),
            spec("with_virtual", id.primaryKey(), bigint("twice").virtual("id * 2"), note),
            spec("Partitioned", id.primaryKey(), note)
                .partitionByRange("id", 2, 10, TableSpec.MAXVALUE));
    List<Table> tables = shapes.stream().map(db::create).toList();
    tables.forEach(table -> db.commit(note(table, 0)));
    scenario.startWithRowsOf(tables);
    for (Table table : tables) {
      for (RowFormat format : List.of(RowFormat.V1, RowFormat.V2)) {
        int first = format == RowFormat.V1 ? 1 : 5;
        db.useRowFormat(table, format);
        db.commit(note(table, first), note(table, first + 1), note(table, first + 2));
        db.commit(update(table, first, Map.of("note", LONG_NOTE)));
        db.commit(update(table, first + 1, Map.of("id", first + 20)));
        db.commit(delete(table, first));
      }
    }

    scenario.assertDeliveredAndRecord("shapes");
  }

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
  void uniqueKeysChangeAndSwap() throws Exception {
    Table table =
        db.create(
            spec(
                    "coded",
                    varchar("id", 9).collate("utf8mb4_general_ci").primaryKey(),
                    integer("code"),
                    varchar("note", 1000))
                .uniqueIndex("by_code", "code"));
    scenario.start();
    db.commit(
        insert(table, Map.of("id", "a", "code", 1)), insert(table, Map.of("id", "b", "code", 2)));
    db.commit(
        update(table, "a", Map.of("code", 3)),
        update(table, "b", Map.of("code", 1)),
        update(table, "a", Map.of("code", 2)));
    db.commit(update(table, "a", Map.of("id", "A")));
    db.commit(update(table, "b", Map.of("note", "not unique")));
    db.run(() -> table.ddl().alter(Alteration.addUniqueIndex("by_note", "note")));
    db.commit(update(table, "b", Map.of("note", "unique")));

    scenario.assertDeliveredAndRecord("unique-keys");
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

  @Test
  void everyKindOfTransaction() throws Exception {
    Table table = notes("modes");
    Table other = notes("other");
    scenario.start();
    scenario.catchUp();
    int id = 0;
    for (boolean pessimistic : new boolean[] {false, true}) {
      for (Mode.Commit commit : Mode.Commit.values()) {
        Mode mode = new Mode(pessimistic, commit);
        id += 10;
        db.commit(mode, note(table, id), note(table, id + 1), note(table, id + 2));
        db.commit(
            mode,
            update(table, id, Map.of("note", LONG_NOTE)),
            delete(table, id + 1),
            note(table, id + 3));
        db.commit(mode, lock(table, id), note(other, id));
        db.commit(mode, note(table, id + 4), delete(table, id + 4), delete(table, id));
        db.commit(
            mode, delete(table, id + 2), insert(table, Map.of("id", id + 2, "note", "again")));
        db.rollBack(mode, delete(table, id + 2), note(table, id + 5));
      }
    }

    scenario.assertDeliveredAndRecord("transactions");
  }

  @Test
  void regionsSplitBetweenPrewriteAndCommit() throws Exception {
    Table table = notes("split");
    scenario.start();
    for (int at = 100; at <= 300; at += 100) {
      scenario.catchUp();
      Database.Prewritten writer = db.prewrite(table, at == 200, LONG_NOTE, at - 1, at + 1);
      db.splitAt(table, at);
      writer.commitPrimary();
      writer.commitSecondaries();
      db.commit(update(table, at - 1, Map.of("note", "left")), delete(table, at + 1));
    }

    scenario.assertDeliveredAndRecord("splits");
  }

  @Test
  void writersKilledInMidCommit() throws Exception {
    Table table = notes("killed");
    db.splitAt(table, 100);
    scenario.start();
    scenario.catchUp();

    db.prewrite(table, false, "never committed", 1, 101).kill();
    Database.Prewritten halfCommitted = db.prewrite(table, false, LONG_NOTE, 2, 102);
    halfCommitted.commitPrimary();
    halfCommitted.kill();
    db.prewrite(table, true, "committed by its prewrite", 3, 103).kill();

    scenario.assertDeliveredAndRecord("killed-writers");
    assertThat(scenario.feed.rows())
        .extracting(row -> row.after().get("id"))
        .containsExactly("2", "102", "3", "103");
  }

  @Test
  void aRestoreScansWhatHappenedWhileStopped() throws Exception {
    Table table = notes("stopped");
    db.commit(note(table, 1), note(table, 2));
    scenario.start();
    db.commit(note(table, 3));
    scenario.catchUp();
    String savepoint = scenario.feed.stopWithSavepoint();
    db.commit(update(table, 1, Map.of("note", LONG_NOTE)), delete(table, 2));
    db.run(() -> table.ddl().addColumn(integer("added").defaultValue(7)));
    db.commit(update(table, 1, Map.of("added", 8)), delete(table, 3));
    db.commit(delete(table, 1), note(table, 2));

    scenario.feed.restore(savepoint, 3);

    scenario.assertDelivered();
  }

  @Test
  void pdListsASafePointThatFollowsTheFeed() throws Exception {
    notes("idle");
    scenario.start();
    String id = "tideline-" + scenario.feed.id;
    long now = db.now();

    scenario.feed.await(
        "the safe point",
        () -> db.safePoints().containsKey(id) && db.safePoints().get(id).ts() > now);
    scenario.feed.await(
        "the start's entry to go",
        () -> db.safePoints().keySet().stream().noneMatch(key -> key.startsWith(id + ".")));

    Database.SafePoint listed = db.safePoints().get(id);
    assertThat(listed.timeToLive())
        .isBetween(Scenario.GC_TTL.minusMinutes(2), Scenario.GC_TTL.plusMinutes(1));
    scenario.feed.awaitWatermark(listed.ts());
  }

  @Test
  void aStartBehindGcIsRefusedAndLeavesNothingInPd() {
    scenario.feed.from(db.collectedTs());

    assertThatThrownBy(() -> scenario.feed.start(1))
        .hasMessageContaining("is behind TiDB's GC safe point");
    assertThat(db.safePoints().keySet()).noneMatch(id -> id.contains(scenario.feed.id));
  }

  private TableSpec spec(String name, Column... columns) {
    return TableSpec.table(db.name(), name, columns);
  }

  private Table notes(String name) {
    return db.create(spec(name, bigint("id").primaryKey(), varchar("note", 1000)));
  }

  private static Write note(Table table, int id) {
    return insert(table, Map.of("id", id, "note", "note " + id));
  }
}
