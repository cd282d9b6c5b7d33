package io.tideline.iceberg.upkeep;

import io.tideline.iceberg.config.Marks;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestReader;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.util.ContentFileUtil;
import org.apache.iceberg.util.DataFileSet;
import org.apache.iceberg.util.PropertyUtil;

/**
 * One pass over a table, which leaves none of the equality deletes that it had at the start. Small
 * and much-deleted files are rewritten; the others get deletion vectors. The writer and other
 * engines may commit meanwhile.
 */
public final class Compaction {
  /** Rewrites are committed when so much is gathered, so that a conflict wastes little. */
  private static final long BYTES_PER_COMMIT = 1L << 30;

  private final Table table;
  private final Snapshot start;
  private final Executor commits;
  private final long targetBytes;
  private final LiveRows rows;
  private final NewFiles out;
  private final DataFileSet replaced = DataFileSet.create();
  private final List<DeleteFile> replacedVectors = new ArrayList<>();
  private final List<DataFile> replacements = new ArrayList<>();
  private long replacedBytes;

  Compaction(Table table, Executor commits, long keyBytes) {
    this.table = table;
    this.commits = commits;
    start = table.currentSnapshot();
    targetBytes =
        PropertyUtil.propertyAsLong(
            table.properties(),
            TableProperties.WRITE_TARGET_FILE_SIZE_BYTES,
            TableProperties.WRITE_TARGET_FILE_SIZE_BYTES_DEFAULT);
    rows = new LiveRows(table, start, Expressions.alwaysTrue(), keyBytes);
    out = new NewFiles(table, rows, targetBytes);
  }

  /**
   * @param commits runs each commit on the calling thread, or throws
   * @throws ValidationException if another commit has got in the way. The table is right then too
   */
  public static void run(Table table, Executor commits) {
    if (table.currentSnapshot() != null) {
      new Compaction(table, commits, LiveRows.KEY_BYTES).run();
    }
  }

  /** The equality deletes, and with them each {@link Anchor}, go last: when none is needed. */
  void run() {
    List<FileScanTask> anchors =
        rows.files().stream().filter(file -> file.file().recordCount() == 0).toList();
    List<List<FileScanTask>> merges =
        rows.files().stream()
            .filter(file -> file.file().recordCount() > 0)
            .collect(
                Collectors.groupingBy(
                    file ->
                        List.of(file.file().specId(), LiveRows.partitionOf(table, file.file()))))
            .values()
            .stream()
            .map(this::choose)
            .toList();
    Set<FileScanTask> chosen = merges.stream().flatMap(List::stream).collect(Collectors.toSet());
    try {
      addVectors(
          rows.files().stream()
              .filter(file -> rows.isHit(file) && !chosen.contains(file))
              .toList());
      merges.forEach(this::merge);
      anchors.forEach(anchor -> replaced.add(anchor.file()));
      table.refresh();
      commitRewrite(spentEqualityDeletes());
    } finally {
      out.deleteUncommitted();
    }
  }

  /** Rows keep the order of their arrival, and with it narrow bounds for ascending columns. */
  private List<FileScanTask> choose(List<FileScanTask> partition) {
    return RewritePlan.choose(
            partition.stream()
                .map(
                    file ->
                        new RewritePlan.Candidate<>(
                            file,
                            file.file().fileSizeInBytes(),
                            rows.countDeleted(file) / (double) file.file().recordCount()))
                .toList(),
            targetBytes)
        .stream()
        .sorted(Comparator.comparing(file -> file.file().dataSequenceNumber()))
        .toList();
  }

  /**
   * Vectors go in a row delta, not in a rewrite: another engine that is rewriting their data files
   * looks for new deletes only in the former, and would else bring the rows back.
   */
  private void addVectors(List<FileScanTask> hit) {
    if (hit.isEmpty()) {
      return;
    }
    RowDelta delta =
        table
            .newRowDelta()
            .validateFromSnapshot(start.snapshotId())
            .validateDeletedFiles()
            .validateDataFilesExist(hit.stream().map(file -> file.file().location()).toList());
    for (FileScanTask file : hit) {
      delta.addDeletes(out.vectorOf(file));
      vectorsOf(file).forEach(delta::removeDeletes);
    }
    commit(delta);
  }

  private void merge(List<FileScanTask> files) {
    int from = 0;
    for (int to = 1; to <= files.size(); to++) {
      replaced.add(files.get(to - 1).file());
      vectorsOf(files.get(to - 1)).forEach(replacedVectors::add);
      replacedBytes += files.get(to - 1).file().fileSizeInBytes();
      if (replacedBytes >= BYTES_PER_COMMIT || to == files.size()) {
        replacements.addAll(out.merge(files.subList(from, to)));
        from = to;
      }
      if (replacedBytes >= BYTES_PER_COMMIT) {
        commitRewrite(List.of());
      }
    }
  }

  /** The new files take the start's sequence number, so later equality deletes reach their rows. */
  private void commitRewrite(List<DeleteFile> spent) {
    if (replaced.isEmpty() && spent.isEmpty()) {
      return;
    }
    RewriteFiles rewrite =
        table
            .newRewrite()
            .validateFromSnapshot(start.snapshotId())
            .dataSequenceNumber(start.sequenceNumber());
    replaced.forEach(rewrite::deleteFile);
    replacedVectors.forEach(rewrite::deleteFile);
    spent.forEach(rewrite::deleteFile);
    replacements.forEach(rewrite::addFile);
    commit(rewrite);
    replaced.clear();
    replacedVectors.clear();
    replacements.clear();
    replacedBytes = 0;
  }

  /** Those of the start that are still there. Iceberg drops some by itself. */
  private List<DeleteFile> spentEqualityDeletes() {
    List<DeleteFile> spent = new ArrayList<>();
    for (ManifestFile manifest : table.currentSnapshot().deleteManifests(table.io())) {
      try (ManifestReader<DeleteFile> files =
          ManifestFiles.readDeleteManifest(manifest, table.io(), table.specs())) {
        for (DeleteFile file : files) {
          if (file.content() == FileContent.EQUALITY_DELETES
              && file.fileSequenceNumber() <= start.sequenceNumber()) {
            spent.add(file.copyWithoutStats());
          }
        }
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return spent;
  }

  /** The parent is known only within each attempt, so the summary is copied from it there. */
  private void commit(SnapshotUpdate<?> update) {
    update.validateWith(
        ancestors -> {
          Snapshot own = Marks.newestOwn(ancestors);
          if (own != null) {
            own.summary().entrySet().stream()
                .filter(entry -> entry.getKey().startsWith(Marks.PREFIX))
                .forEach(entry -> update.set(entry.getKey(), entry.getValue()));
          }
          return own != null && continuesStart(ancestors);
        });
    commits.execute(
        () -> {
          out.handOver();
          update.commit();
        });
  }

  private static Stream<DeleteFile> vectorsOf(FileScanTask file) {
    return file.deletes().stream().filter(ContentFileUtil::isDV);
  }

  private boolean continuesStart(Iterable<Snapshot> ancestors) {
    for (Snapshot snapshot : ancestors) {
      if (snapshot.snapshotId() == start.snapshotId()) {
        return true;
      }
    }
    return false;
  }
}
