package io.tideline.codec.catalog;

import io.tideline.codec.filter.TableSelection;
import io.tideline.codec.key.MetaKeys.TableKey;
import io.tideline.codec.schema.Names;
import io.tideline.codec.schema.TableInfo;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Compares the tables that one commit touches, name by name, before and after it. */
final class ChangeSet {
  /** An existing table on one side of the commit. */
  record Version(TableKey key, String database, StoredTable table) {
    long id() {
      return key.tableId();
    }

    String quotedName() {
      return Names.quoted(database, table.name());
    }
  }

  private final long commitTs;
  private final Commit commit;
  private final TableSelection selection;
  private final Map<String, Version> before = new HashMap<>();
  private final Map<String, Version> after = new HashMap<>();

  ChangeSet(long commitTs, Commit commit, TableSelection selection) {
    this.commitTs = commitTs;
    this.commit = commit;
    this.selection = selection;
  }

  void addBefore(Version version) {
    before.put(Names.key(version.database(), version.table().name()), version);
  }

  void addAfter(Version version) {
    after.put(Names.key(version.database(), version.table().name()), version);
  }

  /** The changes to captured names, in the order of those names. */
  List<TableChange> changes() throws UnfollowableDdlException {
    refuseRenames();
    SortedSet<String> names = new TreeSet<>(before.keySet());
    names.addAll(after.keySet());
    names.removeIf(name -> !isCaptured(before.get(name)) && !isCaptured(after.get(name)));
    refuseJobs(names);
    List<TableChange> changes = new ArrayList<>();
    for (String name : names) {
      Version old = before.get(name);
      Version now = after.get(name);
      if (old == null) {
        changes.add(created(name, Objects.requireNonNull(now)));
      } else if (now == null) {
        changes.add(dropped(name, old));
      } else {
        Ddl ddl = altered(old, now);
        if (ddl != null || differs(old, now)) {
          changes.add(new TableChange(name, commitTs, now.table().definition(now.database()), ddl));
        }
      }
    }
    return changes;
  }

  /** Goes by ids, as a rename's job also rewrites tables whose foreign keys point at it. */
  private void refuseRenames() throws UnfollowableDdlException {
    Map<Long, Version> beforeById = new HashMap<>();
    before.values().forEach(old -> beforeById.put(old.id(), old));
    SortedSet<String> renames = new TreeSet<>();
    for (Version now : after.values()) {
      Version old = beforeById.get(now.id());
      if (old != null
          && !old.quotedName().equals(now.quotedName())
          && (isCaptured(old) || isCaptured(now))) {
        renames.add(old.quotedName() + " (now " + now.quotedName() + ")");
      }
    }
    if (!renames.isEmpty()) {
      throw new UnfollowableDdlException("RENAME TABLE", renames);
    }
  }

  private void refuseJobs(SortedSet<String> capturedNames) throws UnfollowableDdlException {
    for (DdlJob job : commit.jobs) {
      String statement =
          switch (job.action()) {
            case EXCHANGE_PARTITION -> "EXCHANGE PARTITION";
            case DROP_DATABASE -> "DROP DATABASE";
            case RECOVER_TABLE -> "RECOVER or FLASHBACK TABLE";
            case RECOVER_DATABASE -> "FLASHBACK DATABASE";
            case UNKNOWN -> "a DDL of unknown type " + job.type();
            default -> null;
          };
      if (statement == null || !job.advances()) {
        continue;
      }
      List<String> affected = new ArrayList<>();
      for (String name : capturedNames) {
        Version old = before.get(name);
        Version now = after.get(name);
        if (old == null || now == null || isAffected(job, old, now)) {
          affected.add(Objects.requireNonNullElse(old, now).quotedName());
        }
      }
      if (!affected.isEmpty()) {
        throw new UnfollowableDdlException(statement, affected);
      }
    }
  }

  /** A known job is harmless, and can still roll back, until it moves rows. */
  private static boolean isAffected(DdlJob job, Version old, Version now) {
    return job.action() == Action.UNKNOWN
        ? differs(old, now) || (job.completes() && job.tableIds().contains(old.id()))
        : movesRows(old, now);
  }

  private TableChange created(String name, Version now) throws UnfollowableDdlException {
    DdlJob job = commit.jobOn(now.id());
    if (job == null || job.action() != Action.CREATE_TABLE) {
      throw new UnfollowableDdlException(
          "a table that appears without a CREATE TABLE job", now.quotedName());
    }
    Ddl ddl = ddl(Action.CREATE_TABLE_TYPE, now, job.createStatement(now.id()));
    return new TableChange(name, commitTs, now.table().definition(now.database()), ddl);
  }

  private TableChange dropped(String name, Version old) throws UnfollowableDdlException {
    DdlJob job = commit.jobOn(old.id());
    if (job == null || job.action() != Action.DROP_TABLE) {
      throw new UnfollowableDdlException(
          "a table that vanishes without a DROP TABLE job", old.quotedName());
    }
    // The job's own text names every table of the statement.
    return new TableChange(
        name, commitTs, null, ddl(job.type(), old, "DROP TABLE " + old.quotedName()));
  }

  private @Nullable Ddl altered(Version old, Version now) throws UnfollowableDdlException {
    if (isCaptured(old) != isCaptured(now)) {
      String verb = isCaptured(old) ? "removes a table's last" : "gives a table its first";
      throw new UnfollowableDdlException(
          "a DDL that " + verb + " primary key or NOT NULL unique index", now.quotedName());
    }
    DdlJob job = commit.jobOn(old.id());
    if (job == null) {
      if (movesRows(old, now)) {
        throw new UnfollowableDdlException(
            "a change of physical ids without a DDL job", now.quotedName());
      }
      return null;
    }
    TableInfo oldInfo = TableInfo.parse(old.table().json());
    TableInfo newInfo = TableInfo.parse(now.table().json());
    return Announcements.isDue(job, oldInfo, newInfo, commit.putTables.containsKey(now.key()))
        ? ddl(job.type(), now, job.sql())
        : null;
  }

  private boolean isCaptured(@Nullable Version version) {
    return version != null
        && version.table().isEligible(selection)
        && version.table().isMatched(version.database(), selection);
  }

  private static boolean differs(Version old, Version now) {
    return !Arrays.equals(old.table().json(), now.table().json());
  }

  private static boolean movesRows(Version old, Version now) {
    return !old.table().physicalIds().equals(now.table().physicalIds());
  }

  private static Ddl ddl(int type, Version version, String sql) {
    return new Ddl(type, version.database(), version.table().name(), sql);
  }
}
