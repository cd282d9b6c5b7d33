package io.tideline.codec.catalog;

import static java.util.stream.Collectors.toMap;

import io.tideline.codec.filter.TableFilter;
import io.tideline.codec.schema.Names;
import io.tideline.codec.schema.TableName;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The tables and views that one commit renames, as the feed sees them: some enter, some leave. */
final class Renames {
  private record Move(Version from, Version to) {}

  private final @Nullable DdlJob job;
  private final TableFilter filter;
  private final ReloadRule reloadRule;
  private final Map<String, Move> byNewName = new TreeMap<>();

  /** Goes by ids, as a rename's job also rewrites tables whose foreign keys point at it. */
  Renames(
      Commit commit,
      TableFilter filter,
      ReloadRule reloadRule,
      Collection<Version> before,
      Collection<Version> after) {
    this.reloadRule = reloadRule;
    job = commit.jobOf(Action.RENAME_TABLE);
    this.filter = filter;
    Map<Long, Version> beforeById = new HashMap<>();
    before.forEach(old -> beforeById.put(old.id(), old));
    for (Version now : after) {
      Version old = beforeById.get(now.id());
      if (old != null
          && !old.quotedName().equals(now.quotedName())
          && (old.announced() || now.announced())) {
        byNewName.put(now.name(), new Move(old, now));
      }
    }
  }

  /**
   * A change for each announced name that the rename frees or takes. Only the first change carries
   * the statements, for all of them.
   */
  List<SchemaChange> changes(long commitTs) {
    Set<String> names = new TreeSet<>();
    Set<String> reads = new TreeSet<>();
    for (Move move : byNewName.values()) {
      Stream.of(move.from, move.to).filter(Version::announced).forEach(v -> names.add(v.name()));
      reads.addAll(Restatements.reads(null, move.to, List.of()));
    }
    List<SchemaChange> changes = new ArrayList<>();
    for (String name : names) {
      Move arriving = byNewName.get(name);
      boolean captured = arriving != null && arriving.to.captured();
      changes.add(
          new SchemaChange(
              name,
              commitTs,
              arriving != null && captured ? arriving.to.definition() : null,
              changes.isEmpty() ? statements() : null,
              true,
              arriving != null && captured && bringsRows(arriving),
              changes.isEmpty() ? List.copyOf(reads) : List.of()));
    }
    return changes;
  }

  private boolean bringsRows(Move move) {
    return !move.from.captured()
        || reloadRule.reloads(DdlType.RENAME_TABLE, move.from.definition(), move.to.definition());
  }

  /** Makes room for what leaves, renames what is known downstream, and describes what enters. */
  private Ddl statements() {
    List<Move> known = byNewName.values().stream().filter(move -> move.from.announced()).toList();
    List<Ddl> statements = new ArrayList<>();
    known.stream().filter(move -> !move.to.announced()).forEach(move -> makeRoom(move, statements));
    if (!known.isEmpty()) {
      statements.add(rename(known));
    }
    byNewName.values().stream()
        .filter(move -> !move.from.announced())
        .forEach(move -> statements.add(move.to.creation()));
    return statements.stream().reduce(Ddl::then).orElseThrow();
  }

  /**
   * Downstream has not heard of the new name: its database may be missing, or the table that left
   * for it last time may still be there. These statements go where the rename goes.
   */
  private void makeRoom(Move leaving, List<Ddl> statements) {
    Version to = leaving.to;
    List<Ddl.Subject> subjects = List.of(to.after(leaving.from));
    if (to.routed() || !filter.matchesDatabase(to.database())) {
      String sql = "CREATE DATABASE IF NOT EXISTS " + Names.quoted(to.database());
      statements.add(new Ddl(DdlType.CREATE_DATABASE.code(), to.database(), "", sql, subjects));
    }
    Ddl drop = to.dropIfExists();
    statements.add(to.ddl(drop.code(), drop.sql(), subjects));
  }

  private Ddl rename(List<Move> moves) {
    Version first = moves.get(0).to;
    List<Ddl.Subject> subjects = moves.stream().map(move -> move.to.after(move.from)).toList();
    if (job != null
        && job.type() == DdlType.RENAME_TABLES
        && moves.stream().noneMatch(move -> move.from.routed() || move.to.routed())
        && makes(moves, job.text().renamedTables(first.database()))) {
      return first.ddl(job.code(), job.text().inDefaultMode(), subjects);
    }
    int code = (moves.size() == 1 ? DdlType.RENAME_TABLE : DdlType.RENAME_TABLES).code();
    return first.ddl(code, "RENAME TABLE " + String.join(", ", steps(moves)), subjects);
  }

  /** Whether renaming these pairs in turn makes just these moves. */
  private static boolean makes(List<Move> moves, List<TableName> pairs) {
    Map<String, String> origins = new HashMap<>();
    for (int i = 0; i + 1 < pairs.size(); i += 2) {
      String from = pairs.get(i).key();
      String origin = origins.remove(from);
      origins.put(pairs.get(i + 1).key(), origin == null ? from : origin);
    }
    return origins.equals(moves.stream().collect(toMap(m -> m.to.name(), m -> m.from.name())));
  }

  /** In an order in which each new name is free. A cycle goes through a spare name. */
  private static List<String> steps(List<Move> moves) {
    Map<Move, TableName> waiting = new LinkedHashMap<>();
    moves.forEach(move -> waiting.put(move, move.from.tableName()));
    List<String> steps = new ArrayList<>();
    while (!waiting.isEmpty()) {
      Move next =
          waiting.keySet().stream().filter(move -> isFree(move, waiting)).findFirst().orElse(null);
      if (next != null) {
        steps.add(
            Objects.requireNonNull(waiting.remove(next)).quoted() + " TO " + next.to.quotedName());
      } else {
        Move first = waiting.keySet().iterator().next();
        Version parked = first.from;
        TableName spare = new TableName(parked.database(), "_tideline_swap_" + parked.id());
        waiting.replace(first, spare);
        steps.add(parked.quotedName() + " TO " + spare.quoted());
      }
    }
    return steps;
  }

  private static boolean isFree(Move move, Map<Move, TableName> waiting) {
    return waiting.entrySet().stream()
        .noneMatch(
            other ->
                other.getKey().to.id() != move.to.id()
                    && other.getValue().key().equals(move.to.name()));
  }
}
