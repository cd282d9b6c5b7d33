package io.tideline.simulator.tidb;

import com.google.common.collect.Lists;
import com.google.protobuf.ByteString;
import io.tideline.ledger.CommittedTable;
import io.tideline.ledger.Ledger;
import io.tideline.simulator.core.KeyRange;
import io.tideline.simulator.core.Simulation;
import io.tideline.simulator.encoding.Keys;
import io.tideline.simulator.mvcc.Committer;
import io.tideline.simulator.mvcc.Mutation;
import io.tideline.simulator.mvcc.MvccStore;
import io.tideline.simulator.region.Regions;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The workload's own picture of databases, tables and rows, and the meta keys that mirror it. */
final class Catalog {
  static final long SYSTEM_DATABASE = 1;
  private static final int ROW_ID_BATCH = 100;

  final Simulation simulation;
  final MvccStore mvcc;
  final Regions regions;
  final JobTables jobs;
  final Ledger ledger = new Ledger();

  /** Dropped ones too, in state NONE. */
  final List<Database> databases = new ArrayList<>();

  final List<Table> tables = new ArrayList<>();

  /** What the running DDL step has changed. */
  final Set<Table> changedTables = new LinkedHashSet<>();

  final Set<Database> changedDatabases = new LinkedHashSet<>();

  /** When each physical id that no table has any more was given up. */
  final Map<Long, Long> orphanedAt = new HashMap<>();

  private final Map<Long, NavigableMap<ByteString, Row>> rows = new HashMap<>();
  private final Map<Long, TableInfo> owners = new HashMap<>();
  private long lastId = 99;
  private long schemaVersion;

  Catalog(Simulation simulation, MvccStore mvcc, Regions regions) {
    this.simulation = simulation;
    this.mvcc = mvcc;
    this.regions = regions;
    databases.addAll(List.of(new Database(SYSTEM_DATABASE, "mysql"), new Database(2, "test")));
    databases.forEach(database -> move(database, State.PUBLIC));
    jobs = new JobTables(this, databases.get(0));
  }

  long nextId() {
    return ++lastId;
  }

  /** Raises the schema version, in a transaction of its own. */
  long nextSchemaVersion() {
    writeCounter(Keys.metaString("NextGlobalID"), lastId);
    writeCounter(Keys.metaString("SchemaVersionKey"), ++schemaVersion);
    return schemaVersion;
  }

  /** Now and then reserves a batch in the catalog's range, as TiDB's id allocator does. */
  long allocateRowId(Table table) {
    if (table.lastRowId % ROW_ID_BATCH == 0 && table.info.state == State.PUBLIC) {
      writeCounter(field(table.info, "TID:"), table.lastRowId + ROW_ID_BATCH);
    }
    return ++table.lastRowId;
  }

  NavigableMap<ByteString, Row> rows(long physicalId) {
    return rows.computeIfAbsent(physicalId, id -> new TreeMap<>(KeyRange.ORDER));
  }

  /** The user table that a physical id belongs to now. */
  @Nullable TableInfo owner(long physicalId) {
    TableInfo owner = owners.get(physicalId);
    return owner == null || owner.database.id == SYSTEM_DATABASE ? null : owner;
  }

  Optional<Database> findDatabase(String name) {
    return databases.stream()
        .filter(one -> one.state != State.NONE && one.name.equalsIgnoreCase(name))
        .findFirst();
  }

  Database database(String name) {
    return findDatabase(name)
        .orElseThrow(
            () ->
                new IllegalArgumentException("There is no database " + name + ": create it first"));
  }

  List<Table> tablesIn(Database database) {
    return tables.stream()
        .filter(one -> one.info.database.equals(database) && one.info.state != State.NONE)
        .toList();
  }

  void requireFreeName(Database database, String name) {
    if (tablesIn(database).stream().anyMatch(one -> one.name().equalsIgnoreCase(name))) {
      throw new IllegalArgumentException("Table " + database.name + "." + name + " already exists");
    }
  }

  Table register(TableInfo info) {
    Table table = new Table(this, info);
    tables.add(table);
    return table;
  }

  void move(Database database, State state) {
    database.state = state;
    changedDatabases.add(database);
  }

  /** Adds the meta writes for all that has changed to a transaction. */
  void flush(Committer meta) {
    for (Table table : changedTables) {
      TableInfo old = table.previous;
      if (old.state != State.NONE) {
        meta.write(field(old, "Table:"), Mutation.DELETE);
        old.layout.ids().forEach(owners::remove);
        old.idsInUse().forEach(id -> orphanedAt.put(id, simulation.oracle().next()));
        boolean gone =
            table.info.state == State.NONE || !field(old, "TID:").equals(field(table.info, "TID:"));
        if (gone && table.lastRowId > 0) {
          meta.write(field(old, "TID:"), Mutation.DELETE);
        }
      }
    }
    for (Table table : changedTables) {
      TableInfo info = table.info;
      if (info.state != State.NONE) {
        meta.write(
            field(info, "Table:"),
            Mutation.put(Json.bytes(CatalogJson.table(info, meta.startTs()))));
        info.layout.ids().forEach(id -> owners.put(id, info));
        info.idsInUse().forEach(this::keep);
      }
    }
    for (Database database : changedDatabases) {
      meta.write(
          Keys.metaField("DBs", database.hash()),
          database.state == State.NONE
              ? Mutation.DELETE
              : Mutation.put(Json.bytes(CatalogJson.database(database))));
    }
    changedTables.clear();
    changedDatabases.clear();
  }

  /** Tells the ledger which names a DDL step has freed, and what its tables now hold. */
  void record(List<Table> changed, long commitTs) {
    for (Table table : changed) {
      TableInfo old = table.previous;
      if (old.state != State.NONE) {
        ledger.add(new CommittedTable(old.database.name, old.name, commitTs, List.of(), List.of()));
      }
    }
    for (Table table : changed) {
      TableInfo info = table.info;
      if (info.state != State.NONE) {
        List<CommittedTable.Field> columns =
            table.columns().stream()
                .map(
                    column ->
                        new CommittedTable.Field(
                            column.name(),
                            column.type().sqlType().name(),
                            column.type().scale(),
                            column.type().elements()))
                .toList();
        List<Row> held =
            info.layout.ids().stream()
                .flatMap(
                    id -> rows.getOrDefault(id, Collections.emptyNavigableMap()).values().stream())
                .toList();
        // A view, since few tests read the rows and their text is large.
        ledger.add(
            new CommittedTable(
                info.database.name,
                info.name,
                commitTs,
                columns,
                Lists.transform(held, row -> row.image(info))));
      }
    }
  }

  /** Keeps GC away from the data of a dropped or truncated table that is about to return. */
  void reprieve(TableInfo gone) {
    if (!orphanedAt.keySet().containsAll(gone.layout.ids())) {
      throw new IllegalStateException(
          "The rows of " + gone.sqlName() + " are collected or in use, so it cannot be recovered");
    }
    gone.layout.ids().forEach(id -> orphanedAt.put(id, Long.MAX_VALUE));
  }

  /** The physical ids that have, or had, rows of a user table. */
  List<Long> userIds() {
    List<Long> system = List.of(jobs.queue.id(), jobs.history.id(), jobs.variables.id());
    return rows.keySet().stream().filter(id -> !system.contains(id)).sorted().toList();
  }

  /** Destroys the data of the ids that were given up below a safe point. */
  void destroyOrphans(long safePoint) {
    for (long id : List.copyOf(orphanedAt.keySet())) {
      if (orphanedAt.getOrDefault(id, 0L) < safePoint) {
        mvcc.destroy(Keys.table(id));
        orphanedAt.remove(id);
        rows.remove(id);
      }
    }
  }

  /** A new physical table gets a region to itself. */
  private void keep(long id) {
    if (orphanedAt.remove(id) == null) {
      regions.splitAndScatter(Keys.table(id).start());
      regions.splitAndScatter(Keys.table(id).end());
    }
  }

  private void writeCounter(ByteString key, long value) {
    Transaction transaction = new Transaction(this);
    transaction.committer.write(key, Mutation.put(ByteString.copyFromUtf8(Long.toString(value))));
    transaction.commit();
  }

  private static ByteString field(TableInfo table, String prefix) {
    return Keys.metaField(table.database.hash(), prefix + table.id);
  }
}
