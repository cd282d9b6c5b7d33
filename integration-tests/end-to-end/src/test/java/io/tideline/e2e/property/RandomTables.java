package io.tideline.e2e.property;

import static io.tideline.simulator.types.Columns.bigint;
import static io.tideline.simulator.types.Columns.integer;
import static io.tideline.simulator.types.Columns.ofEveryType;
import static io.tideline.simulator.types.Columns.varchar;

import io.tideline.simulator.SimulatedCluster;
import io.tideline.simulator.encoding.RowFormat;
import io.tideline.simulator.tidb.DdlJob;
import io.tideline.simulator.tidb.Table;
import io.tideline.simulator.tidb.TableSpec;
import io.tideline.simulator.tidb.Transaction;
import io.tideline.simulator.types.Column;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;

/**
 * Draws tables and writes, and keeps the history of both. Every table has a key {@code id}, a
 * unique {@code code}, and a {@code tag} whose values are unique too, ready for an index.
 */
public final class RandomTables {
  public static final String FILTER = "filter.rules = ['*.*', '!outside.*', '!*.tmp_*']";
  static final int IDS = 1_000_000;

  final SimulatedCluster cluster;
  final Random random;
  public final History history = new History();

  /** Those that take writes. */
  public final List<Table> live = new ArrayList<>();

  private final List<Table> all = new ArrayList<>();
  private final Set<Table> captured = new HashSet<>();
  private boolean feedStarted;
  private int serial;

  public RandomTables(SimulatedCluster cluster, long seed) {
    this.cluster = cluster;
    random = new Random(seed);
  }

  public static boolean isCaptured(String database, String table) {
    return !database.equals("outside") && !table.startsWith("tmp_");
  }

  int nextSerial() {
    return ++serial;
  }

  <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  Column newColumn() {
    return pick(ofEveryType()).named("c" + nextSerial());
  }

  List<Column> newColumns(Column id) {
    List<Column> columns =
        new ArrayList<>(List.of(id.primaryKey(), integer("code").notNull(), integer("tag")));
    for (int extra = random.nextInt(4); extra > 0; extra--) {
      columns.add(newColumn());
    }
    return columns;
  }

  private TableSpec spec(String database, String name, List<Column> columns) {
    return spec(database, name, columns, "code");
  }

  TableSpec spec(String database, String name, List<Column> columns, String... unique) {
    return TableSpec.table(database, name, columns).uniqueIndex("by_code", unique);
  }

  Table createAny(String database, String name) {
    return create(
        switch (random.nextInt(4)) {
          case 0 -> spec(database, name, newColumns(bigint("id")));
          case 1 -> spec(database, name, newColumns(bigint("id"))).nonClustered();
          case 2 ->
              spec(database, name, newColumns(varchar("id", 12).collate("utf8mb4_general_ci")));
          default -> spec(database, name, newColumns(bigint("id"))).primaryKey("id", "code");
        });
  }

  Table create(TableSpec spec) {
    Table table = cluster.createTable(spec);
    all.add(table);
    live.add(table);
    record(cluster.now());
    return table;
  }

  /** From here on, the ledger expects the rows of each table that becomes captured. */
  public void startFeedAt(long ts) {
    feedStarted = true;
    captured.clear();
    recordStep(ts - 1);
  }

  /** Runs a job, with {@code between} after each step. */
  void run(DdlJob job, Runnable between) {
    while (!job.isDone()) {
      recordStep(job.step());
      between.run();
    }
    job.finish();
  }

  void write() {
    if (!live.isEmpty()) {
      write(pick(live), IDS);
    }
  }

  /** One transaction, with new ids below a bound. */
  void write(Table table, int idBound) {
    table.useRowFormat(pick(List.of(RowFormat.values())));
    Transaction transaction = random.nextBoolean() ? cluster.begin() : cluster.begin().onePhase();
    List<Object> keys = table.keys();
    List<Map<String, String>> rows = table.rows();
    int choice =
        keys.size() < 4 ? 0 : random.nextInt(keys.size() < 12 ? 7 : 6) + (keys.size() < 12 ? 0 : 1);
    int first = keys.size() < 4 ? 0 : random.nextInt(keys.size() - 1);
    switch (choice) {
      case 0 -> {
        for (int i = 0; i < 3; i++) {
          transaction.insert(table, newRow(table, idBound));
        }
      }
      case 1 -> transaction.delete(table, keys.get(first));
      case 2 -> transaction.update(table, keys.get(first), newRow(table, idBound));
      case 3 -> transaction.update(table, keys.get(first), "tag", nextSerial());
      case 4 -> {
        // Two rows swap their codes, which no order of two plain updates can replay.
        transaction.update(table, keys.get(first), "code", rows.get(first + 1).get("code"));
        transaction.update(table, keys.get(first + 1), "code", rows.get(first).get("code"));
      }
      default -> {
        Map<String, Object> values = table.randomRow(random);
        values.keySet().removeAll(Set.of("id", "code"));
        values.put("tag", random.nextBoolean() ? nextSerial() : rows.get(first).get("tag"));
        transaction.update(table, keys.get(first), values).delete(table, keys.get(first + 1));
      }
    }
    record(transaction.commit());
  }

  /** The serial in an id's last digits keeps it unique. */
  private Map<String, Object> newRow(Table table, int idBound) {
    Map<String, Object> row = table.randomRow(random);
    int unique = nextSerial();
    row.putAll(
        Map.of(
            "id",
            random.nextInt(idBound / 100_000) * 100_000 + unique,
            "code",
            unique,
            "tag",
            unique));
    return row;
  }

  /** Rows that arrive with their table count as committed just after it. */
  private void recordStep(long ts) {
    Set<Table> known = Set.copyOf(captured);
    Map<String, Set<Map<String, String>>> tables = currentRows();
    for (Table table : captured) {
      if (feedStarted && !known.contains(table)) {
        cluster.ledger().addExisting(table.database(), table.name(), ts + 1, table.rows());
        tables.remove(table.toString());
      }
    }
    history.record(ts, tables);
    record(ts + 1);
  }

  private void record(long ts) {
    history.record(ts, currentRows());
  }

  private Map<String, Set<Map<String, String>>> currentRows() {
    Map<String, Set<Map<String, String>>> tables = new HashMap<>();
    captured.clear();
    for (Table table : all) {
      List<Map<String, String>> rows = table.rows();
      if (feedStarted && !rows.isEmpty() && isCaptured(table.database(), table.name())) {
        tables.put(table.toString(), new HashSet<>(rows));
        captured.add(table);
      }
    }
    return tables;
  }
}
