package io.tideline.source.enumerator;

import io.tideline.codec.schema.Names;
import io.tideline.source.event.Progress;
import io.tideline.source.settings.ReadRange;
import io.tideline.source.split.ScheduledChange;
import io.tideline.source.split.TableLoad;
import io.tideline.source.split.TableSplit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Decides, for each table that is new to the feed, whether its existing rows are owed. The answer
 * goes into the table's split, so no later restore can change it.
 */
final class Openings {
  private final boolean firstLoad;
  private final boolean sendsExistingRows;

  /** The tables that a finished feed found without a split. Their existing rows are still owed. */
  private final Set<String> tooLate = new HashSet<>();

  Openings(EnumeratorState from, ReadRange range) {
    firstLoad = from.isInFirstLoad();
    // State from before the catalog was read has no splits to say what is owed. Its position does:
    // it is below the start ts only if the first start asked for existing rows.
    sendsExistingRows = from.admitted() ? range.sendsExistingRows() : firstLoad;
  }

  /**
   * Returns the restored splits and one for each new table, in the order of the schema log.
   *
   * @param schemas folded up to the global checkpoint
   */
  List<TableSplit> complete(List<TableSplit> restored, List<ScheduledChange> schemas, Progress at) {
    Map<String, TableSplit> known = new HashMap<>();
    restored.forEach(split -> known.put(split.name(), split));
    List<TableSplit> splits = new ArrayList<>();
    for (String name : namesAt(at, schemas)) {
      TableSplit split = known.remove(name);
      if (split != null && !split.isFresh()) {
        splits.add(split);
      } else if (at.finished()) {
        // A finished feed reads nothing more. The table is new to it, or its reader had already
        // ended when the checkpoint was taken.
        tooLate.add(name);
      } else {
        // An earlier release stored a first load's tables as fresh until they opened.
        boolean owed = sendsExistingRows || (split != null && firstLoad);
        TableSplit opening = TableSplit.opening(name, at.globalCheckpoint(), owed);
        // Other tables' watermarks may have passed the global checkpoint, so the rows are read
        // later.
        boolean late = owed && at.coverage().othersTs() > at.globalCheckpoint();
        splits.add(late ? opening.with(TableLoad.SKIPS_FIRST_SLICE) : opening);
      }
    }
    splits.addAll(known.values());
    return splits;
  }

  /** The tables whose existing rows a finished feed no longer owes. */
  List<String> begun(List<ScheduledChange> schemas, Progress end) {
    return namesAt(end, schemas).stream().filter(name -> !tooLate.contains(name)).toList();
  }

  private static List<String> namesAt(Progress at, List<ScheduledChange> schemas) {
    return schemas.stream()
        .filter(table -> table.ts() <= at.globalCheckpoint())
        .map(table -> table.change().name())
        .filter(name -> !Names.isRange(name))
        .toList();
  }
}
