package io.tideline.iceberg.publish;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tideline.core.Failures;
import io.tideline.iceberg.backlog.Head;
import io.tideline.iceberg.config.Marks;
import io.tideline.iceberg.config.TableLayout;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.PartitionSpecParser;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.util.JsonUtil;
import org.apache.iceberg.util.PropertyUtil;
import org.jspecify.annotations.Nullable;

/**
 * The next life of a table: new, truncated or loaded anew. Readers see nothing of it, not even an
 * empty table, until {@link #commit} swaps in its schema and all its rows at once. As with
 * Iceberg's REPLACE TABLE, earlier snapshots and tags stay readable.
 */
final class Replacement {

  private final Context context;
  private final Table table;
  private final Consumer<AppendFiles> publish;

  /**
   * @param old the table that has the name now, if any
   * @param staged what files have been written for already, if any have
   */
  Replacement(
      Context context,
      @Nullable Target old,
      TableVersion version,
      Stamp stamp,
      Head.@Nullable Layout staged) {

    this.context = context;
    TableLayout configured = context.settings().layoutOf(version.view.source());
    Schema schema =
        staged == null ? version.mapping.schema() : SchemaParser.fromJson(staged.schema());
    PartitionSpec spec =
        staged == null
            ? configured.spec(schema)
            : PartitionSpecParser.fromJson(schema, staged.spec());
    Map<String, String> properties = new HashMap<>(configured.properties());
    properties.putAll(stamp.properties(context.feed()));
    String newPrefix = staged == null ? "tideline-" + UUID.randomUUID() + "-" : staged.filePrefix();
    properties.put(
        Marks.FILE_PREFIX,
        old == null ? newPrefix : old.metadata().property(Marks.FILE_PREFIX, newPrefix));
    if (old == null) {
      context.lake().createNamespace(version.id);
      Catalog.TableBuilder builder =
          context
              .lake()
              .catalog()
              .buildTable(version.id, schema)
              .withPartitionSpec(spec)
              .withProperties(properties);
      Transaction creation = create(builder, staged);
      table = creation.table();
      publish =
          files -> {
            stamp.summary().forEach(files::set);
            files.commit();
            creation.commitTransaction();
          };
    } else {
      table = old.draft(stamp, base -> replaced(base, schema, spec, properties));
      publish = files -> old.commit(files, stamp);
    }
    if (version.mapping.differenceFrom(table.schema()) != null
        || (staged != null
            && !(table.schema().asStruct().equals(schema.asStruct())
                && table.spec().fields().equals(spec.fields())))) {
      throw Failures.permanent(
          "The Iceberg table %s, or the columns that the feed selects for it, changed while it was being loaded. To go on, %s"
              .formatted(version.id, context.feed().decoding().remedies().startOver()));
    }
  }

  Head.Layout layout() {
    return new Head.Layout(
        table.location(),
        Objects.requireNonNull(table.properties().get(Marks.FILE_PREFIX)),
        SchemaParser.toJson(table.schema()),
        PartitionSpecParser.toJson(table.spec()));
  }

  /** To write the new life's files for. */
  Table table() {
    return table;
  }

  void commit(List<String> stagedFiles) {
    AppendFiles append = table.newAppend();
    List<DataFile> files = StagedFiles.parse(table, stagedFiles);
    files.forEach(append::appendFile);
    publish.accept(append);
    context.onCommitted(files);
  }

  /**
   * A column keeps its field id only if it keeps its name and its type. Iceberg's own replacement
   * goes by the name alone, and its planner then reads a delete file's bounds as the wrong type. A
   * column whose partition field's name is taken gets a new id too, which frees that name.
   */
  private static TableMetadata replaced(
      TableMetadata base, Schema wanted, PartitionSpec spec, Map<String, String> properties) {
    List<Integer> renumbered =
        PartitionNames.takenIn(wanted, base).map(PartitionField::sourceId).toList();
    Schema kept =
        new Schema(
            base.schema().columns().stream()
                .filter(old -> !renumbered.contains(old.fieldId()))
                .filter(
                    old ->
                        old.type()
                            .toString()
                            .equals(String.valueOf(wanted.asStruct().fieldType(old.name()))))
                .toList());
    AtomicInteger lastColumnId = new AtomicInteger(base.lastColumnId());
    Schema schema = TypeUtil.assignFreshIds(wanted, kept, lastColumnId::incrementAndGet);
    Map<String, String> stored = new HashMap<>(properties);
    stored.keySet().removeAll(TableProperties.RESERVED_PROPERTIES);
    return TableMetadata.buildFrom(base)
        .upgradeFormatVersion(
            PropertyUtil.propertyAsInt(
                properties, TableProperties.FORMAT_VERSION, base.formatVersion()))
        .removeRef(SnapshotRef.MAIN_BRANCH)
        .setCurrentSchema(schema, lastColumnId.get())
        .setDefaultPartitionSpec(renumbered(spec, schema, base))
        .setDefaultSortOrder(SortOrder.unsorted())
        .setProperties(stored)
        .build();
  }

  /** The spec for a table's next schema. A field that the table has had before keeps its id. */
  private static PartitionSpec renumbered(PartitionSpec spec, Schema schema, TableMetadata table) {
    ObjectNode json = JsonUtil.mapper().createObjectNode().put("spec-id", spec.specId());
    ArrayNode fields = json.putArray("fields");
    AtomicInteger lastFieldId = new AtomicInteger(table.lastAssignedPartitionId());
    for (PartitionField field : spec.fields()) {
      int source = schema.findField(spec.schema().findColumnName(field.sourceId())).fieldId();
      String transform = field.transform().toString();
      int id =
          table.specs().stream()
              .flatMap(earlier -> earlier.fields().stream())
              .filter(
                  earlier ->
                      earlier.sourceId() == source
                          && earlier.transform().toString().equals(transform))
              .mapToInt(PartitionField::fieldId)
              .max()
              .orElseGet(lastFieldId::incrementAndGet);
      fields
          .addObject()
          .put("name", field.name())
          .put("transform", transform)
          .put("source-id", source)
          .put("field-id", id);
    }
    return PartitionSpecParser.fromJson(schema, json);
  }

  /** A catalog may pick a new location each time. Some refuse one that the client names. */
  private static Transaction create(Catalog.TableBuilder builder, Head.@Nullable Layout staged) {
    Transaction creation = builder.createTransaction();
    return staged == null || staged.location().equals(creation.table().location())
        ? creation
        : builder.withLocation(staged.location()).createTransaction();
  }
}
