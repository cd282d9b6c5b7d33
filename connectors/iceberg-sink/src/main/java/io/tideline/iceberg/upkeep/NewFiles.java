package io.tideline.iceberg.upkeep;

import io.tideline.iceberg.config.Marks;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.data.GenericFileWriterFactory;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.deletes.BaseDVFileWriter;
import org.apache.iceberg.encryption.EncryptedOutputFile;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.io.OutputFileFactory;
import org.apache.iceberg.util.Tasks;
import org.jspecify.annotations.Nullable;

/** Writes the data files and deletion vectors of one compaction. */
final class NewFiles {
  /** A row group is built in memory, and Parquet's default is 128 MiB. */
  private static final String ROW_GROUP_BYTES = String.valueOf(16 << 20);

  private final Table table;
  private final LiveRows rows;
  private final long targetBytes;
  private final String operation;
  private final OutputFileFactory dataFiles;
  private final OutputFileFactory vectors;
  private final List<String> uncommitted = new ArrayList<>();

  NewFiles(Table table, LiveRows rows, long targetBytes) {
    this.table = table;
    this.rows = rows;
    this.targetBytes = targetBytes;
    operation = operationFor(table);
    dataFiles = namesFor(FileFormat.PARQUET);
    vectors = namesFor(FileFormat.PUFFIN);
  }

  /** What Iceberg puts into the names of new files. {@link Orphans} knows them by it. */
  static String operationFor(Table table) {
    return table.properties().getOrDefault(Marks.FILE_PREFIX, "tideline-") + UUID.randomUUID();
  }

  /** The live rows of some files of one partition, with their row ids. */
  List<DataFile> merge(List<FileScanTask> files) {
    Schema columns = MetadataColumns.schemaWithRowLineage(table.schema());
    try (Roller out = new Roller(files.get(0), columns)) {
      files.forEach(file -> rows.read(file, columns, out::write));
      return out.finish();
    }
  }

  /** One to a file: Iceberg's expiry may delete a file as soon as one vector in it is replaced. */
  DeleteFile vectorOf(FileScanTask file) {
    BaseDVFileWriter writer = new BaseDVFileWriter(vectors, path -> null);
    try (writer) {
      writer.delete(
          file.file().location(), rows.deleted(file), file.spec(), file.file().partition());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    DeleteFile vector = writer.result().deleteFiles().get(0);
    uncommitted.add(vector.location());
    return vector;
  }

  /** Called before a commit: one that seems to fail may have succeeded, so its files must stay. */
  void handOver() {
    uncommitted.clear();
  }

  void deleteUncommitted() {
    Tasks.foreach(uncommitted).suppressFailureWhenFinished().run(table.io()::deleteFile);
  }

  private OutputFileFactory namesFor(FileFormat format) {
    return OutputFileFactory.builderFor(table, 0, 0).operationId(operation).format(format).build();
  }

  /** Begins a new file whenever one has reached the target size. */
  private final class Roller implements AutoCloseable {
    private static final int ROWS_BETWEEN_LOOKS = 1000;

    private final FileScanTask first;
    private final GenericFileWriterFactory writers;
    private final List<DataFile> written = new ArrayList<>();
    private @Nullable DataWriter<Record> open;
    private long count;

    Roller(FileScanTask first, Schema columns) {
      this.first = first;
      String rowGroup = TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES;
      writers =
          new GenericFileWriterFactory.Builder(table)
              .dataSchema(columns)
              .dataFileFormat(FileFormat.PARQUET)
              .writerProperties(
                  Map.of(rowGroup, table.properties().getOrDefault(rowGroup, ROW_GROUP_BYTES)))
              .build();
    }

    void write(Record record) {
      if (open == null) {
        StructLike partition = first.spec().isUnpartitioned() ? null : first.file().partition();
        EncryptedOutputFile file =
            partition == null
                ? dataFiles.newOutputFile()
                : dataFiles.newOutputFile(first.spec(), partition);
        uncommitted.add(file.encryptingOutputFile().location());
        open = writers.newDataWriter(file, first.spec(), partition);
      }
      open.write(record);
      if (++count % ROWS_BETWEEN_LOOKS == 0 && open.length() >= targetBytes) {
        close();
      }
    }

    List<DataFile> finish() {
      close();
      return written;
    }

    @Override
    public void close() {
      DataWriter<Record> writer = open;
      open = null;
      if (writer != null) {
        try {
          writer.close();
        } catch (IOException e) {
          throw new UncheckedIOException(e);
        }
        written.add(writer.toDataFile());
      }
    }
  }
}
