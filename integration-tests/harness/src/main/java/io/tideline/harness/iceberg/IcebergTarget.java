package io.tideline.harness.iceberg;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tideline.harness.destination.FeedTarget;
import io.tideline.harness.disk.TreeWatcher;
import io.tideline.harness.disk.Volume;
import io.tideline.harness.validate.Scope;
import io.tideline.harness.validate.SnapshotCheck;
import io.tideline.harness.validate.TableContents;
import io.tideline.harness.validate.Verdict;
import io.tideline.ledger.Ledger;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.hadoop.HadoopCatalog;
import org.apache.iceberg.io.CloseableIterable;

/** One feed's warehouse, whose commits are kept from the moment this is created. Thread-safe. */
public final class IcebergTarget implements FeedTarget {
  private final String id;
  private final Path mounted;
  private final String parameters;
  private final String config;
  private final Archive archive;
  private final TreeWatcher watcher;
  private final Map<Archive.Version, Long> newestTags = new HashMap<>();
  private Map<String, Long> seen = Map.of();
  private List<Syncpoint> syncpoints = List.of();

  IcebergTarget(Volume volume, String id, String parameters, String config) throws IOException {
    this.id = id;
    this.parameters = parameters;
    this.config = config;
    mounted = volume.mount().resolve(id);
    Path warehouse = Files.createDirectory(volume.contents().resolve(id));
    archive = new Archive(warehouse, mounted, volume.contents().resolve(id + ".archive"));
    watcher = new TreeWatcher(warehouse, archive);
  }

  @Override
  public String feedId() {
    return id;
  }

  @Override
  public String sinkUri() {
    return "iceberg://?catalog-type=hadoop&warehouse="
        + URLEncoder.encode(warehouse(), UTF_8)
            .replace("%2F", "/")
            .replace("%3A", ":")
            .replace("+", "%20")
        + parameters;
  }

  @Override
  public String config() {
    return config;
  }

  @Override
  public String databasePrefix() {
    return "";
  }

  /** As the feed reaches it. */
  public String warehouse() {
    return "file://" + mounted;
  }

  /** The caller closes it. */
  public HadoopCatalog catalog() {
    return new HadoopCatalog(new Configuration(), warehouse());
  }

  /** Judges every snapshot and tag that was ever visible, and then the tables as they are now. */
  @Override
  public synchronized Verdict judge(Ledger ledger, Scope scope, List<TableContents> tables)
      throws IOException {
    List<Archive.Version> versions = versions();
    SnapshotCheck check = new SnapshotCheck(ledger, scope);
    List<TableContents> copies = new ArrayList<>();
    try (HadoopCatalog catalog = catalog()) {
      for (Namespace namespace : catalog.listNamespaces()) {
        for (TableIdentifier name : catalog.listTables(namespace)) {
          Table table = catalog.loadTable(name);
          try {
            copies.add(
                GenericRows.read(
                    namespace.toString(),
                    name.name(),
                    table,
                    null,
                    check.columns(name.toString(), scope.endTs())));
            requireFiles(table, check);
          } catch (RuntimeException e) {
            check.malformed("at the end " + name + " cannot be read: " + e);
          }
        }
      }
    }
    CommitReview review = new CommitReview(archive, check);
    review.run(versions);
    seen = Map.copyOf(review.seen);
    syncpoints = List.copyOf(review.syncpoints);
    return check.verdict(tables, copies);
  }

  @Override
  public synchronized Map<String, Long> seen() {
    return seen;
  }

  /** As the latest {@link #judge} read them, also from tables that are gone. */
  public synchronized List<Syncpoint> syncpoints() {
    return syncpoints;
  }

  /** The ts of the latest tag on any table, or zero. */
  public synchronized long newestSyncpoint() {
    return archive.versions().stream()
        .mapToLong(
            version ->
                newestTags.computeIfAbsent(
                    version,
                    unused ->
                        CommitReview.syncpointsOf(CommitReview.metadataOf(version))
                            .max()
                            .orElse(0)))
        .max()
        .orElse(0);
  }

  /** How many commits all tables have had so far. */
  public int commits() {
    return archive.versions().size();
  }

  /** A line for each commit. */
  @Override
  public List<String> history() throws IOException {
    return versions().stream()
        .map(
            version -> {
              TableMetadata metadata = CommitReview.metadataOf(version);
              Snapshot snapshot = metadata.currentSnapshot();
              return "%s %s.%s %s %s newest-tag=%s %s"
                  .formatted(
                      version.written(),
                      version.database(),
                      version.table(),
                      version.metadata().getFileName(),
                      GenericRows.columnsOf(metadata.schema()),
                      CommitReview.syncpointsOf(metadata).max().orElse(0),
                      snapshot == null
                          ? "no snapshot"
                          : snapshot.snapshotId()
                              + " "
                              + snapshot.operation()
                              + " "
                              + snapshot.summary());
            })
        .toList();
  }

  /** What is not yet published waits in Flink's state. */
  @Override
  public boolean keepsBookkeeping() {
    return false;
  }

  @Override
  public List<String> bookkeeping() {
    return List.of();
  }

  @Override
  public void close() throws IOException {
    watcher.close();
  }

  /** Returns once the archive has the files of each. */
  private List<Archive.Version> versions() throws IOException {
    watcher.catchUp();
    List<Archive.Version> versions = archive.versions();
    watcher.catchUp();
    return versions;
  }

  /** The archive would hide that upkeep has deleted a file of a snapshot that it kept. */
  private void requireFiles(Table table, SnapshotCheck check) throws IOException {
    for (Snapshot snapshot : table.snapshots()) {
      List<String> gone = new ArrayList<>();
      try (CloseableIterable<FileScanTask> tasks =
          table.newScan().useSnapshot(snapshot.snapshotId()).planFiles()) {
        for (FileScanTask task : tasks) {
          Stream.<ContentFile<?>>concat(Stream.of(task.file()), task.deletes().stream())
              .map(ContentFile::location)
              .filter(file -> !archive.isInWarehouse(file))
              .forEach(gone::add);
        }
      } catch (RuntimeException e) {
        gone.add(e.toString());
      }
      if (!gone.isEmpty()) {
        // A feed that still runs may just have expired it.
        table.refresh();
        if (table.snapshot(snapshot.snapshotId()) != null) {
          check.malformed(
              "snapshot %d of %s is kept, but a reader fails on %s"
                  .formatted(snapshot.snapshotId(), table.name(), gone));
        }
      }
    }
  }
}
