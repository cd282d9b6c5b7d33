package io.tideline.codec.catalog;

import com.fasterxml.jackson.databind.JsonNode;
import io.tideline.codec.CodecException;
import io.tideline.codec.filter.TableSelection;
import io.tideline.codec.filter.TableSelection.Verdict;
import io.tideline.codec.key.MetaKeys;
import io.tideline.codec.key.MetaKeys.DatabaseKey;
import io.tideline.codec.key.MetaKeys.TableKey;
import io.tideline.codec.schema.Names;
import io.tideline.codec.schema.TableInfo;
import io.tideline.codec.schema.TableName;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * TiDB's databases and tables at one timestamp, moved forward commit by commit. Meta keys alone
 * decide definitions and physical ids; job rows give a DDL's text and type.
 *
 * <p>What a commit yields depends only on the stored catalog and the commit's writes, so a catalog
 * loaded in the middle of a job goes on exactly as one that never stopped. Not thread-safe.
 */
public final class Catalog {
  /**
   * One write to the catalog range or to a table of jobs, under its raw key.
   *
   * @param value null for a delete
   */
  public record Write(byte[] key, byte @Nullable [] value) {}

  private final Map<Long, String> databaseNames = new HashMap<>();
  private final Map<Long, Map<Long, StoredTable>> tablesByDatabase = new HashMap<>();

  private final List<String> newlySkipped = new ArrayList<>();

  private TableSelection selection;
  private @Nullable ImportJobs importJobs;
  private ReloadRule reloadRule = new ReloadRule.Never();

  public Catalog(TableSelection selection) {
    this.selection = selection;
  }

  /** Takes one pair of a scan of the catalog range. */
  public void load(byte[] key, byte[] value) {
    MetaKeys.Key meta = MetaKeys.parse(key);
    if (meta instanceof DatabaseKey database) {
      databaseNames.put(database.databaseId(), Commit.databaseName(Commit.database(value)));
    } else if (meta instanceof TableKey table) {
      TableInfo info = TableInfo.parse(value);
      // If the scan cannot tell whether a table is being created or dropped, it counts as existing.
      // Watching an empty table early is harmless, while the other guess could miss rows.
      store(table, StoredTable.of(value, info, !info.awaitsCreation(), false));
    }
  }

  public boolean hasDatabases() {
    return !databaseNames.isEmpty();
  }

  /** After the scan, takes the names that {@link TableDefinition#lostKey} marked at its ts. */
  public void keepWithoutKey(Set<String> names) {
    tablesByDatabase.forEach(
        (id, tables) ->
            tables.replaceAll(
                (unused, table) ->
                    !table.hasUsableKey()
                            && names.contains(
                                selection
                                    .routing()
                                    .targetOf(new TableName(databaseName(id), table.name()))
                                    .key())
                        ? StoredTable.of(
                            table.json(), TableInfo.parse(table.json()), table.exists(), true)
                        : table));
  }

  /**
   * Goes on under other filter rules.
   *
   * @throws RoutingConflictException if they would give two tables one name. Nothing has changed
   *     then
   */
  public void select(List<String> rules) {
    TableSelection before = selection;
    selection = before.withRules(rules);
    String conflict = routingConflict();
    if (conflict != null) {
      selection = before;
      throw new RoutingConflictException(conflict);
    }
    // A scan would not know that a table outside the filter once had a key.
    tablesByDatabase.forEach(
        (id, tables) ->
            tables.replaceAll(
                (unused, table) ->
                    table.lostKey() && !selection.filter().matches(databaseName(id), table.name())
                        ? StoredTable.of(
                            table.json(), TableInfo.parse(table.json()), table.exists(), false)
                        : table));
  }

  /** From now on, {@link #apply} marks the changes that the rule picks as bringing rows. */
  public void reloadBy(ReloadRule rule) {
    reloadRule = rule;
  }

  /** Returns the table whose writes from now on tell {@link #apply} of each IMPORT INTO. */
  public @Nullable ImportJobs watchImports() {
    Version table = find(ImportJobs.TABLE);
    importJobs = table == null ? null : new ImportJobs(TableInfo.parse(table.table().json()));
    return importJobs;
  }

  /** The names that have joined {@link #skippedTables} since the last call. */
  public List<String> takeNewlySkipped() {
    List<String> taken = List.copyOf(newlySkipped);
    newlySkipped.clear();
    return taken;
  }

  /**
   * The captured tables, by the {@link Names#key} that they have downstream. Visits every table.
   */
  public Map<String, TableDefinition> tables() {
    Map<String, TableDefinition> captured = new TreeMap<>();
    forEach(
        (key, table) -> {
          String database = databaseName(key.databaseId());
          if (table.verdict(database, selection) == Verdict.CAPTURED) {
            Version version = version(key, table, database);
            captured.put(version.name(), version.definition());
          }
        });
    return captured;
  }

  /** Names two tables that routing gives one name, and the way on. Null if there are none. */
  public @Nullable String routingConflict() {
    return selection.routing().isEmpty() ? null : claimsExcept(Set.of()).conflict();
  }

  /** The tables that the filter matches but that have no usable key, by {@link Names#key}. */
  public List<String> skippedTables() {
    List<String> skipped = new ArrayList<>();
    forEach(
        (key, table) -> {
          String database = databaseName(key.databaseId());
          if (table.verdict(database, selection) == Verdict.SKIPPED) {
            skipped.add(Names.key(database, table.name()));
          }
        });
    return skipped.stream().sorted().toList();
  }

  /**
   * Applies all writes of one commit ts, given in any order. If it throws, nothing has changed.
   *
   * @return a change for each name that has a new definition or a DDL to announce. A database comes
   *     ahead of the tables that it brings, and after those that it takes
   * @throws RoutingConflictException if it would give two tables one name
   */
  public List<SchemaChange> apply(long commitTs, List<Write> writes)
      throws UnfollowableDdlException {
    Commit commit = new Commit(writes);
    if (commit.jobs.stream().anyMatch(DdlJob::commitsToFlashback)) {
      throw new UnfollowableDdlException("FLASHBACK CLUSTER, which affects every table");
    }
    if (importJobs != null) {
      commit.importedTables.addAll(importJobs.endedBy(writes));
    }
    ChangeSet changeSet = new ChangeSet(commitTs, commit, selection, reloadRule, this::find);
    Map<TableKey, TableInfo> written = new HashMap<>();
    commit.putTables.forEach((key, json) -> written.put(key, TableInfo.parse(json)));
    Map<TableKey, Version> before = new HashMap<>();
    Set<TableKey> touched = touchedTables(commit);
    for (TableKey key : touched) {
      StoredTable old = tablesOf(key.databaseId()).get(key.tableId());
      if (old != null && existed(old, written.get(key), commit.jobOn(key.tableId()))) {
        Version version = version(key, old, databaseName(key.databaseId(), commit));
        before.put(key, version);
        changeSet.addBefore(version);
        if (!written.containsKey(key) && !commit.deletes(key)) {
          changeSet.addAfter(version);
        }
      }
    }
    Map<TableKey, StoredTable> updated = new HashMap<>();
    written.forEach(
        (key, info) -> {
          String database = databaseName(key.databaseId(), commit);
          Version old = info.hasUsableKey() ? null : predecessor(database, info, before.values());
          StoredTable now =
              StoredTable.of(
                  Objects.requireNonNull(commit.putTables.get(key)),
                  info,
                  before.containsKey(key) || info.isPublic(),
                  old != null && old.captured() && !selection.forceReplicate());
          updated.put(key, now);
          if (now.exists()) {
            Version version = version(key, now, database);
            changeSet.addAfter(version);
            boolean isNew = old == null || !old.source().key().equals(version.source().key());
            if (isNew && now.verdict(database, selection) == Verdict.SKIPPED) {
              newlySkipped.add(version.source().key());
            }
          }
        });
    requireDistinctNames(changeSet, touched);
    List<SchemaChange> changes =
        new ArrayList<>(
            databaseChanges(commitTs, commit, Action.DATABASE, Action.RECOVER_DATABASE));
    changes.addAll(changeSet.changes());
    changes.addAll(databaseChanges(commitTs, commit, Action.DROP_DATABASE));

    commit.putDatabases.forEach((id, json) -> databaseNames.put(id, Commit.databaseName(json)));
    for (TableKey key : commit.deletedTables) {
      Map<Long, StoredTable> tables = tablesByDatabase.get(key.databaseId());
      if (tables != null) {
        tables.remove(key.tableId());
      }
    }
    updated.forEach(this::store);
    for (Long id : commit.deletedDatabases) {
      databaseNames.remove(id);
      tablesByDatabase.remove(id);
    }
    return changes;
  }

  /**
   * Whether a table that is not public is being dropped, not created. The step tells for certain;
   * {@link StoredTable#exists} can be a guess made at loading.
   */
  private static boolean existed(StoredTable old, @Nullable TableInfo now, @Nullable DdlJob job) {
    boolean beingCreated =
        (now != null && now.isPublic()) || (job != null && job.action() == Action.CREATE_TABLE);
    return old.isPublic() || !beingCreated;
  }

  /** The same table before a commit: by its id, or by its name if it got a new id. */
  private static @Nullable Version predecessor(
      String database, TableInfo table, Collection<Version> before) {
    String name = Names.key(database, table.name());
    return Stream.concat(
            before.stream().filter(old -> old.id() == table.id()),
            before.stream().filter(old -> old.source().key().equals(name)))
        .findFirst()
        .orElse(null);
  }

  /** Only a commit that brings a new name has all the tables visited. */
  private void requireDistinctNames(ChangeSet changeSet, Set<TableKey> touched) {
    if (selection.routing().isEmpty()
        || changeSet.named().stream().allMatch(changeSet::keepsName)) {
      return;
    }
    NameClaims claims = claimsExcept(touched);
    changeSet.named().forEach(version -> claims.add(version.source()));
    String conflict = claims.conflict();
    if (conflict != null) {
      throw new RoutingConflictException(conflict);
    }
  }

  private NameClaims claimsExcept(Set<TableKey> leftOut) {
    NameClaims claims = new NameClaims(selection.routing());
    forEach(
        (key, table) -> {
          String database = databaseName(key.databaseId());
          if (!leftOut.contains(key) && table.isAnnounced(database, selection)) {
            claims.add(new TableName(database, table.name()));
          }
        });
    return claims;
  }

  /** By its name in TiDB. */
  private @Nullable Version find(TableName name) {
    for (Map.Entry<Long, String> database : databaseNames.entrySet()) {
      if (database.getValue().equalsIgnoreCase(name.database())) {
        for (Map.Entry<Long, StoredTable> table : tablesOf(database.getKey()).entrySet()) {
          if (table.getValue().isPublic()
              && table.getValue().name().equalsIgnoreCase(name.table())) {
            TableKey key = new TableKey(database.getKey(), table.getKey());
            return version(key, table.getValue(), database.getValue());
          }
        }
      }
    }
    return null;
  }

  private Set<TableKey> touchedTables(Commit commit) {
    Set<TableKey> keys = new HashSet<>(commit.putTables.keySet());
    keys.addAll(commit.deletedTables);
    for (long database : commit.deletedDatabases) {
      tablesOf(database).keySet().forEach(table -> keys.add(new TableKey(database, table)));
    }
    for (long table : commit.importedTables) {
      tablesByDatabase.keySet().forEach(database -> keys.add(new TableKey(database, table)));
    }
    // A job's last step may leave its table's meta key unwritten, and still has to be announced.
    for (DdlJob job : commit.jobs) {
      if (job.completes()) {
        keys.add(new TableKey(job.databaseId(), job.tableId()));
      }
    }
    return keys;
  }

  private List<SchemaChange> databaseChanges(long commitTs, Commit commit, Action... kinds) {
    List<SchemaChange> changes = new ArrayList<>();
    for (DdlJob job : commit.jobs) {
      if (job.completes() && List.of(kinds).contains(job.action())) {
        String name = databaseName(job.databaseId(), commit);
        for (Ddl ddl :
            DatabaseDdl.of(job, name, commit.putDatabases.get(job.databaseId()), selection)) {
          changes.add(new SchemaChange(Names.databaseKey(ddl.database()), commitTs, null, ddl));
        }
      }
    }
    return changes;
  }

  private Version version(TableKey key, StoredTable table, String database) {
    return Version.of(key, database, table, selection);
  }

  private String databaseName(long id, Commit commit) {
    JsonNode put = commit.putDatabases.get(id);
    return put != null ? Commit.databaseName(put) : databaseName(id);
  }

  /** The tables that exist. */
  private void forEach(BiConsumer<TableKey, StoredTable> action) {
    tablesByDatabase.forEach(
        (databaseId, tables) ->
            tables.forEach(
                (id, table) -> {
                  if (table.exists()) {
                    action.accept(new TableKey(databaseId, id), table);
                  }
                }));
  }

  private String databaseName(long id) {
    String name = databaseNames.get(id);
    if (name == null) {
      throw new CodecException(
          "the catalog has tables of database " + id + " but no such database");
    }
    return name;
  }

  private Map<Long, StoredTable> tablesOf(long databaseId) {
    return tablesByDatabase.getOrDefault(databaseId, Map.of());
  }

  private void store(TableKey key, StoredTable table) {
    tablesByDatabase
        .computeIfAbsent(key.databaseId(), id -> new HashMap<>())
        .put(key.tableId(), table);
  }
}
