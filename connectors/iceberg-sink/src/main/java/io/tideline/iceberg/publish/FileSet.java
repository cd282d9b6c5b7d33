package io.tideline.iceberg.publish;

import io.tideline.iceberg.config.Marks;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.function.Supplier;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.PartitionKey;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.data.InternalRecordWrapper;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.parquet.GenericParquetWriter;
import org.apache.iceberg.deletes.EqualityDeleteWriter;
import org.apache.iceberg.encryption.EncryptedOutputFile;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.io.FileWriter;
import org.apache.iceberg.parquet.Parquet;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.PropertyUtil;
import org.jspecify.annotations.Nullable;

/**
 * Writes records to new Parquet files of a table, each in its partition. Memory is bounded however
 * many partitions there are: records are grouped in a buffer, and few files are open at once.
 */
final class FileSet<F extends ContentFile<F>> implements Closeable {
  private static final int MOST_OPEN = 16;
  private static final int ROWS_BETWEEN_SIZE_CHECKS = 1000;

  /** What a value costs on the heap beside its own bytes. */
  private static final int VALUE_OVERHEAD = 48;

  private record Open<F>(FileWriter<Record, ?> writer, Supplier<F> file) {}

  private interface Opener<F> {
    Open<F> open(EncryptedOutputFile file, @Nullable StructLike partition, String rowGroupBytes)
        throws IOException;
  }

  private final Table table;
  private final PartitionSpec spec;
  private final Opener<F> opener;
  private final long memory;
  private final long targetBytes;
  private final PartitionKey partition;
  private final InternalRecordWrapper internal;
  private final Map<PartitionKey, List<Record>> buffer = new HashMap<>();

  /** The file that was written to longest ago comes first. */
  private final Map<PartitionKey, Open<F>> open = new LinkedHashMap<>(16, 0.75f, true);

  private final List<F> files = new ArrayList<>();
  private long buffered;
  private long written;

  private FileSet(Table table, PartitionSpec spec, long memory, Opener<F> opener) {
    this.table = table;
    this.spec = spec;
    this.opener = opener;
    this.memory = memory;
    targetBytes =
        PropertyUtil.propertyAsLong(
            table.properties(),
            TableProperties.WRITE_TARGET_FILE_SIZE_BYTES,
            TableProperties.WRITE_TARGET_FILE_SIZE_BYTES_DEFAULT);
    partition = new PartitionKey(spec, table.schema());
    internal = new InternalRecordWrapper(table.schema().asStruct());
  }

  static FileSet<DataFile> ofRows(Table table, long memory) {
    return new FileSet<>(
        table,
        table.spec(),
        memory,
        (file, partition, rowGroupBytes) -> {
          DataWriter<Record> writer =
              Parquet.writeData(file)
                  .forTable(table)
                  .set(TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES, rowGroupBytes)
                  // By default 100 to 10,000 rows of any size are buffered between two checks.
                  .set(TableProperties.PARQUET_ROW_GROUP_CHECK_MIN_RECORD_COUNT, "1")
                  .set(TableProperties.PARQUET_ROW_GROUP_CHECK_MAX_RECORD_COUNT, "100")
                  .createWriterFunc(GenericParquetWriter::create)
                  .withSpec(table.spec())
                  .withPartition(partition)
                  .withKeyMetadata(file.keyMetadata())
                  .build();
          return new Open<>(writer, writer::toDataFile);
        });
  }

  /**
   * Equality deletes.
   *
   * @param spec unpartitioned for deletes that reach every partition
   * @param key the columns that are compared
   */
  static FileSet<DeleteFile> ofDeletes(Table table, PartitionSpec spec, Schema key, long memory) {
    return new FileSet<>(
        table,
        spec,
        memory,
        (file, partition, rowGroupBytes) -> {
          EqualityDeleteWriter<Record> writer =
              Parquet.writeDeletes(file)
                  .forTable(table)
                  .set(TableProperties.DELETE_PARQUET_ROW_GROUP_SIZE_BYTES, rowGroupBytes)
                  .createWriterFunc(GenericParquetWriter::create)
                  .rowSchema(key)
                  .equalityFieldIds(key.columns().stream().map(Types.NestedField::fieldId).toList())
                  .withSpec(spec)
                  .withPartition(partition)
                  .withKeyMetadata(file.keyMetadata())
                  .buildEqualityWriter();
          return new Open<>(writer, writer::toDeleteFile);
        });
  }

  /**
   * @param row gives the table's whole row, if the partition is needed
   * @param bytes about the size of the record's values
   */
  void write(Record record, Supplier<Record> row, int bytes) throws IOException {
    if (spec.isUnpartitioned()) {
      append(partition, record);
      return;
    }
    partition.partition(internal.wrap(row.get()));
    List<Record> group = buffer.get(partition);
    if (group == null) {
      group = new ArrayList<>();
      buffer.put(partition.copy(), group);
    }
    group.add(record);
    buffered += bytes + (long) record.size() * VALUE_OVERHEAD;
    if (buffered > memory) {
      flush();
    }
  }

  List<F> finish() throws IOException {
    flush();
    while (!open.isEmpty()) {
      closeEldest();
    }
    return files;
  }

  /** After a failure. What was written stays as orphans. */
  @Override
  public void close() throws IOException {
    while (!open.isEmpty()) {
      closeEldest();
    }
  }

  /** Partitions with an open file go first, before new files push theirs out. */
  private void flush() throws IOException {
    List<PartitionKey> partitions = new ArrayList<>(buffer.keySet());
    partitions.sort(Comparator.comparing(key -> !open.containsKey(key)));
    for (PartitionKey key : partitions) {
      for (Record record : Objects.requireNonNull(buffer.remove(key))) {
        append(key, record);
      }
    }
    buffered = 0;
  }

  private void append(PartitionKey key, Record record) throws IOException {
    Open<F> file = open.get(key);
    if (file == null) {
      if (open.size() == MOST_OPEN) {
        closeEldest();
      }
      file = create(key);
      open.put(key, file);
    }
    file.writer.write(record);
    if (++written % ROWS_BETWEEN_SIZE_CHECKS == 0 && file.writer.length() >= targetBytes) {
      close(key);
    }
  }

  private Open<F> create(PartitionKey key) throws IOException {
    String name =
        "%s%s.parquet".formatted(table.properties().get(Marks.FILE_PREFIX), UUID.randomUUID());
    boolean whole = spec.isUnpartitioned();
    String path =
        whole
            ? table.locationProvider().newDataLocation(name)
            : table.locationProvider().newDataLocation(spec, key, name);
    long rowGroupBytes =
        Math.min(
            whole ? memory : 2 * memory / MOST_OPEN,
            PropertyUtil.propertyAsLong(
                table.properties(),
                TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES,
                TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES_DEFAULT));
    return opener.open(
        table.encryption().encrypt(table.io().newOutputFile(path)),
        whole ? null : key,
        Long.toString(rowGroupBytes));
  }

  private void closeEldest() throws IOException {
    close(open.keySet().iterator().next());
  }

  private void close(PartitionKey key) throws IOException {
    Open<F> file = Objects.requireNonNull(open.remove(key));
    file.writer.close();
    files.add(file.file.get());
  }
}
