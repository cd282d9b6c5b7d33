package io.tideline.codec.catalog;

import io.tideline.codec.filter.Routing;
import io.tideline.codec.filter.TableFilter;
import io.tideline.codec.filter.TableSelection;
import io.tideline.codec.schema.TableInfo;
import io.tideline.codec.schema.TableName;
import io.tideline.codec.sql.RoutedNames;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Compares the tables that one commit touches, name by name, before and after it. Where no known
 * job explains a difference, it assumes the worst: the table is described and its rows are sent.
 */
final class ChangeSet {
  private final long commitTs;
  private final Commit commit;
  private final TableFilter filter;
  private final Routing routing;
  private final ReloadRule reloadRule;
  private final Restatements restatements;
  private final Map<String, Version> before = new TreeMap<>();
  private final Map<String, Version> after = new TreeMap<>();
  private final List<Version> allBefore = new ArrayList<>();
  private final List<Version> allAfter = new ArrayList<>();

  ChangeSet(
      long commitTs,
      Commit commit,
      TableSelection selection,
      ReloadRule reloadRule,
      Restatements.Lookup catalog) {
    this.reloadRule = reloadRule;
    this.commitTs = commitTs;
    this.commit = commit;
    filter = selection.filter();
    routing = selection.routing();
    restatements = new Restatements(catalog, new RoutedNames(selection.routing()::targetOf));
  }

  void addBefore(Version version) {
    before.merge(version.name(), version, ChangeSet::announced);
    allBefore.add(version);
  }

  void addAfter(Version version) {
    after.merge(version.name(), version, ChangeSet::announced);
    allAfter.add(version);
  }

  /**
   * Those that have a name downstream after the commit: the announced ones, and those that it
   * renames out of the feed.
   */
  List<Version> named() {
    Set<Long> announced =
        allBefore.stream().filter(Version::announced).map(Version::id).collect(Collectors.toSet());
    return allAfter.stream()
        .filter(now -> now.announced() || announced.contains(now.id()))
        .toList();
  }

  /** Whether a table had its name downstream before the commit too. */
  boolean keepsName(Version now) {
    Version old = before.get(now.name());
    return old != null && old.announced() && old.source().equals(now.source());
  }

  /** Routing can give a table the name of one that the feed leaves out. */
  private static Version announced(Version one, Version other) {
    return one.announced() && !other.announced() ? one : other;
  }

  /** The changes to announced names. A view or a child table comes after what it reads. */
  List<SchemaChange> changes() {
    List<SchemaChange> changes =
        new ArrayList<>(
            new Renames(commit, filter, reloadRule, allBefore, allAfter).changes(commitTs));
    changes.addAll(exchange());
    Set<String> names = new TreeSet<>(before.keySet());
    names.addAll(after.keySet());
    changes.forEach(moved -> names.remove(moved.name()));
    Map<String, SchemaChange> unplaced = new TreeMap<>();
    names.forEach(
        name -> unplaced.computeIfAbsent(name, n -> changeOf(before.get(n), after.get(n))));
    names.forEach(name -> place(name, unplaced, changes));
    return changes;
  }

  private static void place(
      String name, Map<String, SchemaChange> unplaced, List<SchemaChange> to) {
    SchemaChange change = unplaced.remove(name);
    if (change != null) {
      change.reads().forEach(read -> place(read, unplaced, to));
      to.add(change);
    }
  }

  private @Nullable SchemaChange changeOf(@Nullable Version old, @Nullable Version now) {
    if (now == null || !now.announced()) {
      return old != null && old.announced() ? vanished(old) : null;
    }
    if (now.table().isView()) {
      return viewChange(old, now);
    }
    if (old == null) {
      return appeared(now);
    }
    return old.captured() ? altered(old, now) : replaced(old, now);
  }

  /**
   * The changes for an EXCHANGE PARTITION between two captured tables. If only one is captured, its
   * rows come from outside the feed, which {@link #altered} handles.
   */
  private List<SchemaChange> exchange() {
    DdlJob job = commit.jobOf(Action.EXCHANGE_PARTITION);
    Version partitioned = null;
    Version plain = null;
    for (Version now : after.values()) {
      Version old = before.get(now.name());
      if (old != null && old.captured() && now.captured() && !hasSameIds(old, now)) {
        // The partitioned table keeps its id, and the plain one takes the partition's.
        partitioned = old.id() == now.id() ? now : partitioned;
        plain = old.id() == now.id() ? plain : now;
      }
    }
    if (job == null || partitioned == null || plain == null) {
      return List.of();
    }
    Ddl ddl = restatements.ofExchange(job, partitioned, plain);
    return List.of(
        new SchemaChange(
            plain.name(), commitTs, plain.definition(), null, true, reloads(job, plain)),
        new SchemaChange(
            partitioned.name(),
            commitTs,
            partitioned.definition(),
            ddl,
            true,
            reloads(job, partitioned)));
  }

  private SchemaChange appeared(Version now) {
    DdlJob job = commit.jobOn(now.id());
    if (job == null || job.action() != Action.CREATE_TABLE) {
      return change(null, now, now.creation(), true, List.of());
    }
    Restatements.Creation creation = restatements.ofTable(job, now);
    return change(null, now, creation.ddl(), job.mayBeRestore(), creation.copied());
  }

  /**
   * The change for a table that is gone. Its DROP is built anew, since the job's text names every
   * table of the statement.
   */
  private SchemaChange vanished(Version old) {
    Ddl drop = old.drop();
    if (commit.deletedDatabases.contains(old.key().databaseId())) {
      drop = routing.concerns(old.source().database()) ? old.dropWithDatabase() : null;
    }
    return new SchemaChange(
        old.name(), commitTs, null, drop, false, false, Restatements.reads(old, null, List.of()));
  }

  private SchemaChange replaced(Version old, Version now) {
    return change(old, now, now.dropIfExists().then(now.creation()), true, List.of());
  }

  private @Nullable SchemaChange altered(Version old, Version now) {
    DdlJob job = commit.jobOn(old.id());
    TableInfo oldInfo = TableInfo.parse(old.table().json());
    TableInfo newInfo = TableInfo.parse(now.table().json());
    boolean exchanged = commit.jobOf(Action.EXCHANGE_PARTITION) != null && !hasSameIds(old, now);
    if (exchanged
        || commit.importedTables.contains(now.id())
        || (old.isLoading() && !now.isLoading())) {
      return change(old, now, now.truncation(), true, List.of());
    }
    boolean unexplained =
        job == null
            ? !hasSameIds(old, now) || Announcements.changesColumns(oldInfo, newInfo)
            : job.action() == Action.UNKNOWN && !hasSameIds(old, now);
    if (unexplained || (job != null && job.action() == Action.REFRESH && job.completes())) {
      return replaced(old, now);
    }
    if (job != null
        && Announcements.isDue(job, oldInfo, newInfo, commit.putTables.containsKey(now.key()))) {
      return change(
          old, now, restatements.ofAlteration(job, old, now), reloads(job, old, now), List.of());
    }
    return Arrays.equals(old.table().json(), now.table().json())
        ? null
        : new SchemaChange(
            now.name(), commitTs, now.definition(), null, false, reloads(job, old, now));
  }

  private boolean reloads(DdlJob exchange, Version now) {
    return reloads(exchange, Objects.requireNonNull(before.get(now.name())), now);
  }

  private boolean reloads(@Nullable DdlJob job, Version old, Version now) {
    return reloadRule.reloads(
        job == null ? DdlType.UNKNOWN : job.type(), old.definition(), now.definition());
  }

  private @Nullable SchemaChange viewChange(@Nullable Version old, Version now) {
    if (old != null && old.id() == now.id()) {
      return null;
    }
    DdlJob job = commit.jobOn(now.id());
    Ddl ddl =
        job != null && job.action() == Action.VIEW ? restatements.ofView(job, now) : now.creation();
    return new SchemaChange(
        now.name(), commitTs, null, ddl, false, false, Restatements.reads(null, now, List.of()));
  }

  private SchemaChange change(
      @Nullable Version old, Version now, Ddl ddl, boolean bringsRows, List<TableName> copied) {
    return new SchemaChange(
        now.name(),
        commitTs,
        now.definition(),
        ddl,
        false,
        bringsRows,
        Restatements.reads(old, now, copied));
  }

  private static boolean hasSameIds(Version old, Version now) {
    return old.table().physicalIds().equals(now.table().physicalIds());
  }
}
