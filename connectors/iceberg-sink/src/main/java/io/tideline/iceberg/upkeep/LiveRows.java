package io.tideline.iceberg.upkeep;

import io.tideline.codec.text.TextBuffer;
import io.tideline.iceberg.types.ValueText;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.BaseDeleteLoader;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.deletes.Deletes;
import org.apache.iceberg.deletes.PositionDeleteIndex;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.util.ContentFileUtil;
import org.apache.iceberg.util.StructLikeWrapper;

/**
 * The rows of one snapshot. Equality deletes are first turned into positions, a bounded number of
 * keys at a time; Iceberg's own reader loads all their keys again for each data file.
 */
public final class LiveRows {
  static final long KEY_BYTES = 24L << 20;

  /** Equality deletes that name rows by the same columns, in the same partition. */
  private record Scope(int specId, StructLikeWrapper partition, Set<Integer> fieldIds) {}

  private final Table table;
  private final long keyBytes;
  private final List<FileScanTask> files = new ArrayList<>();

  /** By data file, the positions that equality deletes hit. */
  private final Map<String, PositionDeleteIndex> hits = new HashMap<>();

  private final TextBuffer key = new TextBuffer();

  public LiveRows(Table table, Snapshot snapshot) {
    this(table, snapshot, Expressions.alwaysTrue());
  }

  /** Only those of the files that may have a row which meets a condition. */
  public LiveRows(Table table, Snapshot snapshot, Expression condition) {
    this(table, snapshot, condition, KEY_BYTES);
  }

  LiveRows(Table table, Snapshot snapshot, Expression condition, long keyBytes) {
    this.table = table;
    this.keyBytes = keyBytes;
    try (CloseableIterable<FileScanTask> tasks =
        table.newScan().useSnapshot(snapshot.snapshotId()).filter(condition).planFiles()) {
      tasks.forEach(files::add);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    Map<String, List<FileScanTask>> targets = new HashMap<>();
    Map<Scope, List<DeleteFile>> scopes = new HashMap<>();
    for (FileScanTask task : files) {
      for (DeleteFile deletes : task.deletes()) {
        if (deletes.content() == FileContent.EQUALITY_DELETES) {
          if (!targets.containsKey(deletes.location())) {
            scopes.computeIfAbsent(scopeOf(deletes), unused -> new ArrayList<>()).add(deletes);
          }
          targets.computeIfAbsent(deletes.location(), unused -> new ArrayList<>()).add(task);
        }
      }
    }
    scopes.forEach((scope, deletes) -> new Resolution(scope, targets).resolve(deletes));
  }

  /** The record is reused. */
  public void read(Schema columns, Consumer<Record> rows) {
    files.forEach(file -> read(file, columns, rows));
  }

  List<FileScanTask> files() {
    return files;
  }

  void read(FileScanTask file, Schema columns, Consumer<Record> rows) {
    PositionDeleteIndex deleted = deleted(file);
    if (deleted.cardinality() < file.file().recordCount()) {
      FileRows.read(
          table,
          file,
          columns,
          (record, position) -> {
            if (!deleted.isDeleted(position)) {
              rows.accept(record);
            }
          });
    }
  }

  /** Whether an equality delete names one of the file's rows. */
  boolean isHit(FileScanTask file) {
    return hits.containsKey(file.file().location());
  }

  /** By deletes of any kind. */
  PositionDeleteIndex deleted(FileScanTask file) {
    PositionDeleteIndex all = Deletes.toPositionIndex(CloseableIterable.empty());
    all.merge(hits.getOrDefault(file.file().location(), PositionDeleteIndex.empty()));
    if (!positionDeletes(file).isEmpty()) {
      all.merge(
          new BaseDeleteLoader(table.io()::newInputFile)
              .loadPositionDeletes(positionDeletes(file), file.file().location()));
    }
    return all;
  }

  /** Reads no file if no equality delete hits this one. */
  long countDeleted(FileScanTask file) {
    return isHit(file) || !positionDeletes(file).stream().allMatch(ContentFileUtil::isDV)
        ? deleted(file).cardinality()
        : positionDeletes(file).stream().mapToLong(DeleteFile::recordCount).sum();
  }

  static List<DeleteFile> positionDeletes(FileScanTask file) {
    return file.deletes().stream()
        .filter(deletes -> deletes.content() == FileContent.POSITION_DELETES)
        .toList();
  }

  static StructLikeWrapper partitionOf(Table table, ContentFile<?> file) {
    return StructLikeWrapper.forType(
            Objects.requireNonNull(table.specs().get(file.specId())).partitionType())
        .set(file.partition());
  }

  private Scope scopeOf(DeleteFile deletes) {
    return new Scope(
        deletes.specId(), partitionOf(table, deletes), Set.copyOf(deletes.equalityFieldIds()));
  }

  /** Each value is followed by its length, so that no two keys are spelled alike. */
  private TextBuffer keyOf(Record record) {
    key.clear();
    for (int i = 0; i < record.size(); i++) {
      Object value = record.get(i);
      int start = key.length();
      if (value != null) {
        ValueText.append(value, key);
      }
      key.appendLittleEndian(value == null ? -1 : key.length() - start, Integer.BYTES);
    }
    return key;
  }

  /** Finds the rows that the deletes of one scope hit. */
  private final class Resolution {
    private final Schema columns;
    private final Map<String, List<FileScanTask>> targets;
    private final Set<FileScanTask> toSearch = Collections.newSetFromMap(new IdentityHashMap<>());
    private KeyTable keys = new KeyTable();

    Resolution(Scope scope, Map<String, List<FileScanTask>> targets) {
      this.targets = targets;
      // A delete goes on applying after its column is dropped, so the newest schema that has them
      // counts.
      columns =
          table.schemas().values().stream()
              .sorted(
                  Comparator.comparing(
                          (Schema schema) -> schema.schemaId() != table.schema().schemaId())
                      .thenComparing(schema -> -schema.schemaId()))
              .map(schema -> TypeUtil.select(schema, scope.fieldIds()))
              .filter(some -> some.columns().size() == scope.fieldIds().size())
              .findFirst()
              .orElseThrow(
                  () ->
                      new IllegalStateException(
                          "An equality delete names columns that no schema has."));
    }

    void resolve(List<DeleteFile> deleteFiles) {
      for (DeleteFile deletes : deleteFiles) {
        List<FileScanTask> reached = Objects.requireNonNull(targets.get(deletes.location()));
        toSearch.addAll(reached);
        FileRows.read(
            table,
            deletes,
            columns,
            (record, position) -> {
              if (keys.bytes() > keyBytes) {
                search();
                toSearch.addAll(reached);
              }
              keys.put(keyOf(record), deletes.dataSequenceNumber());
            });
      }
      search();
    }

    private void search() {
      for (FileScanTask file : toSearch) {
        long written = file.file().dataSequenceNumber();
        FileRows.read(
            table,
            file,
            columns,
            (record, position) -> {
              if (keys.sequenceOf(keyOf(record)) > written) {
                hits.computeIfAbsent(
                        file.file().location(),
                        unused -> Deletes.toPositionIndex(CloseableIterable.empty()))
                    .delete(position);
              }
            });
      }
      toSearch.clear();
      keys = new KeyTable();
    }
  }
}
