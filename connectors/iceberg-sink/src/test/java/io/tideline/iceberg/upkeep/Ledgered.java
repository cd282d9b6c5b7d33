package io.tideline.iceberg.upkeep;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.codec.schema.TableName;
import io.tideline.core.destination.DestinationException;
import io.tideline.core.destination.SinkConfig;
import io.tideline.iceberg.config.IcebergSettings;
import io.tideline.iceberg.config.Lake;
import io.tideline.iceberg.config.Marks;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.PartitionKey;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.GenericFileWriterFactory;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.deletes.EqualityDeleteWriter;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.FanoutDataWriter;
import org.apache.iceberg.io.OutputFileFactory;
import org.apache.iceberg.types.Types;

/** A table of ids and notes, written as a feed writes, beside a map of what it must hold. */
final class Ledgered implements AutoCloseable {
  static final TableIdentifier ID = Lake.identifier("shop", "notes");
  static final String PREFIX = "tideline-notes-";
  static final Schema SCHEMA =
      new Schema(
          Types.NestedField.required(1, "id", Types.LongType.get()),
          Types.NestedField.optional(2, "note", Types.StringType.get()));

  final IcebergSettings settings;
  final Table table;
  final Map<Long, String> expected = new TreeMap<>();
  long ts;
  private final Lake lake;

  Ledgered(Path dir, String parameters, PartitionSpec spec) throws DestinationException {
    settings =
        IcebergSettings.parse(
            "iceberg://?catalog-type=hadoop&warehouse=" + dir.toUri() + parameters,
            SinkConfig.EMPTY);
    lake = settings.catalog().open();
    table =
        lake.catalog()
            .buildTable(ID, SCHEMA)
            .withPartitionSpec(spec)
            .withProperties(settings.layoutOf(new TableName("shop", "notes")).properties())
            .withProperty(Marks.FILE_PREFIX, PREFIX)
            .create();
  }

  /** As another process sees it. */
  Table load() {
    return lake.catalog().loadTable(ID);
  }

  /** Writes the rows from one id to another, each with so many random bytes. */
  void put(long from, long to, int bytes) {
    Random random = new Random(ts);
    Map<Long, String> rows = new TreeMap<>();
    for (long id = from; id < to; id++) {
      byte[] note = new byte[bytes];
      random.nextBytes(note);
      rows.put(id, Base64.getEncoder().encodeToString(note));
    }
    commit(rows, rows.keySet());
  }

  void delete(Long... ids) {
    commit(Map.of(), Set.of(ids));
  }

  void commit(Map<Long, String> rows, Set<Long> deleted) {
    RowDelta delta = table.newRowDelta().set(Marks.TIDB_TS, Long.toString(++ts));
    Schema key = SCHEMA.select("id");
    GenericFileWriterFactory writers =
        new GenericFileWriterFactory.Builder(table)
            .equalityFieldIds(new int[] {1})
            .equalityDeleteRowSchema(key)
            .build();
    FanoutDataWriter<Record> data =
        new FanoutDataWriter<>(writers, names(), table.io(), Long.MAX_VALUE);
    Map<PartitionKey, EqualityDeleteWriter<Record>> deletes = new HashMap<>();
    try (data) {
      rows.forEach(
          (id, note) ->
              data.write(
                  GenericRecord.create(SCHEMA).copy("id", id, "note", note),
                  table.spec(),
                  partitionOf(id)));
      for (long id : deleted) {
        if (expected.remove(id) != null) {
          deletes
              .computeIfAbsent(
                  partitionOf(id),
                  part ->
                      writers.newEqualityDeleteWriter(names().newOutputFile(), table.spec(), part))
              .write(GenericRecord.create(key).copy("id", id));
        }
      }
      for (EqualityDeleteWriter<Record> writer : deletes.values()) {
        writer.close();
        delta.addDeletes(writer.toDeleteFile());
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    data.result().dataFiles().forEach(delta::addRows);
    if (rows.isEmpty() && !deletes.isEmpty()) {
      delta.addRows(Anchor.write(table));
    }
    delta.commit();
    expected.putAll(rows);
  }

  /**
   * Another engine reads the whole table now. It replaces all data files when the result is run.
   */
  Runnable foreignCompaction() {
    Table theirs = load();
    Snapshot start = theirs.currentSnapshot();
    RewriteFiles rewrite =
        theirs
            .newRewrite()
            .validateFromSnapshot(start.snapshotId())
            .dataSequenceNumber(start.sequenceNumber());
    FanoutDataWriter<Record> data =
        new FanoutDataWriter<>(
            new GenericFileWriterFactory.Builder(theirs).build(),
            OutputFileFactory.builderFor(theirs, 0, 0).build(),
            theirs.io(),
            Long.MAX_VALUE);
    try (data) {
      read(theirs)
          .forEach(
              row ->
                  data.write(
                      GenericRecord.create(SCHEMA).copy("id", row.getKey(), "note", row.getValue()),
                      theirs.spec(),
                      partitionOf(row.getKey())));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    files().forEach(task -> rewrite.deleteFile(task.file()));
    data.result().dataFiles().forEach(rewrite::addFile);
    return rewrite::commit;
  }

  List<FileScanTask> files() {
    List<FileScanTask> files = new ArrayList<>();
    try (CloseableIterable<FileScanTask> tasks = load().newScan().planFiles()) {
      tasks.forEach(files::add);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return files;
  }

  long total(String what) {
    return Long.parseLong(
        Objects.requireNonNull(load().currentSnapshot().summary().get("total-" + what)));
  }

  /** By Iceberg's own reader. */
  void assertRight() {
    List<Map.Entry<Long, String>> rows = read(load());
    assertThat(rows.stream().map(Map.Entry::getKey).toList())
        .isEqualTo(List.copyOf(expected.keySet()));
    assertThat(rows.equals(List.copyOf(expected.entrySet()))).as("the notes are equal").isTrue();
    assertThat(Marks.tsOf(load())).isEqualTo(ts);
  }

  static List<Map.Entry<Long, String>> read(Table table) {
    return read(IcebergGenerics.read(table));
  }

  static List<Map.Entry<Long, String>> read(IcebergGenerics.ScanBuilder scan) {
    List<Map.Entry<Long, String>> rows = new ArrayList<>();
    try (CloseableIterable<Record> records = scan.build()) {
      records.forEach(
          record -> rows.add(Map.entry(record.get(0, Long.class), record.get(1, String.class))));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    rows.sort(Map.Entry.comparingByKey());
    return rows;
  }

  @Override
  public void close() {
    lake.close();
  }

  private OutputFileFactory names() {
    return OutputFileFactory.builderFor(table, 0, 0)
        .operationId(PREFIX + UUID.randomUUID())
        .build();
  }

  private PartitionKey partitionOf(long id) {
    PartitionKey key = new PartitionKey(table.spec(), SCHEMA);
    key.partition(GenericRecord.create(SCHEMA).copy("id", id));
    return key;
  }
}
