package io.tideline.codec.catalog;

import io.tideline.codec.filter.TableFilter;
import io.tideline.codec.schema.TableInfo;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Compares the tables that one commit touches, name by name, before and after it. */
final class ChangeSet {
  private final long commitTs;
  private final Commit commit;
  private final TableFilter filter;
  private final Map<String, Version> before = new HashMap<>();
  private final Map<String, Version> after = new HashMap<>();

  ChangeSet(long commitTs, Commit commit, TableFilter filter) {
    this.commitTs = commitTs;
    this.commit = commit;
    this.filter = filter;
  }

  void addBefore(Version version) {
    before.put(version.name(), version);
  }

  void addAfter(Version version) {
    after.put(version.name(), version);
  }

  /** The changes to captured names, and to the views that the filter matches. */
  List<TableChange> changes() throws UnfollowableDdlException {
    Set<String> names = new TreeSet<>(before.keySet());
    names.addAll(after.keySet());
    refuseUnknownJobs(names);
    List<TableChange> changes =
        new ArrayList<>(new Moves(commitTs, commit, before, after).changes());
    changes.forEach(moved -> names.remove(moved.name()));
    for (String name : names) {
      TableChange change = changeOf(before.get(name), after.get(name));
      if (change != null) {
        changes.add(change);
      }
    }
    return changes;
  }

  private @Nullable TableChange changeOf(@Nullable Version old, @Nullable Version now)
      throws UnfollowableDdlException {
    if (!isCaptured(old) && !isCaptured(now)) {
      return viewChange(Objects.requireNonNullElse(now, old));
    }
    if (old == null) {
      return appeared(Objects.requireNonNull(now));
    }
    return now == null ? vanished(old) : altered(old, now);
  }

  private void refuseUnknownJobs(Set<String> names) throws UnfollowableDdlException {
    DdlJob job = commit.jobOf(Action.UNKNOWN);
    if (job == null) {
      return;
    }
    List<String> affected = new ArrayList<>();
    for (String name : names) {
      Version old = before.get(name);
      Version now = after.get(name);
      boolean touched =
          old == null
              || now == null
              || differs(old, now)
              || (job.completes() && job.tableIds().contains(old.id()));
      if (touched && (isCaptured(old) || isCaptured(now))) {
        affected.add(Objects.requireNonNullElse(old, now).quotedName());
      }
    }
    if (!affected.isEmpty()) {
      throw new UnfollowableDdlException("a DDL of unknown type " + job.type(), affected);
    }
  }

  private TableChange appeared(Version now) throws UnfollowableDdlException {
    DdlJob job = commit.jobOn(now.id());
    if (job != null && job.action() == Action.CREATE_TABLE) {
      Ddl ddl = now.ddl(Action.CREATE_TABLE_TYPE, job.createStatement(now.id()));
      return new TableChange(now.name(), commitTs, now.definition(), ddl);
    }
    if (job != null && job.action() == Action.RECOVER_TABLE) {
      return withRows(now, now.ddl(job.type(), job.sql()));
    }
    if (commit.jobOf(Action.RECOVER_DATABASE) != null) {
      return withRows(now, null);
    }
    throw new UnfollowableDdlException(
        "a table that appears without a CREATE TABLE job", now.quotedName());
  }

  private TableChange vanished(Version old) throws UnfollowableDdlException {
    if (commit.deletedDatabases.contains(old.key().databaseId())) {
      return new TableChange(old.name(), commitTs, null, null);
    }
    DdlJob job = commit.jobOn(old.id());
    if (job == null || job.action() != Action.DROP_TABLE) {
      throw new UnfollowableDdlException(
          "a table that vanishes without a DROP TABLE job", old.quotedName());
    }
    // The job's own text names every table of the statement.
    return new TableChange(
        old.name(), commitTs, null, old.ddl(job.type(), "DROP TABLE " + old.quotedName()));
  }

  private @Nullable TableChange altered(Version old, Version now) throws UnfollowableDdlException {
    if (!now.captured()) {
      throw new UnfollowableDdlException(
          "a DDL that removes a table's last primary key or NOT NULL unique index",
          List.of(now.quotedName()),
          "Set force-replicate = true, or leave the table out of the filter rules, and restore the last checkpoint.");
    }
    Ddl ddl = announcement(old, now);
    if (!old.captured()) {
      return withRows(now, ddl);
    }
    return ddl != null || differs(old, now)
        ? new TableChange(now.name(), commitTs, now.definition(), ddl)
        : null;
  }

  private @Nullable Ddl announcement(Version old, Version now) throws UnfollowableDdlException {
    DdlJob job = commit.jobOn(old.id());
    if (job == null) {
      if (!old.table().physicalIds().equals(now.table().physicalIds())) {
        throw new UnfollowableDdlException(
            "a change of physical ids without a DDL job", now.quotedName());
      }
      return null;
    }
    TableInfo oldInfo = TableInfo.parse(old.table().json());
    TableInfo newInfo = TableInfo.parse(now.table().json());
    return Announcements.isDue(job, oldInfo, newInfo, commit.putTables.containsKey(now.key()))
        ? now.ddl(job.type(), job.sql())
        : null;
  }

  private @Nullable TableChange viewChange(Version view) {
    DdlJob job = commit.jobOn(view.id());
    if (job == null
        || job.action() != Action.VIEW
        || !job.completes()
        || !filter.matches(view.database(), view.table().name())) {
      return null;
    }
    String sql = after.containsKey(view.name()) ? job.sql() : "DROP VIEW " + view.quotedName();
    return new TableChange(view.name(), commitTs, null, view.ddl(job.type(), sql));
  }

  private TableChange withRows(Version now, @Nullable Ddl ddl) {
    return new TableChange(now.name(), commitTs, now.definition(), ddl, false, true);
  }

  private static boolean isCaptured(@Nullable Version version) {
    return version != null && version.captured();
  }

  private static boolean differs(Version old, Version now) {
    return !Arrays.equals(old.table().json(), now.table().json());
  }
}
