package io.tideline.source.enumerator;

import io.tideline.core.Failures;
import io.tideline.source.split.TableLoad;
import io.tideline.source.split.TableSplit;
import io.tideline.tikv.Tso;
import java.util.List;

/**
 * Refuses a target ts below a row that was sent or a snapshot that is owed. A finished feed keeps
 * only its end ts, so resuming from such an end would repeat the row or skip the snapshot.
 */
final class TargetGuard {
  private TargetGuard() {}

  static void check(
      long target,
      EnumeratorState from,
      long globalCheckpoint,
      List<TableSplit> tables,
      List<Resnapshot> resnapshots) {
    long lowest = from.isInFirstLoad() ? from.startTs() : 0;
    for (TableSplit table : tables) {
      lowest = Math.max(lowest, table.lastEmitted().commitTs());
      TableLoad load = table.load();
      if (table.isSnapshotPending() && !load.closed()) {
        // A slice that is still open reads all that is owed.
        lowest = load.slice() == null ? lowest : Math.max(lowest, load.slice().ts());
      } else if (load.owed() != null
          || (load.closed() && table.snapshot() == TableSplit.Snapshot.RUNNING)) {
        // Another slice must fit below the target.
        long passed = table.startTs() + (table.snapshot() == TableSplit.Snapshot.NONE ? 0 : 1);
        lowest =
            Math.max(
                lowest,
                Math.max(Math.max(passed, globalCheckpoint), table.lastEmitted().commitTs()) + 1);
      }
      // A feed that is already at its target would end at once, without this snapshot. One that
      // is below its target waits for the snapshot anyway.
      if (table.isSnapshotPending() && globalCheckpoint >= target) {
        lowest = Math.max(lowest, table.snapshotPoint().snapshotTs());
      }
    }
    for (Resnapshot resnapshot : resnapshots) {
      if (resnapshot.ts() > globalCheckpoint) {
        lowest = Math.max(lowest, resnapshot.snapshotTs());
      }
    }
    if (lowest > Math.max(target, globalCheckpoint)) {
      throw Failures.permanent(
          "--target-ts %s is too early: the feed has sent, or still owes, rows up to %s. Set --target-ts to that or later, or to 0 for none, and resume it."
              .formatted(Tso.describe(target), Tso.describe(lowest)));
    }
  }
}
