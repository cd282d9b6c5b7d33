package io.tideline.iceberg.publish;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tideline.codec.key.Handles;
import io.tideline.codec.schema.ColumnInfo;
import io.tideline.core.Failures;
import io.tideline.iceberg.backlog.Cursor;
import io.tideline.iceberg.backlog.Part;
import io.tideline.iceberg.types.Evolution;
import io.tideline.iceberg.types.TableMapping;
import io.tideline.iceberg.upkeep.Anchor;
import io.tideline.iceberg.upkeep.LiveRows;
import io.tideline.tikv.Tso;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.apache.flink.util.function.ThrowingRunnable;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.ContentFileParser;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.util.JsonUtil;

/** The snapshots that build on a table's rows: of row changes, a schema change or a slice. */
final class TableCommits {
  private TableCommits() {}

  /** Leaves the cursor at the first entry that has a later row. */
  static void rows(
      Context context, Target target, TableVersion version, Window window, Cursor cursor)
      throws Exception {
    // A delete reaches the partitions of another spec only if it has no partition itself.
    boolean global = NetEffect.upserts(context, version) || target.hasOlderPartitions();
    Stamp next = target.stamp().afterRows(window.ts());
    Table table = target.draft(next, base -> global ? withGlobalSpec(base) : base);
    NetEffect files =
        NetEffect.write(
            context, table, global ? globalSpec(table) : table.spec(), version, window, cursor);
    commit(context, target, table, next, files.rows(), files.deletes());
  }

  /** Their deletes reach every partition, since the partitioning may have changed meanwhile. */
  static void parts(Context context, Target target, List<Part> parts, long ts) {
    Stamp next = target.stamp().afterRows(ts);
    Table table = target.draft(next, TableCommits::withGlobalSpec);
    List<DataFile> rows = new ArrayList<>();
    List<DeleteFile> deletes = new ArrayList<>();
    for (Part part : parts) {
      rows.addAll(StagedFiles.parse(table, part.rows()));
      for (String json : part.deletes()) {
        deletes.add(
            (DeleteFile)
                JsonUtil.parse(
                    json,
                    node ->
                        ContentFileParser.fromJson(
                            ((ObjectNode) node).put("spec-id", globalSpec(table).specId()),
                            table.specs())));
      }
    }
    commit(context, target, table, next, rows, deletes);
  }

  /**
   * Changes the columns, and deletes the rows of the partitions that the table has lost. Returns
   * false, and commits nothing, if readers would see no difference.
   */
  static boolean alteration(
      Context context, Target target, TableVersion before, TableVersion after, long ts)
      throws IOException {
    Evolution evolution = Evolution.between(before.view, after.view);
    if (evolution == null) {
      throw Failures.permanent(
          "The Iceberg table %s cannot follow the schema change at %s, which was read under other settings. To go on, %s"
              .formatted(
                  after.id, Tso.describe(ts), context.feed().decoding().remedies().startOver()));
    }
    List<Long> lost = new ArrayList<>(before.info.physicalIds());
    lost.removeAll(after.info.physicalIds());
    if (evolution.isEmpty() && lost.isEmpty()) {
      return false;
    }
    Stamp next = target.stamp().afterChange(ts);
    Schema schema = evolution.applyTo(target.draft(next, base -> base).updateSchema()).apply();
    for (PartitionField field : PartitionNames.takenIn(schema, target.metadata()).toList()) {
      if (schema.findField(field.sourceId()) != null
          && schema.findField(field.name()).fieldId() != field.sourceId()) {
        throw Failures.permanent(
            "The Iceberg table %s cannot get the column %s at %s, since a partition field that the feed did not make has that name. To go on, %s"
                .formatted(
                    after.id,
                    field.name(),
                    Tso.describe(ts),
                    context.feed().decoding().remedies().startOver()));
      }
    }
    Table table =
        target.draft(
            next,
            base ->
                lost.isEmpty()
                    ? withSchema(base, schema)
                    : withGlobalSpec(withSchema(base, schema)));
    commit(
        context,
        target,
        table,
        next,
        List.of(),
        lost.isEmpty() ? List.of() : partitionDeletes(table, lost, context.memory()));
    return true;
  }

  /**
   * Adds a later slice's rows, in place of those that the table has in the ranges of a backfill.
   */
  static void slice(
      Context context,
      Target target,
      TableVersion version,
      Stamp next,
      List<String> staged,
      List<Handles> replaced)
      throws IOException {
    ColumnInfo key = version.view.rangeColumn();
    boolean replaces = key != null && !replaced.isEmpty();
    Table table = target.draft(next, base -> replaces ? withGlobalSpec(base) : base);
    commit(
        context,
        target,
        table,
        next,
        StagedFiles.parse(table, staged),
        key != null && replaces ? rangeDeletes(table, key, replaced, context.memory()) : List.of());
  }

  /** An equality delete cannot name a range, so it names each key that the table has there. */
  private static List<DeleteFile> rangeDeletes(
      Table table, ColumnInfo column, List<Handles> ranges, long memory) throws IOException {
    Schema key = new Schema(table.schema().asStruct().field(column.name()));
    NavigableMap<Long, Handles> byFirst = new TreeMap<>();
    ranges.forEach(range -> byFirst.put(range.first(), range));
    long lowest = byFirst.firstKey();
    Expression files =
        column.type().unsigned() && lowest < 0
            ? Expressions.alwaysTrue()
            : Expressions.and(
                Expressions.greaterThanOrEqual(column.name(), lowest),
                Expressions.lessThanOrEqual(column.name(), byFirst.lastEntry().getValue().last()));
    try (FileSet<DeleteFile> deletes = FileSet.ofDeletes(table, globalSpec(table), key, memory)) {
      new LiveRows(table, table.currentSnapshot(), files)
          .read(
              key,
              record -> {
                long handle = ((Number) record.get(0)).longValue();
                Map.Entry<Long, Handles> range = byFirst.floorEntry(handle);
                if (range != null && range.getValue().contains(handle)) {
                  ThrowingRunnable.unchecked(() -> deletes.write(record, () -> record, Long.BYTES))
                      .run();
                }
              });
      return deletes.finish();
    }
  }

  private static List<DeleteFile> partitionDeletes(Table table, List<Long> physicalIds, long memory)
      throws IOException {
    Schema key = table.schema().select(TableMapping.PARTITION_ID);
    try (FileSet<DeleteFile> deletes = FileSet.ofDeletes(table, globalSpec(table), key, memory)) {
      for (long id : physicalIds) {
        Record record = GenericRecord.create(key);
        record.set(0, id);
        deletes.write(record, () -> record, Long.BYTES);
      }
      return deletes.finish();
    }
  }

  private static void commit(
      Context context,
      Target target,
      Table table,
      Stamp next,
      List<DataFile> rows,
      List<DeleteFile> deletes) {
    if (deletes.isEmpty()) {
      AppendFiles append = table.newAppend();
      rows.forEach(append::appendFile);
      target.commit(append, next);
    } else {
      RowDelta delta = table.newRowDelta();
      rows.forEach(delta::addRows);
      if (rows.isEmpty()) {
        delta.addRows(Anchor.write(table));
      }
      deletes.forEach(delta::addDeletes);
      target.commit(delta, next);
    }
    context.onCommitted(rows);
  }

  /** A spec or a sort order, such as another engine may have set, cannot outlive its column. */
  private static TableMetadata withSchema(TableMetadata base, Schema schema) {
    TableMetadata.Builder changed =
        TableMetadata.buildFrom(base)
            .setCurrentSchema(schema, Math.max(base.lastColumnId(), schema.highestFieldId()));
    if (base.spec().fields().stream()
        .anyMatch(field -> schema.findField(field.sourceId()) == null)) {
      changed.setDefaultPartitionSpec(PartitionSpec.builderFor(schema).build());
    }
    if (base.sortOrder().fields().stream()
        .anyMatch(field -> schema.findField(field.sourceId()) == null)) {
      changed.setDefaultSortOrder(SortOrder.unsorted());
    }
    return changed.build();
  }

  private static TableMetadata withGlobalSpec(TableMetadata base) {
    return TableMetadata.buildFrom(base)
        .addPartitionSpec(PartitionSpec.builderFor(base.schema()).build())
        .build();
  }

  private static PartitionSpec globalSpec(Table table) {
    return table.specs().values().stream()
        .filter(spec -> spec.fields().isEmpty())
        .findFirst()
        .orElseThrow();
  }
}
