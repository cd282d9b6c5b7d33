package io.tideline.source.enumerator;

import io.tideline.codec.catalog.SchemaChange;
import io.tideline.codec.catalog.TableDefinition;
import io.tideline.codec.schema.Names;
import io.tideline.codec.schema.TableName;
import io.tideline.source.split.KeySpans;
import io.tideline.source.split.ScheduledChange;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The tables at the global checkpoint, and the changes since. A task failure restores the readers
 * but not the enumerator, which must then send all of this again.
 */
final class SchemaLog {
  private final Map<String, ScheduledChange> tables = new HashMap<>();
  private final Deque<ScheduledChange> later = new ArrayDeque<>();
  private final Set<String> lostKeys = new TreeSet<>();
  private final Map<String, String> sources = new HashMap<>();
  private final DdlOrder order = new DdlOrder();
  private final Map<String, KeySpans> ranges = new HashMap<>();
  final Cuts cuts;

  /**
   * @param restored as {@link #ranges} gave them
   */
  SchemaLog(Map<String, KeySpans> restored) {
    cuts = new Cuts(restored);
  }

  /**
   * Adds changes in commit order, and returns each with what it must wait for. The changes of one
   * commit must come in one call.
   */
  List<ScheduledChange> append(SchemaTracker.Update update) {
    List<ScheduledChange> scheduled =
        cuts.apply(
            order.schedule(update.changes()).stream()
                .map(
                    next ->
                        new ScheduledChange(
                            next.change(), next.after(), update.errands().get(next.change())))
                .toList());
    later.addAll(scheduled);
    return scheduled;
  }

  /**
   * Keeps only each name's last definition up to the global checkpoint: no reader goes below it.
   */
  void foldUpTo(long globalCheckpoint) {
    while (!later.isEmpty() && later.getFirst().ts() <= globalCheckpoint) {
      KeySpans keys = later.getFirst().keys();
      SchemaChange change = later.removeFirst().change();
      if (Names.isRange(change.name())) {
        ranges.compute(change.name(), (name, former) -> keys);
      }
      order.forget(change);
      if (change.definition() != null && change.definition().lostKey()) {
        lostKeys.add(change.name());
      } else {
        lostKeys.remove(change.name());
      }
      sources.compute(change.name(), (name, former) -> sourceOf(change));
      if (change.definition() == null) {
        tables.remove(change.name());
      } else {
        tables.put(change.name(), new ScheduledChange(change, List.of(), null, keys));
      }
    }
  }

  /** By name, the keys of the cut tables' ranges at the global checkpoint. */
  Map<String, KeySpans> ranges() {
    return Map.copyOf(ranges);
  }

  /** The last change of each table that has had none since the global checkpoint. */
  Stream<SchemaChange> settled() {
    Set<String> changing =
        later.stream().map(next -> next.change().name()).collect(Collectors.toSet());
    return tables.values().stream()
        .map(ScheduledChange::change)
        .filter(table -> !Names.isRange(table.name()) && !changing.contains(table.name()));
  }

  /** The names that are captured at the global checkpoint although their key has gone. */
  List<String> lostKeys() {
    return List.copyOf(lostKeys);
  }

  /**
   * By the name of each routed table, its name in TiDB: at the global checkpoint, or else when the
   * name next gets a table.
   */
  Map<String, String> sources() {
    Map<String, String> all = new HashMap<>(sources);
    Set<String> met = new HashSet<>();
    for (ScheduledChange next : later) {
      SchemaChange change = next.change();
      if (change.definition() != null
          && !tables.containsKey(change.name())
          && met.add(change.name())) {
        all.compute(change.name(), (name, none) -> sourceOf(change));
      }
    }
    return all;
  }

  private static @Nullable String sourceOf(SchemaChange change) {
    TableDefinition table = change.definition();
    TableName source = table == null ? null : table.routedFrom();
    return source == null ? null : source.key();
  }

  /** The definition of a name just after {@code ts}, which is not below the global checkpoint. */
  @Nullable TableDefinition definitionAt(String name, long ts) {
    ScheduledChange last = lastAt(name, ts);
    return last == null ? null : last.change().definition();
  }

  /** The ts of a name's last change up to {@code ts}; zero if it has had no table. */
  long changedAt(String name, long ts) {
    ScheduledChange last = lastAt(name, ts);
    return last == null ? 0 : last.ts();
  }

  private @Nullable ScheduledChange lastAt(String name, long ts) {
    ScheduledChange last = tables.get(name);
    for (ScheduledChange next : later) {
      if (next.ts() <= ts && next.change().name().equals(name)) {
        last = next;
      }
    }
    return last;
  }

  /** The tables at the global checkpoint, then the later changes in commit order. */
  List<ScheduledChange> all() {
    List<ScheduledChange> all = new ArrayList<>(tables.values());
    // Tables that open in key order share their lookups in PD.
    all.sort(Comparator.comparingLong(SchemaLog::firstId));
    all.addAll(later);
    return all;
  }

  private static long firstId(ScheduledChange table) {
    List<Long> ids = Objects.requireNonNull(table.change().definition()).physicalIds();
    return ids.isEmpty() ? 0 : ids.get(0);
  }
}
