package io.tideline.iceberg.types;

import io.tideline.codec.CodecException;
import io.tideline.codec.schema.ColumnInfo;
import io.tideline.codec.schema.Names;
import io.tideline.codec.schema.SqlType;
import io.tideline.core.rules.TableView;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** One version of a TiDB table as an Iceberg schema. */
public final class TableMapping {
  /** A further column of a table whose own columns cannot name a row: TiKV's key of the row. */
  public static final String ROW_KEY = "_tidb_key";

  /**
   * A further column of a table that TiDB partitions: the id of the partition that holds the row.
   */
  public static final String PARTITION_ID = "_tidb_tid";

  private final TableView view;
  private final List<ColumnInfo> key;
  private final Schema schema;

  private TableMapping(TableView view) {
    this.view = view;
    List<ColumnInfo> identity = IntStream.of(view.identity()).mapToObj(view::column).toList();
    key = identity.stream().allMatch(TableMapping::canIdentify) ? identity : List.of();
    List<Types.NestedField> fields = new ArrayList<>();
    Set<Integer> identifiers = new HashSet<>();
    int id = 0;
    int elementId = view.shown().length + 2;
    for (ColumnInfo column : columns()) {
      Type type = ColumnMapping.of(column.type()).type();
      fields.add(
          Types.NestedField.builder()
              .withId(++id)
              .withName(column.name())
              .ofType(
                  type.isListType()
                      ? Types.ListType.ofRequired(++elementId, type.asListType().elementType())
                      : type)
              .isOptional(!column.notNull() && !key.contains(column))
              .withDoc(docOf(column))
              .build());
      if (key.contains(column)) {
        identifiers.add(id);
      }
      if (column.name().equalsIgnoreCase(ROW_KEY)
          || column.name().equalsIgnoreCase(PARTITION_ID)
          || MetadataColumns.isMetadataColumn(column.name())) {
        throw view.unfit(
            "the name of its column %s is reserved in Iceberg tables. Rename the column, or leave it out with a column selector"
                .formatted(Names.quoted(column.name())));
      }
    }
    if (view.table().partitioned()) {
      fields.add(Types.NestedField.required(++id, PARTITION_ID, Types.LongType.get()));
    }
    if (key.isEmpty()) {
      fields.add(Types.NestedField.required(++id, ROW_KEY, Types.BinaryType.get()));
      identifiers.add(id);
    }
    schema = new Schema(fields, identifiers);
  }

  /**
   * @throws UnfitTableException if Iceberg cannot hold the table
   */
  public static TableMapping of(TableView view) {
    try {
      return new TableMapping(view);
    } catch (CodecException e) {
      throw view.unfit(e.getMessage() + ". Leave the table out with filter.rules");
    }
  }

  /** Its field ids are provisional: a catalog gives its own, and they outlast changes of schema. */
  public Schema schema() {
    return schema;
  }

  /** The names of the columns that tell rows apart. */
  public List<String> key() {
    return usesRowKey() ? List.of(ROW_KEY) : key.stream().map(ColumnInfo::name).toList();
  }

  /**
   * Whether rows are named by {@link #ROW_KEY}, which changes if TiDB moves them to another
   * partition.
   */
  public boolean usesRowKey() {
    return key.isEmpty();
  }

  /**
   * @param actual a table's schema with the columns of {@link #schema}, or with some of them
   */
  public RowRecords records(Schema actual) {
    return new RowRecords(view, actual, key());
  }

  /** How a table's schema differs from this one in its columns' names and types, or null. */
  public @Nullable String differenceFrom(Schema actual) {
    Map<String, String> theirs = new LinkedHashMap<>();
    actual.columns().forEach(field -> theirs.put(field.name(), field.type().toString()));
    for (Types.NestedField field : schema.columns()) {
      String type = theirs.remove(field.name());
      if (type == null) {
        return "it lacks the column " + Names.quoted(field.name());
      }
      if (!type.equals(field.type().toString())) {
        return "its column %s is %s, not %s"
            .formatted(Names.quoted(field.name()), type, field.type());
      }
    }
    return theirs.keySet().stream()
        .findFirst()
        .map(name -> "it has the further column " + Names.quoted(name))
        .orElse(null);
  }

  List<ColumnInfo> columns() {
    return IntStream.of(view.shown()).mapToObj(view::column).toList();
  }

  static @Nullable String docOf(ColumnInfo column) {
    return column.declared().comment().isEmpty() ? null : column.declared().comment();
  }

  /** Iceberg allows neither floating point nor lists in an identifier. */
  private static boolean canIdentify(ColumnInfo column) {
    SqlType type = column.type().sqlType();
    return type != SqlType.FLOAT && type != SqlType.DOUBLE && type != SqlType.VECTOR;
  }
}
