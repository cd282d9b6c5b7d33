package io.tideline.source.enumerator;

import io.tideline.codec.schema.Names;
import io.tideline.core.Failures;
import io.tideline.source.settings.Cutting;
import io.tideline.source.split.ScheduledChange;
import io.tideline.source.split.TableSplit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Ends a job whose settings do not suit the key ranges that its tables are cut into. */
final class RangeGuard {
  private final Cutting cutting;

  /** The restored ranges that the schema feed has yet to bring again, with their positions. */
  private final Map<String, Long> expected = new HashMap<>();

  RangeGuard(Cutting cutting) {
    this.cutting = cutting;
  }

  /** Call once, before the readers start. */
  void onRestore(
      EnumeratorState from, List<TableSplit> restored, SchemaLog schemas, long resolvedTs) {
    for (TableSplit split : restored) {
      if (cutting.isJoined()
          && Names.isRange(split.name())
          && (from.ranges().containsKey(split.name())
              || split.lastEmitted().commitTs() > from.globalCheckpoint())) {
        expected.put(split.name(), split.startTs());
      }
    }
    onChanges(schemas.all(), resolvedTs);
  }

  /** Call before the readers hear of them. */
  void onChanges(List<ScheduledChange> changes, long resolvedTs) {
    for (ScheduledChange next : changes) {
      expected.remove(next.change().name());
      if (cutting.refusal() != null && next.keys() != null) {
        throw Failures.permanent(
            "%s is read in key ranges, and %s. Resume the feed with its former settings and without scheduler.enable-table-across-nodes, and change them when it has caught up and run for two minutes."
                .formatted(Names.tableOf(next.change().name()), cutting.refusal()));
      }
    }
    // Ranges that a restore leaves out would end at different commits, and could not be joined.
    expected.forEach(
        (range, ts) -> {
          if (ts <= resolvedTs) {
            throw Failures.permanent(
                "%s is read in key ranges, which the destination must join before the table leaves the feed. Resume the feed with its former filter, and change that with tideline update while the feed runs."
                    .formatted(Names.tableOf(range)));
          }
        });
  }
}
