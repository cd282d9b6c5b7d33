package io.tideline.iceberg.upkeep;

import io.tideline.iceberg.config.IcebergSettings;
import io.tideline.iceberg.config.Marks;
import io.tideline.tikv.Tso;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.ManageSnapshots;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.util.PropertyUtil;
import org.apache.iceberg.util.SnapshotUtil;

/** Drops old syncpoints and snapshots, and deletes the files that only they had. */
final class Expiry {
  /** An expiry reads every snapshot's manifest list, so it waits until this share more is due. */
  private static final int SLACK = 10;

  private Expiry() {}

  /**
   * @param commits runs each commit on the calling thread, or throws
   */
  static void run(
      Table table, IcebergSettings.UpkeepSettings settings, Executor commits, long nowMillis) {
    dropTags(table, nowMillis - settings.tagRetention().toMillis(), commits);
    long retention =
        PropertyUtil.propertyAsLong(
            table.properties(),
            TableProperties.MAX_SNAPSHOT_AGE_MS,
            settings.snapshotRetention().toMillis());
    Snapshot own = Marks.newestOwn(SnapshotUtil.currentAncestors(table));
    if (own == null
        || !PropertyUtil.propertyAsBoolean(table.properties(), TableProperties.GC_ENABLED, true)) {
      return;
    }
    // The feed's newest snapshot says where the table stands, so it stays behind other engines'.
    long before = Math.min(nowMillis - retention, own.timestampMillis());
    long overdue = Math.min(before, nowMillis - retention - retention / SLACK);
    Set<String> unused = ConcurrentHashMap.newKeySet();
    if (!table.expireSnapshots().expireOlderThan(overdue).apply().isEmpty()) {
      commits.execute(
          table.expireSnapshots().expireOlderThan(before).deleteWith(unused::add)::commit);
      CatalogUtil.deleteFiles(table.io(), unused, "expired", false);
    }
  }

  /** By their own timestamps: Iceberg would go by the snapshot's, which is old in an idle table. */
  private static void dropTags(Table table, long beforeMillis, Executor commits) {
    List<String> old =
        table.refs().entrySet().stream()
            .filter(ref -> ref.getValue().isTag())
            .map(Map.Entry::getKey)
            .filter(
                tag ->
                    Marks.syncpointOf(tag) != 0
                        && Tso.millis(Marks.syncpointOf(tag)) < beforeMillis)
            .toList();
    if (!old.isEmpty()) {
      ManageSnapshots update = table.manageSnapshots();
      old.forEach(update::removeTag);
      commits.execute(update::commit);
    }
  }
}
