package io.tideline.bench;

import io.tideline.bench.feed.PreparedCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.StreamSupport;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.io.CloseableIterable;
import org.jspecify.annotations.Nullable;

/** The busy table in a warehouse, as Iceberg's generic reader sees it. */
final class IcebergOutput {
  private final Path directory;
  private @Nullable Table table;

  IcebergOutput(Path warehouse) {
    directory = warehouse.resolve(PreparedCluster.DATABASE).resolve(PreparedCluster.BUSY_TABLE);
  }

  /** The sink URI that has Tideline commit there at each checkpoint. */
  static String sinkUri(Path warehouse) {
    return "iceberg://?catalog-type=hadoop&warehouse=%s&commit-interval=0s"
        .formatted(warehouse.toUri());
  }

  /** Those that brought changes, and so not those of compaction. */
  List<Snapshot> commits() {
    if (table == null && !Files.exists(directory.resolve("metadata/version-hint.text"))) {
      return List.of();
    }
    if (table == null) {
      table = new HadoopTables(new Configuration()).load(directory.toUri().toString());
    }
    table.refresh();
    return StreamSupport.stream(table.snapshots().spliterator(), false)
        .filter(snapshot -> !DataOperations.REPLACE.equals(snapshot.operation()))
        .toList();
  }

  /** Reads every column of every row. */
  void scan(long snapshotId, Consumer<Record> rows) throws IOException {
    try (CloseableIterable<Record> records =
        IcebergGenerics.read(Objects.requireNonNull(table)).useSnapshot(snapshotId).build()) {
      records.forEach(rows);
    }
  }

  /** The generic reader appends a row's position when its file has a deletion vector. */
  static List<String> texts(Record row) {
    return IntStream.range(0, row.size())
        .filter(
            column -> MetadataColumns.nonMetadataColumn(row.struct().fields().get(column).name()))
        .mapToObj(column -> String.valueOf(row.get(column)))
        .toList();
  }

  /** For a feed whose every change has a key of its own, and so adds one record. */
  LakeRun.Output checkedBy(OutputCheck check) {
    return new LakeRun.Output() {
      @Override
      public long rows() {
        return commits().stream()
            .mapToLong(
                snapshot ->
                    Long.parseLong(
                        snapshot.summary().getOrDefault(SnapshotSummary.ADDED_RECORDS_PROP, "0")))
            .sum();
      }

      @Override
      public OutputCheck.Faults faults(int rowsPerRegion) throws IOException {
        if (!commits().isEmpty()) {
          scan(
              Objects.requireNonNull(table).currentSnapshot().snapshotId(),
              row -> check.acceptRow(texts(row)));
        }
        return check.faults(rowsPerRegion);
      }
    };
  }
}
