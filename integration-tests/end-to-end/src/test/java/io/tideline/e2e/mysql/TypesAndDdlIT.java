package io.tideline.e2e.mysql;

import static io.tideline.simulator.tidb.Alteration.addColumn;
import static io.tideline.simulator.tidb.Alteration.addColumnAfter;
import static io.tideline.simulator.tidb.Alteration.addColumnFirst;
import static io.tideline.simulator.tidb.Alteration.addIndex;
import static io.tideline.simulator.tidb.Alteration.addPrimaryKey;
import static io.tideline.simulator.tidb.Alteration.addUniqueIndex;
import static io.tideline.simulator.tidb.Alteration.comment;
import static io.tideline.simulator.tidb.Alteration.dropColumn;
import static io.tideline.simulator.tidb.Alteration.dropIndex;
import static io.tideline.simulator.tidb.Alteration.dropPrimaryKey;
import static io.tideline.simulator.tidb.Alteration.modifyInPlace;
import static io.tideline.simulator.tidb.Alteration.modifyWithRewrite;
import static io.tideline.simulator.tidb.Alteration.setDefault;
import static io.tideline.simulator.types.Columns.bigint;
import static io.tideline.simulator.types.Columns.decimal;
import static io.tideline.simulator.types.Columns.integer;
import static io.tideline.simulator.types.Columns.ofEveryType;
import static io.tideline.simulator.types.Columns.varchar;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.e2e.SimulatedFeedTest;
import io.tideline.simulator.tidb.Alteration;
import io.tideline.simulator.tidb.Rename;
import io.tideline.simulator.tidb.Table;
import io.tideline.simulator.tidb.TableSpec;
import io.tideline.simulator.types.Column;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Every type and the simulator's kinds of DDL in one job, judged by SELECT on the target. */
@Tag("mysql")
class TypesAndDdlIT extends SimulatedFeedTest {
  private static final int ROWS = 40;

  private final String database = "tideline_test_" + UUID.randomUUID().toString().substring(0, 8);
  private final Random random = new Random(Long.getLong("tideline.it.seed", 1));

  @ParameterizedTest
  @MethodSource("io.tideline.e2e.mysql.TargetServer#names")
  void theTargetEndsUpWithTheSimulatorsRows(String server) throws Exception {
    List<Table> tables =
        new ArrayList<>(
            List.of(
                everyType("keyed", bigint("id").primaryKey()), everyType("keyless", bigint("id"))));
    tables.forEach(table -> insertRandom(table, 0, ROWS / 2));
    feed.from(cluster.now());
    for (Table table : tables) {
      insertRandom(table, ROWS / 2, ROWS);
      // The DDL keeps the changes below from being folded into the inserts.
      table.ddl().alter(comment("it's filled")).finish();
      List<Object> keys = table.keys();
      for (int i = 0; i < ROWS; i += 4) {
        Map<String, Object> changed = table.randomRow(random);
        changed.remove("id");
        cluster.begin().update(table, keys.get(i), changed).delete(table, keys.get(i + 1)).commit();
      }
    }
    tables.addAll(List.of(withAddedColumns(), altered(), partitioned()));
    tables.addAll(renamed());

    try (TargetServer target = new TargetServer(server);
        Selected copy = new Selected(target.connect())) {
      try {
        feed.sinkUri(target.sinkUri())
            .config("force-replicate = true")
            .flags("--startup=initial")
            .flink("restart-strategy.type", "none")
            .start(2);
        target.awaitConfirmed(feed, cluster.now());
        assertThat(copy.tables(database))
            .containsExactlyInAnyOrderElementsOf(
                cluster.tables().stream().map(TypesAndDdlIT::nameOf).toList());
        for (Table table : tables) {
          assertThat(table.rows()).isNotEmpty();
          assertThat(
                  Selected.differences(
                      table.name(),
                      copy.cellsOf(nameOf(table), table.rows()),
                      copy.cells(nameOf(table), false)))
              .isEmpty();
        }
        assertThat(copy.indexes(database + ".altered"))
            .containsOnly(
                Map.entry("PRIMARY", "unique id(null)"), Map.entry("by_note", "unique note(null)"));
        assertThat(copy.partitions(nameOf(tables.get(4)))).containsExactly("p25[[2]]", "pmax[[2]]");
      } finally {
        feed.close();
        target.dropDatabases(database);
      }
    }
  }

  private Table everyType(String name, Column id) {
    List<Column> columns = new ArrayList<>(ofEveryType());
    columns.add(0, id);
    return cluster.createTable(TableSpec.table(database, name, columns));
  }

  private void insertRandom(Table table, int from, int to) {
    for (int id = from; id < to; id++) {
      Map<String, Object> row = table.randomRow(random);
      row.put("id", id);
      cluster.begin().insert(table, row).commit();
    }
  }

  private Table withAddedColumns() {
    Table table = notes(spec("added"), 1);
    List<Alteration> additions = new ArrayList<>();
    for (Column column : ofEveryType()) {
      Column required = column.notNull();
      if (!column.type().sqlType().name().matches(".*TEXT|JSON|VECTOR")
          && !column.type().isBinaryString()) {
        additions.add(addColumn(column.defaultValue(required.randomValue(random))));
      }
      additions.add(addColumn(required.named(column.name() + "_zero")));
    }
    table.ddl().alter(additions.toArray(Alteration[]::new)).finish();
    return table;
  }

  private Table altered() {
    Table table = notes(spec("altered").nonClustered(), 100);
    table.truncate();
    int id = 0;
    for (Alteration[] clauses :
        new Alteration[][] {
          {addColumnAfter(integer("n").defaultValue(7), "id"), addColumn(integer("gone"))},
          {addIndex("by_n", "n"), addUniqueIndex("by_note", "note")},
          {setDefault("n", 8)},
          {dropIndex("by_n")},
          {modifyInPlace("n", bigint("n").defaultValue(8))},
          {modifyWithRewrite("n", decimal("n", 8, 2).defaultValue(9))},
          {addColumnFirst(varchar("first", 5).defaultValue("é")), dropColumn("gone")},
          {dropPrimaryKey()},
          {addPrimaryKey("id")}
        }) {
      write(table, id++);
      table.ddl().alter(clauses).finish();
    }
    return table;
  }

  private Table partitioned() {
    Table table = notes(spec("parts").partitionByRange("id", 10, 20, 30), 1, 11, 21);
    table.ddl().partitions().exchange("p10", notes(spec("plain"), 2)).finish();
    table.ddl().partitions().add(40, 50).finish();
    write(table, 31, 35, 41);
    table.ddl().partitions().truncate("p20").finish();
    table.ddl().partitions().drop("p50").finish();
    table.ddl().partitions().reorganize(List.of("p40"), 33, 40).finish();
    table.ddl().partitions().removePartitioning().finish();
    table.ddl().partitions().partitionByRange("id", 25, TableSpec.MAXVALUE).finish();
    return table;
  }

  private List<Table> renamed() {
    Table one = notes(spec("one"), 1);
    Table two = notes(spec("Two"), 2);
    cluster
        .ddl()
        .renameTables(
            new Rename(one, database, "spare"),
            new Rename(two, database, "one"),
            new Rename(one, database, "Two"))
        .finish();
    write(one, 3);
    one.drop();
    one.ddl().recover().finish();
    cluster.ddl().createDatabase(database + "_away").finish();
    two.rename(database + "_away", "moved");
    cluster.ddl().dropDatabase(database + "_away").finish();
    cluster.ddl().flashbackDatabase(database + "_away", database + "_back").finish();
    write(two, 4);
    return List.of(one, two);
  }

  private TableSpec spec(String name) {
    return TableSpec.table(database, name, bigint("id").primaryKey(), varchar("note", 20));
  }

  private Table notes(TableSpec spec, int... ids) {
    Table table = cluster.createTable(spec);
    write(table, ids);
    return table;
  }

  private void write(Table table, int... ids) {
    IntStream.of(ids)
        .forEach(
            id -> cluster.begin().insert(table, Map.of("id", id, "note", "note " + id)).commit());
  }

  private static String nameOf(Table table) {
    return "`" + table.database() + "`.`" + table.name() + "`";
  }
}
