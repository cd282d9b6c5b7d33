package io.tideline.codec.schema;

import com.fasterxml.jackson.databind.JsonNode;
import io.tideline.codec.CodecException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One version of a table, view or sequence.
 *
 * @param name as written
 * @param allColumns in table order, whatever their state
 * @param physicalIds the ids that its rows lie under
 * @param holdsRows false for a view, a sequence or a temporary table
 * @param awaitsCreation whether this is recognisably the version that comes before the first public
 *     one, and not one on the way to being dropped
 * @param updateTs when TiDB last changed the definition, other than by a rename or a truncate
 * @param routedFrom its name in TiDB, if routing has given it another
 */
public record TableInfo(
    long id,
    String name,
    List<ColumnInfo> allColumns,
    List<IndexInfo> indexes,
    Handle handle,
    List<Long> physicalIds,
    boolean holdsRows,
    boolean isPublic,
    boolean awaitsCreation,
    boolean partitioned,
    String charset,
    long updateTs,
    @Nullable TableName routedFrom) {
  private static final int STATE_DELETE_ONLY = 1;

  /** What follows the table's prefix in a row key. */
  public enum Handle {
    /** A hidden row id. */
    ROW_ID,
    /** The one integer column of the primary key. */
    INTEGER,
    /** The datums of the primary key. */
    COMMON
  }

  /** One that TiDB does not store, and so has no time of its last change. */
  public TableInfo(
      long id,
      String name,
      List<ColumnInfo> allColumns,
      List<IndexInfo> indexes,
      Handle handle,
      List<Long> physicalIds,
      boolean holdsRows,
      boolean isPublic,
      boolean awaitsCreation,
      boolean partitioned,
      String charset) {
    this(
        id,
        name,
        allColumns,
        indexes,
        handle,
        physicalIds,
        holdsRows,
        isPublic,
        awaitsCreation,
        partitioned,
        charset,
        0,
        null);
  }

  /** Parses the JSON that TiDB stores, or throws {@link CodecException}. */
  public static TableInfo parse(byte[] json) {
    JsonNode table = MetaJson.parse(json, "a table definition");
    List<ColumnInfo> columns = new ArrayList<>();
    table.path("cols").forEach(column -> columns.add(ColumnInfo.parse(column)));
    columns.sort(Comparator.comparingInt(ColumnInfo::offset));
    List<IndexInfo> indexes = new ArrayList<>();
    table.path("index_info").forEach(index -> indexes.add(IndexInfo.parse(index, columns)));
    return new TableInfo(
        table.path("id").asLong(),
        MetaJson.name(table, "name"),
        List.copyOf(columns),
        List.copyOf(indexes),
        parseHandle(table),
        parsePhysicalIds(table),
        !table.hasNonNull("view")
            && !table.hasNonNull("sequence")
            && table.path("temp_table_type").asInt() == 0,
        MetaJson.isPublic(table),
        // A create with foreign keys and a drop both pass through this state. The revision
        // counts updates, and a drop has made at least two by then.
        !table.path("fk_info").isEmpty()
            && table.path("state").asInt() == STATE_DELETE_ONLY
            && table.path("revision").asLong() == 1,
        table.path("partition").path("enable").asBoolean(),
        table.path("charset").asText(""),
        table.path("update_timestamp").asLong(),
        RoutingMarks.get(table, RoutingMarks.SOURCE));
  }

  /** Its name in TiDB, which matchers and topics go by. {@code database} is where it is sent. */
  public TableName sourceName(String database) {
    return routedFrom == null ? new TableName(database, name) : routedFrom;
  }

  /** The columns of a decoded row, in its order: those that are public and stored. */
  public List<ColumnInfo> rowColumns() {
    return allColumns.stream().filter(c -> c.isPublic() && !c.virtual() && !c.hidden()).toList();
  }

  /** The hidden column that TiDB fills to convert a column's values, and that then replaces it. */
  public Optional<ColumnInfo> twinOf(ColumnInfo column) {
    Pattern twin = Pattern.compile(Pattern.quote("_Col$_" + column.name() + "_") + "\\d+");
    return allColumns.stream()
        .filter(other -> !other.isPublic() && twin.matcher(other.name()).matches())
        .findFirst();
  }

  /** The columns that a row key holds, in its order. */
  public List<ColumnInfo> handleColumns() {
    return switch (handle) {
      case ROW_ID -> List.of();
      case INTEGER ->
          allColumns.stream().filter(c -> c.primaryKey() && c.isPublic()).limit(1).toList();
      case COMMON ->
          indexes.stream()
              .filter(index -> index.primary() && index.isPublic())
              .findFirst()
              .map(IndexInfo::columns)
              .orElse(List.of());
    };
  }

  /** Whether it has a primary key, or a unique index on NOT NULL columns. */
  public boolean hasUsableKey() {
    return handle != Handle.ROW_ID || TableKeys.candidates(this).findAny().isPresent();
  }

  private static Handle parseHandle(JsonNode table) {
    if (table.path("pk_is_handle").asBoolean()) {
      return Handle.INTEGER;
    }
    return table.path("is_common_handle").asBoolean() ? Handle.COMMON : Handle.ROW_ID;
  }

  private static List<Long> parsePhysicalIds(JsonNode table) {
    JsonNode partition = table.path("partition");
    if (!partition.path("enable").asBoolean()) {
      return List.of(table.path("id").asLong());
    }
    List<Long> ids = new ArrayList<>();
    partition.path("definitions").forEach(definition -> ids.add(definition.path("id").asLong()));
    return List.copyOf(ids);
  }
}
