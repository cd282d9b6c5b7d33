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
import java.util.stream.Stream;

/**
 * Turns the changes of a table that is cut into those of its key ranges. Each range is a name of
 * its own, and the table's name pulls nothing meanwhile. The result depends only on the changes and
 * the requests, so every restore cuts and merges at the same points.
 */
public final class Cuts {
  /** A database's progress tables must have room for a range's name. */
  private static final int LONGEST_NAME = 200;

  /** By table name, the keys of each range by its name. */
  private final Map<String, Map<String, KeySpans>> cuts = new HashMap<>();

  /** The ranges at the position that the feed starts from, until it has met its tables. */
  private Map<String, KeySpans> restored;

  Cuts(Map<String, KeySpans> restored) {
    this.restored = restored;
  }

  public static boolean fits(String name, TableDefinition table) {
    return name.length() <= LONGEST_NAME
        && TableKeys.hasOnlyClusteredKey(TableInfo.parse(table.json()));
  }

  /** None if the table is whole after its last change. */
  Collection<KeySpans> rangesOf(String name) {
    return cuts.getOrDefault(name, Map.of()).values();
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
    Map<String, KeySpans> ranges = Objects.requireNonNullElse(cuts.remove(change.name()), Map.of());
    boolean fits =
        table != null && !change.joint() && !change.bringsRows() && fits(change.name(), table);
    if (!ranges.isEmpty() && fits && next.errand() == null) {
      // Every step is ordered: one without a statement can still change the layout of files.
      List<DdlBarrier> reached =
          ranges.keySet().stream().map(range -> new DdlBarrier(range, next.ts(), false)).toList();
      begin(change, Stream.concat(next.after().stream(), reached.stream()).toList(), ranges, out);
      return reached;
    }
    List<DdlBarrier> ended = new ArrayList<>();
    for (String range : ranges.keySet()) {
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

  /** The ranges go on after the table's own change, as names do that another announces one for. */
  private void begin(
      SchemaChange change,
      List<DdlBarrier> after,
      Map<String, KeySpans> ranges,
      List<ScheduledChange> out) {
    cuts.put(change.name(), ranges);
    out.add(new ScheduledChange(change, after, null, KeySpans.NONE));
    List<DdlBarrier> passed = List.of(new DdlBarrier(change.name(), change.commitTs(), true));
    ranges.forEach(
        (range, keys) ->
            out.add(
                new ScheduledChange(
                    new SchemaChange(
                        range, change.commitTs(), change.definition(), null, true, false),
                    passed,
                    null,
                    keys)));
  }
}
