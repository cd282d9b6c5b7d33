package io.tideline.e2e.property;

import static io.tideline.simulator.types.Columns.bigint;
import static io.tideline.simulator.types.Columns.integer;
import static io.tideline.simulator.types.Columns.varchar;

import io.tideline.simulator.tidb.Alteration;
import io.tideline.simulator.tidb.ClusterDdl;
import io.tideline.simulator.tidb.DdlJob;
import io.tideline.simulator.tidb.Rename;
import io.tideline.simulator.tidb.Table;
import io.tideline.simulator.tidb.TableSpec;
import io.tideline.simulator.types.Column;
import java.util.ArrayList;
import java.util.List;

/** Short sequences of DDL on random tables, which between them use every kind of job. */
public final class RandomDdl {
  private static final List<String> DATABASES = List.of("shop", "mart", "outside");
  private static final long THIRD = 300_000;

  private final RandomTables tables;
  private final ClusterDdl cluster;
  private final Runnable disturbance;
  private boolean localIndexes;

  /**
   * @param disturbance called between the steps of every job
   */
  public RandomDdl(RandomTables tables, Runnable disturbance) {
    this.tables = tables;
    this.cluster = tables.cluster.ddl();
    this.disturbance = disturbance;
  }

  /**
   * Puts the partitioning column into the unique indexes of tables that may be partitioned. TiDB
   * takes any other only as a global index, and MySQL not at all.
   */
  public void useLocalIndexes() {
    localIndexes = true;
  }

  public void createFirstTables() {
    for (String database : DATABASES) {
      cluster.createDatabase(database).finish();
      fill(tables.createAny(database, newName()));
      fill(tables.createAny(database, newName()));
    }
  }

  public List<Runnable> sequences() {
    return List.of(
        this::columns,
        this::rewrites,
        this::uniqueIndex,
        this::truncate,
        this::dropAndRecover,
        this::dropAndCreate,
        this::renameThroughTheFilter,
        this::swap,
        this::rotate,
        this::partitions,
        this::repartition,
        this::exchange,
        this::database,
        this::view);
  }

  private void columns() {
    Table table = any();
    Column column = tables.newColumn();
    boolean takesDefault =
        !column.type().sqlType().name().matches(".*TEXT|JSON|VECTOR")
            && !column.type().isBinaryString();
    alter(
        table,
        Alteration.addColumnFirst(
            takesDefault
                ? column.defaultValue(column.notNull().randomValue(tables.random))
                : column));
    alter(table, Alteration.addColumn(tables.newColumn()), Alteration.dropColumn(column.name()));
  }

  private void rewrites() {
    Table table = any();
    String name = "c" + tables.nextSerial();
    alter(table, Alteration.addColumn(integer(name).defaultValue(1)));
    alter(table, Alteration.modifyWithRewrite(name, varchar(name, 20)));
    // The old column lingers and takes a copy of each write, so the new one must be no wider.
    alter(
        table,
        Alteration.modifyWithTombstone(name, varchar(name, 20).collate("utf8mb4_general_ci")));
    alter(table, Alteration.dropColumn(name));
  }

  private void uniqueIndex() {
    Table table = any();
    alter(table, Alteration.addUniqueIndex("by_tag", uniqueColumns("tag")));
    fill(table);
    alter(table, Alteration.dropIndex("by_tag"));
  }

  private void truncate() {
    Table table = any();
    run(table.ddl().truncate(), table);
  }

  private void dropAndRecover() {
    Table table = any();
    tables.live.remove(table);
    run(table.ddl().drop());
    run(tables.random.nextBoolean() ? table.ddl().recover() : table.ddl().flashbackTo(newName()));
    tables.live.add(table);
    fill(table);
  }

  private void dropAndCreate() {
    Table table = any();
    tables.live.remove(table);
    run(table.ddl().drop());
    fill(tables.createAny(table.database(), table.name()));
  }

  private void renameThroughTheFilter() {
    Table table = any();
    String first = table.name();
    run(table.ddl().rename("mart", newName()), table);
    run(table.ddl().rename(tables.pick(DATABASES), "tmp_" + newName()), table);
    run(table.ddl().rename("shop", first), table);
  }

  private void swap() {
    Table one = any();
    Table other = tables.pick(tables.live.stream().filter(table -> !table.equals(one)).toList());
    run(
        cluster.renameTables(
            new Rename(one, "shop", "spare"),
            new Rename(other, one.database(), one.name()),
            new Rename(one, other.database(), other.name())),
        one,
        other);
  }

  /** As online schema change tools do it. */
  private void rotate() {
    Table table = any();
    Table ghost = tables.createAny(table.database(), "tmp_" + newName());
    fill(ghost);
    run(
        cluster.renameTables(
            new Rename(table, table.database(), "tmp_" + newName()),
            new Rename(ghost, table.database(), table.name())),
        ghost);
  }

  private void partitions() {
    Table table =
        tables.create(
            partitionable("shop", newName(), tables.newColumns(bigint("id")))
                .partitionByRange("id", THIRD, 2 * THIRD, RandomTables.IDS));
    fill(table);
    run(table.ddl().partitions().add(2L * RandomTables.IDS), table);
    run(table.ddl().partitions().truncate("p" + THIRD), table);
    run(
        table
            .ddl()
            .partitions()
            .reorganize(List.of("p" + THIRD, "p" + 2 * THIRD), 2 * THIRD - 100_000, 2 * THIRD),
        table);
    run(table.ddl().partitions().drop("p" + (2 * THIRD - 100_000)), table);
  }

  private void repartition() {
    Table table = tables.create(partitionable("mart", newName(), tables.newColumns(bigint("id"))));
    fill(table);
    run(table.ddl().partitions().partitionByRange("id", THIRD, TableSpec.MAXVALUE), table);
    run(table.ddl().partitions().removePartitioning(), table);
  }

  private void exchange() {
    List<Column> columns = tables.newColumns(bigint("id"));
    Table whole =
        tables.create(
            partitionable("shop", newName(), columns)
                .partitionByRange("id", THIRD, TableSpec.MAXVALUE));
    Table part = tables.create(partitionable("mart", newName(), columns));
    tables.live.remove(part);
    fill(whole);
    for (int round = 0; round < 2; round++) {
      tables.write(part, (int) THIRD);
      run(whole.ddl().partitions().exchange("p" + THIRD, part), whole);
    }
    tables.live.add(part);
  }

  private void database() {
    String name = "db" + tables.nextSerial();
    run(cluster.createDatabase(name));
    List<Table> inside = new ArrayList<>(List.of(tables.createAny(name, newName()), any()));
    if (!inside.get(1).equals(inside.get(0))) {
      run(inside.get(1).ddl().rename(name, newName()));
    }
    inside.forEach(this::fill);
    tables.live.removeAll(inside);
    run(cluster.dropDatabase(name));
    run(cluster.flashbackDatabase(name, tables.random.nextBoolean() ? name : name + "_back"));
    inside.stream().distinct().forEach(tables.live::add);
    inside.forEach(this::fill);
  }

  private void view() {
    DdlJob create = cluster.createView("shop", newName(), "SELECT 1 AS one", integer("one"));
    run(create);
    run(create.table().ddl().drop());
  }

  private TableSpec partitionable(String database, String name, List<Column> columns) {
    return tables.spec(database, name, columns, uniqueColumns("code"));
  }

  private String[] uniqueColumns(String first) {
    return localIndexes ? new String[] {first, "id"} : new String[] {first};
  }

  private void alter(Table table, Alteration... clauses) {
    run(table.ddl().alter(clauses), table);
  }

  private void run(DdlJob job, Table... busy) {
    tables.run(
        job,
        () -> {
          List.of(busy).forEach(table -> tables.write(table, RandomTables.IDS));
          tables.write();
          disturbance.run();
        });
  }

  private void fill(Table table) {
    for (int i = 0; i < 6; i++) {
      tables.write(table, RandomTables.IDS);
    }
  }

  private Table any() {
    return tables.pick(tables.live);
  }

  private String newName() {
    return "t" + tables.nextSerial();
  }
}
