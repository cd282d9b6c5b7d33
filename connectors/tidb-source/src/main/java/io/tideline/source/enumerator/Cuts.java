package io.tideline.source.enumerator;

import io.tideline.codec.catalog.SchemaChange;
import io.tideline.codec.catalog.TableDefinition;
import io.tideline.codec.schema.Names;
import io.tideline.codec.schema.TableInfo;
import io.tideline.codec.schema.TableKeys;
import io.tideline.source.split.DdlBarrier;
import io.tideline.source.split.Errand;
import io.tideline.source.split.KeySpans;
import io.tideline.source.split.ScheduledChange;
import io.tideline.source.split.TableRange;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Turns the changes of a table that is cut into those of its key ranges. Each range is a name of
 * its own, and the table's name pulls nothing meanwhile. The result depends only on the changes and
 * the requests, so every restore cuts and merges at the same points.
 */
public final class Cuts {
  /** A database's progress tables must have room for a range's name. */
  private static final int LONGEST_NAME = 200;

  /**
   * @param ranges the keys of each, by its name
   */
  private record Cut(TableDefinition table, Map<String, KeySpans> ranges) {}

  private final Map<String, Cut> cuts = new HashMap<>();

  /** The ranges at the position that the feed starts from, until it has met its tables. */
  private Map<String, KeySpans> restored;

  private final boolean ordersEveryStep;

  Cuts(Map<String, KeySpans> restored, boolean ordersEveryStep) {
    this.ordersEveryStep = ordersEveryStep;
    this.restored = restored;
  }

  public static boolean fits(String name, TableDefinition table) {
    return name.length() <= LONGEST_NAME
        && TableKeys.hasOnlyClusteredKey(TableInfo.parse(table.json()));
  }

  /** None if the table is whole after its last change. */
  Collection<KeySpans> rangesOf(String name) {
    Cut cut = cuts.get(name);
    return cut == null ? List.of() : cut.ranges.values();
  }

  /** The first call has the tables at the start. The changes of one commit come in one call. */
  List<ScheduledChange> apply(List<ScheduledChange> changes) {
    List<ScheduledChange> all = new ArrayList<>();
    // By the point after a table's rows, the points that stand for it in its ranges.
    Map<DdlBarrier, List<DdlBarrier>> inRanges = new HashMap<>();
    Map<String, Map<String, KeySpans>> opening = new HashMap<>();
    restored.forEach(
        (range, keys) ->
            opening
                .computeIfAbsent(Names.tableOf(range), unused -> new HashMap<>())
                .put(range, keys));
    restored = Map.of();
    for (ScheduledChange next : changes) {
      Map<String, KeySpans> stored = opening.get(next.change().name());
      if (stored != null) {
        begin(next.change(), List.of(), stored, all);
      } else if (cuts.containsKey(next.change().name()) || next.errand() instanceof Errand.Cut) {
        inRanges.put(new DdlBarrier(next.change().name(), next.ts(), false), follow(next, all));
      } else {
        all.add(next);
      }
    }
    all.replaceAll(
        next -> {
          List<DdlBarrier> after = new ArrayList<>(next.after());
          next.after().forEach(other -> after.addAll(inRanges.getOrDefault(other, List.of())));
          return new ScheduledChange(next.change(), after, next.errand(), next.keys());
        });
    return all;
  }

  /** Returns the points of the table's ranges that the change waits for. */
  private List<DdlBarrier> follow(ScheduledChange next, List<ScheduledChange> out) {
    SchemaChange change = next.change();
    TableDefinition table = change.definition();
    Cut cut = cuts.remove(change.name());
    boolean fits =
        table != null && !change.joint() && !change.bringsRows() && fits(change.name(), table);
    if (cut != null && table != null && fits && next.errand() == null) {
      return keep(next, cut, table, out);
    }
    List<DdlBarrier> ended = new ArrayList<>();
    for (String range : cut == null ? Set.<String>of() : cut.ranges.keySet()) {
      out.add(new ScheduledChange(new SchemaChange(range, next.ts(), null, null), List.of()));
      ended.add(new DdlBarrier(range, next.ts(), true));
    }
    List<DdlBarrier> after = Stream.concat(next.after().stream(), ended.stream()).toList();
    if (!(next.errand() instanceof Errand.Cut asked)) {
      out.add(new ScheduledChange(change, after, next.errand()));
    } else if (fits && !asked.ranges().isEmpty()) {
      begin(change, after, TableRange.keysOf(asked.ranges()), out);
    } else {
      out.add(new ScheduledChange(change, after));
    }
    return ended;
  }

  private void begin(
      SchemaChange change,
      List<DdlBarrier> after,
      Map<String, KeySpans> ranges,
      List<ScheduledChange> out) {
    cuts.put(change.name(), new Cut(Objects.requireNonNull(change.definition()), ranges));
    out.add(new ScheduledChange(change, after, null, KeySpans.NONE));
    ranges.forEach((range, keys) -> out.add(inRange(change, range, keys, true)));
  }

  /** A step that no destination can see, as most of an index's are, makes no range wait. */
  private List<DdlBarrier> keep(
      ScheduledChange next, Cut cut, TableDefinition table, List<ScheduledChange> out) {
    SchemaChange change = next.change();
    boolean ordered =
        ordersEveryStep
            || change.ddl() != null
            || !table.physicalIds().equals(cut.table.physicalIds())
            || !TableInfo.parse(table.json())
                .rowColumns()
                .equals(TableInfo.parse(cut.table.json()).rowColumns());
    List<DdlBarrier> reached =
        ordered
            ? cut.ranges.keySet().stream()
                .map(range -> new DdlBarrier(range, next.ts(), false))
                .toList()
            : List.of();
    cuts.put(change.name(), new Cut(table, cut.ranges));
    out.add(
        new ScheduledChange(
            change,
            Stream.concat(next.after().stream(), reached.stream()).toList(),
            null,
            KeySpans.NONE));
    cut.ranges.forEach((range, keys) -> out.add(inRange(change, range, keys, ordered)));
    return reached;
  }

  /**
   * @param ordered whether the range goes on only after the table's own change, as a name does that
   *     another announces a statement for
   */
  private static ScheduledChange inRange(
      SchemaChange change, String range, KeySpans keys, boolean ordered) {
    return new ScheduledChange(
        new SchemaChange(range, change.commitTs(), change.definition(), null, ordered, false),
        ordered ? List.of(new DdlBarrier(change.name(), change.commitTs(), true)) : List.of(),
        null,
        keys);
  }
}
