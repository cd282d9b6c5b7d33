package io.tideline.demo.soak;

import static io.tideline.simulator.types.Columns.bigint;
import static io.tideline.simulator.types.Columns.varchar;

import io.tideline.simulator.SimulatedCluster;
import io.tideline.simulator.tidb.Alteration;
import io.tideline.simulator.tidb.DdlJob;
import io.tideline.simulator.tidb.Rename;
import io.tideline.simulator.tidb.Table;
import io.tideline.simulator.tidb.TableSpec;
import io.tideline.simulator.tidb.Transaction;
import io.tideline.simulator.types.Column;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The workload for sliced loads: tables that take many slices to read, while rows change their keys
 * and DDL moves them. No id is ever used twice, and its last digit tells the kind of its table. One
 * thread calls {@link #step}.
 */
final class Register implements Workload {
  static final String DATABASE = "register";
  static final long IDS = 1_000_000;

  /** The table that the filter lets in and out. */
  static final String ANNEX = "annex";

  private static final int ROWS = 200;
  private static final long FIRST_PARTITION = IDS / 2;
  private static final int STEPS_BETWEEN_DDL = 25;

  final String database;

  private final SimulatedCluster tikv;
  private final Random random;
  private final History history;
  private final Table people;
  private final Table guests;
  private final Table visits;
  private final Table spare;
  private final Table aliases;
  private final Table vault;

  /** By table, the last digit of its ids. Tables that swap names or rows share one. */
  private final Map<Table, Integer> kinds = new LinkedHashMap<>();

  private final Set<Long> used = new HashSet<>();
  private final Queue<Supplier<DdlJob>> queued = new ArrayDeque<>();
  private final AtomicLong version = new AtomicLong();
  private @Nullable DdlJob running;
  private boolean exchanging;

  Register(SimulatedCluster tikv, long seed, String prefix, History history) {
    this.tikv = tikv;
    this.history = history;
    database = prefix + DATABASE;
    random = Fault.random(seed, "register");
    people = create(spec("people", bigint("id")).uniqueIndex("badge", "badge"), 1);
    guests = create(spec("guests", bigint("id")).uniqueIndex("badge", "badge"), 1);
    visits =
        create(
            spec("visits", bigint("id"))
                .partitionByRange("id", FIRST_PARTITION, TableSpec.MAXVALUE),
            2);
    spare = create(spec("spare", bigint("id")), 2);
    aliases = create(spec("aliases", varchar("id", 20)), 3);
    create(spec(ANNEX, bigint("id")), 4);
    vault = tikv.createTable(spec("vault", bigint("id")));
    for (Table table : kinds.keySet()) {
      Transaction transaction = tikv.begin();
      for (int row = 0; row < ROWS; row++) {
        insert(transaction, table);
      }
      transaction.commit();
    }
    split(random);
  }

  /** The tables that a backfill may name, each with the last digit of its ids. */
  Map<Table, Integer> kinds() {
    return kinds;
  }

  @Override
  public List<Table> lastingTables() {
    return Stream.concat(kinds.keySet().stream(), Stream.of(vault)).toList();
  }

  @Override
  public List<String> split(Random chance) {
    List<Table> tables = List.copyOf(kinds.keySet());
    List<String> places = new ArrayList<>();
    for (int i = 0; i < 6; i++) {
      Table table = tables.get(chance.nextInt(tables.size()));
      String key = Long.toString(chance.nextLong(IDS));
      tikv.faults().splitAt(table, key);
      places.add(table + "/" + key);
    }
    return places;
  }

  @Override
  public Transaction writeApart(Transaction transaction, Random chance) {
    for (int rows = 2 + chance.nextInt(20); rows > 0; rows--) {
      long number = version.incrementAndGet();
      transaction.insert(vault, Map.of("id", 10 * number, "badge", number, "version", number));
    }
    return transaction;
  }

  void step() {
    stepDdl();
    List<Table> open =
        kinds.keySet().stream()
            .filter(table -> !(exchanging && (table.equals(visits) || table.equals(spare))))
            .toList();
    Transaction transaction = random.nextBoolean() ? tikv.begin() : tikv.begin().asyncCommit();
    change(transaction, open.get(random.nextInt(open.size())));
    transaction.commit();
  }

  /**
   * Ends the DDL, and returns the commit ts of a last transaction that inserts into every table.
   */
  long finish() {
    while (running != null) {
      advance(running);
    }
    Transaction transaction = tikv.begin();
    for (Table table : kinds.keySet()) {
      IntStream.range(0, 6).forEach(row -> insert(transaction, table));
    }
    return transaction.commit();
  }

  private void change(Transaction transaction, Table table) {
    List<Map<String, @Nullable String>> rows = new ArrayList<>(table.rows());
    Collections.shuffle(rows, random);
    insert(transaction, table);
    if (rows.size() < ROWS / 2) {
      IntStream.range(0, 10).forEach(row -> insert(transaction, table));
      return;
    }
    List<String> ids =
        rows.stream().limit(5).map(row -> Objects.requireNonNull(row.get("id"))).toList();
    transaction
        .delete(table, ids.get(0))
        .update(table, ids.get(1), "version", version.incrementAndGet())
        .update(
            table, ids.get(2), Map.of("id", newId(table), "version", version.incrementAndGet()));
    // Two rows swap a unique value, mostly across the border of what is loaded.
    for (int one = 3; one <= 4; one++) {
      transaction.update(
          table,
          ids.get(one),
          Map.of(
              "badge",
              Objects.requireNonNull(rows.get(7 - one).get("badge")),
              "version",
              version.incrementAndGet()));
    }
  }

  private void insert(Transaction transaction, Table table) {
    long number = version.incrementAndGet();
    transaction.insert(table, Map.of("id", newId(table), "badge", number, "version", number));
  }

  private String newId(Table table) {
    long limit = table.equals(spare) ? FIRST_PARTITION : IDS;
    while (true) {
      long id = 10 * random.nextLong(limit / 10) + Objects.requireNonNull(kinds.get(table));
      if (used.add(id)) {
        return Long.toString(id);
      }
    }
  }

  private void stepDdl() {
    if (running != null) {
      advance(running);
    } else if (!queued.isEmpty()) {
      running = random.nextInt(4) == 0 ? queued.remove().get() : null;
    } else if (random.nextInt(STEPS_BETWEEN_DDL) == 0) {
      queueDdl("n" + version.incrementAndGet());
    }
  }

  private void advance(DdlJob job) {
    job.step();
    if (job.isDone()) {
      job.finish();
      running = null;
      exchanging = false;
    }
  }

  private void queueDdl(String name) {
    Table one = random.nextBoolean() ? people : guests;
    switch (random.nextInt(15)) {
      case 0, 1, 2 ->
          plan(
              "swap " + people + " and " + guests,
              List.of(
                  () ->
                      tikv.ddl()
                          .renameTables(
                              new Rename(people, database, "parked"),
                              new Rename(guests, database, people.name()),
                              new Rename(people, database, guests.name()))));
      case 3, 4 -> plan("rename " + one, List.of(() -> one.ddl().rename(database, name)));
      case 5 -> plan("truncate " + guests, List.of(() -> guests.ddl().truncate()));
      case 6 ->
          plan(
              "truncate a partition",
              List.of(() -> visits.ddl().partitions().truncate("p" + FIRST_PARTITION)));
      case 7, 8 -> {
        exchanging = true;
        plan(
            "exchange a partition",
            List.of(() -> visits.ddl().partitions().exchange("p" + FIRST_PARTITION, spare)));
      }
      case 9 ->
          plan(
              "reorganize a partition and undo it",
              List.of(
                  () ->
                      visits
                          .ddl()
                          .partitions()
                          .reorganize(
                              List.of("p" + FIRST_PARTITION), FIRST_PARTITION / 2, FIRST_PARTITION),
                  () ->
                      visits
                          .ddl()
                          .partitions()
                          .reorganize(
                              List.of("p" + FIRST_PARTITION / 2, "p" + FIRST_PARTITION),
                              FIRST_PARTITION)));
      case 10 ->
          plan(
              "add and drop a unique index",
              List.of(
                  () -> aliases.ddl().alter(Alteration.addUniqueIndex(name, "badge")),
                  () -> aliases.ddl().alter(Alteration.dropIndex(name))));
      case 11, 12 -> planColumn(aliases, name);
      default -> planColumn(one, name);
    }
  }

  private void planColumn(Table table, String name) {
    plan(
        "add and drop a column of " + table,
        List.of(
            () -> table.ddl().addColumn(varchar(name, 20).defaultValue(name)),
            () -> table.ddl().dropColumn(name)));
  }

  private void plan(String what, List<Supplier<DdlJob>> jobs) {
    history.note("DDL: " + what);
    queued.addAll(jobs);
  }

  private Table create(TableSpec spec, int kind) {
    Table table = tikv.createTable(spec);
    kinds.put(table, kind);
    return table;
  }

  private TableSpec spec(String name, Column id) {
    return TableSpec.table(
        database, name, id.primaryKey(), bigint("badge").notNull(), bigint("version").notNull());
  }
}
