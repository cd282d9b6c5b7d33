package io.tideline.iceberg.upkeep;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.function.ObjLongConsumer;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IdentityPartitionConverters;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.formats.FormatModelRegistry;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.util.PartitionUtil;

/** Reads single data and delete files as generic records. */
final class FileRows {
  private FileRows() {}

  /**
   * Hands over every row, deleted or not, with its position. The record is reused.
   *
   * @throws CancellationException if the thread is interrupted
   */
  static void read(Table table, FileScanTask task, Schema columns, ObjLongConsumer<Record> rows) {
    read(
        table.io().newInputFile(task.file()),
        task.file().format(),
        columns,
        PartitionUtil.constantsMap(task, IdentityPartitionConverters::convertConstant),
        rows);
  }

  static void read(Table table, DeleteFile file, Schema columns, ObjLongConsumer<Record> rows) {
    read(table.io().newInputFile(file), file.format(), columns, Map.of(), rows);
  }

  private static void read(
      InputFile file,
      FileFormat format,
      Schema columns,
      Map<Integer, ?> constants,
      ObjLongConsumer<Record> rows) {
    try (CloseableIterable<Record> records =
        FormatModelRegistry.<Record, Schema>readBuilder(format, Record.class, file)
            .project(columns)
            .idToConstant(constants)
            .reuseContainers()
            .build()) {
      long position = 0;
      for (Record record : records) {
        if (Thread.currentThread().isInterrupted()) {
          throw new CancellationException();
        }
        rows.accept(record, position++);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
