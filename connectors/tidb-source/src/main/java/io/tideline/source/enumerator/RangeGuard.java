package io.tideline.source.enumerator;

import io.tideline.codec.schema.Names;
import io.tideline.core.Failures;
import io.tideline.source.settings.Cutting;
import io.tideline.source.split.ScheduledChange;
import io.tideline.source.split.TableSplit;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** Ends a job whose settings do not suit the key ranges that its tables are cut into. */
final class RangeGuard {
  private RangeGuard() {}

  static void checkTaken(Cutting cutting, List<ScheduledChange> changes) {
    for (ScheduledChange next : changes) {
      if (cutting.refusal() != null && next.keys() != null) {
        throw Failures.permanent(
            "%s is read in key ranges, and %s. Resume the feed with its former settings and without scheduler.enable-table-across-nodes, and change them when it has caught up and run for two minutes."
                .formatted(Names.tableOf(next.change().name()), cutting.refusal()));
      }
    }
  }

  /** Ranges that a restore leaves out end at different commits, and so could not be joined. */
  static void checkNoneLeft(
      Cutting cutting, EnumeratorState from, List<TableSplit> restored, SchemaLog schemas) {
    if (!cutting.isJoined()) {
      return;
    }
    Set<String> known =
        schemas.all().stream().map(next -> next.change().name()).collect(Collectors.toSet());
    for (TableSplit split : restored) {
      String name = split.name();
      boolean open =
          from.ranges().containsKey(name)
              || split.lastEmitted().commitTs() > from.globalCheckpoint();
      if (Names.isRange(name) && open && !known.contains(name)) {
        throw Failures.permanent(
            "%s is read in key ranges, which the destination must join before the table leaves the feed. Resume the feed with its former filter, and change that with tideline update while the feed runs."
                .formatted(Names.tableOf(name)));
      }
    }
  }
}
