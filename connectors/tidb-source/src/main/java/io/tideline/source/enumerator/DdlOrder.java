package io.tideline.source.enumerator;

import static java.util.stream.Collectors.groupingBy;

import io.tideline.codec.catalog.SchemaChange;
import io.tideline.codec.schema.Names;
import io.tideline.source.split.DdlBarrier;
import io.tideline.source.split.ScheduledChange;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Works out which {@link DdlBarrier}s of other names each schema change must wait for. A change
 * waits only for earlier changes, for rows, or for the one name that announces its statement, so
 * the waits cannot form a cycle.
 */
final class DdlOrder {
  /** By database and name, the ts of the last change above the global checkpoint. */
  private final Map<String, Map<String, Long>> recent = new HashMap<>();

  /**
   * By name, the DDL above the global checkpoint that has read its table, as CREATE TABLE LIKE
   * does. The name's next DDL waits for these.
   */
  private final Map<String, List<DdlBarrier>> readers = new HashMap<>();

  List<ScheduledChange> schedule(List<SchemaChange> changes) {
    Map<Long, List<SchemaChange>> joint =
        changes.stream().filter(SchemaChange::joint).collect(groupingBy(SchemaChange::commitTs));
    List<ScheduledChange> scheduled = new ArrayList<>();
    for (SchemaChange change : changes) {
      List<SchemaChange> statement =
          change.joint() ? joint.getOrDefault(change.commitTs(), List.of()) : List.of(change);
      List<DdlBarrier> after = amongReaders(change, statement);
      after.addAll(withinDatabase(change));
      after.addAll(withinStatement(change, statement));
      scheduled.add(new ScheduledChange(change, after));
    }
    return scheduled;
  }

  /** Call once the global checkpoint has passed the change. */
  void forget(SchemaChange change) {
    for (String read : change.reads()) {
      readers.computeIfPresent(
          read,
          (name, waitedFor) -> {
            waitedFor.removeIf(reader -> reader.ts() <= change.commitTs());
            return waitedFor.isEmpty() ? null : waitedFor;
          });
    }
    recent.computeIfPresent(
        Names.databaseKeyOf(change.name()),
        (database, names) -> {
          names.remove(change.name(), change.commitTs());
          return names.isEmpty() ? null : names;
        });
  }

  /** A DDL that reads another name comes between that name's changes before and after it. */
  private List<DdlBarrier> amongReaders(SchemaChange change, List<SchemaChange> statement) {
    List<DdlBarrier> after = new ArrayList<>();
    if (change.ddl() == null) {
      return after;
    }
    for (SchemaChange part : statement) {
      after.addAll(Objects.requireNonNullElse(readers.remove(part.name()), List.of()));
    }
    for (String read : change.reads()) {
      Long ts = recent.getOrDefault(Names.databaseKeyOf(read), Map.of()).get(read);
      // A name in the same statement already waits for this announcement. Waiting for that name
      // in turn would be a deadlock.
      if (ts != null && !(change.joint() && ts == change.commitTs())) {
        after.add(new DdlBarrier(read, ts, true));
      }
      readers
          .computeIfAbsent(read, unused -> new ArrayList<>())
          .add(new DdlBarrier(change.name(), change.commitTs(), true));
    }
    after.removeIf(other -> other.name().equals(change.name()));
    return after;
  }

  /** A database's DDL follows that of its tables, and the other way round. */
  private List<DdlBarrier> withinDatabase(SchemaChange change) {
    String database = Names.databaseKeyOf(change.name());
    Map<String, Long> names = recent.computeIfAbsent(database, unused -> new HashMap<>());
    List<DdlBarrier> after = new ArrayList<>();
    Long databaseTs = names.get(database);
    if (change.name().equals(database)) {
      names.remove(database);
      names.forEach((name, ts) -> after.add(new DdlBarrier(name, ts, true)));
    } else if (databaseTs != null) {
      after.add(new DdlBarrier(database, databaseTs, true));
    }
    names.put(change.name(), change.commitTs());
    return after;
  }

  /**
   * Of the names in one statement, such as a rename, one carries the DDL and so announces it. That
   * name waits for the others' earlier rows and for their databases' DDL. The others wait for the
   * announcement.
   */
  private List<DdlBarrier> withinStatement(SchemaChange change, List<SchemaChange> statement) {
    List<DdlBarrier> after = new ArrayList<>();
    for (SchemaChange other : statement) {
      if (change.ddl() != null && !other.name().equals(change.name())) {
        after.add(new DdlBarrier(other.name(), other.commitTs(), false));
        String database = Names.databaseKeyOf(other.name());
        Long databaseTs = recent.getOrDefault(database, Map.of()).get(database);
        if (databaseTs != null) {
          after.add(new DdlBarrier(database, databaseTs, true));
        }
      } else if (change.ddl() == null && other.ddl() != null) {
        after.add(new DdlBarrier(other.name(), other.commitTs(), true));
      }
    }
    return after;
  }
}
