package io.tideline.mysql.progress;

import io.tideline.codec.catalog.Ddl;
import io.tideline.codec.catalog.DdlType;
import io.tideline.codec.catalog.SchemaChange;
import io.tideline.codec.schema.Names;
import io.tideline.mysql.jdbc.Session;
import java.sql.SQLException;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Work of one table name that a checkpoint holds and the target does not. The source takes
 * checkpointed work as done when it orders a DDL across names, so the target lists such names, and
 * the DDL waits for them there.
 *
 * @param ts the commit ts of the first work that waits
 * @param touches the names that all its waiting work changes or reads
 */
public record Parked(long ts, Phase phase, Set<String> touches) {
  /** Stands for every name. */
  private static final String ANY = "*";

  /** The order of work within one commit. Stored by name. */
  public enum Phase {
    ROWS,
    DATABASE,
    TABLE,
    VIEW,
    FOLLOWS_ANOTHER_NAME
  }

  public static Parked of(SchemaChange change) {
    Set<String> names = new HashSet<>(change.reads());
    names.add(change.name());
    Ddl ddl = change.ddl();
    if (ddl == null) {
      return new Parked(
          change.commitTs(), change.joint() ? Phase.FOLLOWS_ANOTHER_NAME : Phase.ROWS, names);
    }
    for (Ddl statement : ddl.statements(ZoneOffset.UTC)) {
      for (Ddl.Subject subject : statement.subjects()) {
        names.add(Names.key(subject.formerDatabase(), subject.formerTable()));
        names.add(Names.key(subject.database(), subject.table().name()));
      }
    }
    if (ddl.type() == DdlType.EXCHANGE_PARTITION) {
      names.add(ANY);
    }
    boolean ofDatabase = Names.databaseKeyOf(change.name()).equals(change.name());
    return new Parked(
        change.commitTs(),
        ofDatabase ? Phase.DATABASE : ddl.type() == DdlType.CREATE_VIEW ? Phase.VIEW : Phase.TABLE,
        names);
  }

  public static Map<String, Parked> read(Session session, String feed) throws SQLException {
    Map<String, Parked> all = new HashMap<>();
    session.forEach(
        "SELECT name, ts, phase, touches FROM tideline_cdc.parked WHERE feed = ?",
        row -> {
          Parked found =
              new Parked(row.getLong(2), Phase.valueOf(row.getString(3)), new HashSet<>());
          all.computeIfAbsent(row.getString(1), name -> found).touches.add(row.getString(4));
        },
        feed);
    return all;
  }

  /** Takes the stale names off the list, and then adds the fresh ones. */
  public static void write(
      Session session, String feed, Collection<String> stale, Map<String, Parked> fresh)
      throws SQLException {
    for (String name : stale) {
      session.update("DELETE FROM tideline_cdc.parked WHERE feed = ? AND name = ?", feed, name);
    }
    List<List<Object>> rows = new ArrayList<>();
    fresh.forEach(
        (name, parked) ->
            parked.touches.forEach(
                other -> rows.add(List.of(feed, name, other, parked.ts, parked.phase.name()))));
    session.insert("REPLACE INTO tideline_cdc.parked (feed, name, touches, ts, phase)", rows);
  }

  /** Waits point to earlier work only, so they form no cycle. A range counts as its table. */
  public boolean mustFollow(Parked other) {
    boolean earlier = other.ts < ts || (other.ts == ts && other.phase.compareTo(phase) < 0);
    return earlier
        && touches.stream()
            .map(Names::tableOf)
            .anyMatch(
                mine ->
                    other.touches.stream()
                        .map(Names::tableOf)
                        .anyMatch(theirs -> covers(mine, theirs) || covers(theirs, mine)));
  }

  private static boolean covers(String name, String other) {
    return name.equals(ANY)
        || name.equals(other)
        || (!other.equals(ANY) && name.equals(Names.databaseKeyOf(other)));
  }
}
