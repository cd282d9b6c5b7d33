package io.tideline.iceberg.publish;

import io.tideline.core.Failures;
import io.tideline.core.destination.Feed;
import io.tideline.iceberg.config.Marks;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.hadoop.HadoopCatalog;
import org.apache.iceberg.hadoop.Util;
import org.apache.iceberg.util.SnapshotUtil;
import org.jspecify.annotations.Nullable;

/** An Iceberg table of this feed, and the one way to commit to it. */
final class Target {
  /** Another attempt or job of the feed has moved the table. The work must be planned anew. */
  static final class OvertakenException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    OvertakenException(String message) {
      super(message);
    }
  }

  private final Feed feed;
  private final TableIdentifier id;
  private final TableOperations operations;
  private final String uuid;
  private Stamp stamp;

  private Target(Feed feed, TableIdentifier id, TableOperations operations) {
    this.feed = feed;
    this.id = id;
    this.operations = operations;
    TableMetadata found = operations.current();
    uuid = found.uuid();
    stamp = Stamp.of(found);
    checkOwner(found);
  }

  /** Null if there is no such table. Ends the feed if the table is not this job's to change. */
  static @Nullable Target find(Context context, TableIdentifier id) {
    Table table = context.lake().find(id);
    return table == null
        ? null
        : new Target(context.feed(), id, ((HasTableOperations) table).operations());
  }

  Stamp stamp() {
    return stamp;
  }

  TableMetadata metadata() {
    return operations.current();
  }

  /** Whether its rows are no longer those that its stamp speaks of, as after a rollback. */
  boolean wasRolledBack() {
    TableMetadata table = metadata();
    Snapshot current = table.currentSnapshot();
    if (current == null) {
      return true;
    }
    // There is none if another engine has compacted the table, and expired the feed's snapshots.
    Snapshot own = Marks.newestOwn(SnapshotUtil.ancestorsOf(current.snapshotId(), table::snapshot));
    return own != null
        && !Long.toString(Stamp.of(table).ts()).equals(own.summary().get(Marks.TIDB_TS));
  }

  /** Whether some data files lie under another partition spec than the default one. */
  boolean hasOlderPartitions() {
    TableMetadata table = metadata();
    return table.specs().size() > 1
        && table.currentSnapshot().dataManifests(operations.io()).stream()
            .filter(manifest -> manifest.hasAddedFiles() || manifest.hasExistingFiles())
            .anyMatch(manifest -> manifest.partitionSpecId() != table.defaultSpecId());
  }

  /** The table with some changes and a new stamp, to write files for and to {@link #commit} to. */
  Table draft(Stamp next, UnaryOperator<TableMetadata> changes) {
    TableMetadata planned = metadata();
    return new Draft(
            operations,
            base -> {
              checkUnmoved(base);
              // Files are written for the planned schema and spec, and deletes for their
              // partitions.
              if (base.currentSchemaId() != planned.currentSchemaId()
                  || base.defaultSpecId() != planned.defaultSpecId()
                  || base.specs().size() != planned.specs().size()) {
                throw new OvertakenException(
                    "The schema or the partitioning of " + id + " has changed.");
              }
              return TableMetadata.buildFrom(changes.apply(base))
                  .setProperties(next.properties(feed))
                  .removeProperties(
                      next.partialTs() == 0 && base.properties().containsKey(Marks.PARTIAL)
                          ? Set.of(Marks.PARTIAL)
                          : Set.of())
                  .build();
            })
        .table(id.toString());
  }

  /** Commits a snapshot of a {@link #draft}. */
  void commit(SnapshotUpdate<?> snapshot, Stamp next) {
    next.summary().forEach(snapshot::set);
    snapshot.commit();
    stamp = next;
  }

  /** Commits a snapshot that changes nothing but the stamp. */
  void stampChange(long ts) {
    Stamp next = stamp.afterChange(ts);
    commit(draft(next, base -> base).newAppend(), next);
  }

  /** Ends the feed if the table's columns are not those of this version. */
  void checkColumns(TableVersion version) {
    String difference = version.mapping.differenceFrom(metadata().schema());
    if (difference != null) {
      throw Failures.permanent(
          "The Iceberg table %s does not match TiDB's: %s. To go on, %s"
              .formatted(id, difference, feed.decoding().remedies().startOver()));
    }
  }

  /** Drops the table with its files. */
  void drop(Catalog catalog) {
    boolean directories = catalog instanceof HadoopCatalog;
    if (directories) {
      // This catalog deletes the directory file by file. A hint that outlived the metadata that it
      // names would leave a table which can be neither loaded nor dropped.
      operations.io().deleteFile(operations.metadataFileLocation(Util.VERSION_HINT_FILENAME));
    }
    if (!catalog.dropTable(id, !directories)) {
      throw new OvertakenException(id + " was not there to be dropped.");
    }
  }

  /** Gives the current snapshot those of the tags that do not exist yet. */
  void tag(List<String> tags) {
    if (metadata().refs().keySet().containsAll(tags)) {
      return;
    }
    new Draft(
            operations,
            base -> {
              checkUnmoved(base);
              TableMetadata.Builder tagged = TableMetadata.buildFrom(base);
              SnapshotRef current =
                  SnapshotRef.tagBuilder(base.currentSnapshot().snapshotId()).build();
              tags.stream()
                  .filter(tag -> base.ref(tag) == null)
                  .forEach(tag -> tagged.setRef(tag, current));
              return tagged.build();
            })
        .commit();
  }

  private void checkUnmoved(TableMetadata base) {
    checkOwner(base);
    if (!base.uuid().equals(uuid) || !Stamp.of(base).equals(stamp)) {
      throw new OvertakenException("Another writer of the feed has moved " + id + ".");
    }
  }

  private void checkOwner(TableMetadata table) {
    String owner = table.properties().get(Marks.FEED);
    if (owner == null ? table.currentSnapshot() != null : !owner.equals(feed.id())) {
      throw Failures.permanent(
          "The Iceberg table %s %s, so this feed does not change it. Drop or rename that table, and resume the feed. %s"
              .formatted(
                  id,
                  owner == null ? "was not written by Tideline" : "belongs to the feed " + owner,
                  feed.decoding().remedies().leaveTableOut()));
    }
    if (table.propertyAsLong(Stamp.EPOCH, 0) > feed.epoch()) {
      throw Failures.permanent(
          "A newer job of the feed %s has written the Iceberg table %s, so this job ends. %s"
              .formatted(feed.id(), id, feed.decoding().remedies().ownFeedId()));
    }
  }
}
