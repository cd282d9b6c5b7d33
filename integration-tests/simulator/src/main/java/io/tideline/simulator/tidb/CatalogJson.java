package io.tideline.simulator.tidb;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tideline.simulator.encoding.Bytes;
import io.tideline.simulator.tidb.Layout.Partition;
import io.tideline.simulator.types.Cell;
import io.tideline.simulator.types.Column;
import io.tideline.simulator.types.ColumnType;
import io.tideline.simulator.types.SqlType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** DBInfo and TableInfo as TiDB 8.5 stores them. */
final class CatalogJson {
  private static final int NOT_NULL = 1;
  private static final int PRIMARY = 2;
  private static final int UNIQUE = 4;
  private static final int MULTIPLE = 8;
  private static final int UNSIGNED = 32;
  private static final int ZEROFILL = 64;
  private static final int BINARY = 128;
  private static final int NO_DEFAULT = 4096;

  private CatalogJson() {}

  static ObjectNode database(Database database) {
    ObjectNode json =
        named(database.id, "db_name", database.name)
            .put("charset", "utf8mb4")
            .put("collate", "utf8mb4_bin");
    json.putObject("Deprecated");
    return json.put("state", database.state.code).putNull("policy_ref_info");
  }

  static ObjectNode table(TableInfo table, long updateTs) {
    ObjectNode json =
        named(table.id, "name", table.name).put("charset", "utf8mb4").put("collate", "utf8mb4_bin");
    Json.set(json, "cols", table.columns.stream().map(column -> column(table, column)).toList());
    Json.set(
        json,
        "index_info",
        listedIndexes(table).stream().map(index -> index(table, index)).toList());
    json.putNull("constraint_info")
        .putNull("fk_info")
        .put("state", table.state.code)
        .put("pk_is_handle", table.handle == TableInfo.Handle.INTEGER)
        .put("is_common_handle", table.handle == TableInfo.Handle.COMMON)
        .put("common_handle_version", table.handle == TableInfo.Handle.COMMON ? 1 : 0)
        .put("comment", "")
        .put("auto_inc_id", 0)
        .put("auto_id_cache", 0)
        .put("auto_rand_id", 0)
        .put("max_col_id", table.maxColumnId)
        .put("max_idx_id", table.maxIndexId)
        .put("update_timestamp", updateTs)
        .put("ShardRowIDBits", 0)
        .put("auto_random_bits", 0);
    Json.set(json, "partition", table.layout.isPartitioned() ? partitioning(table) : null);
    json.putNull("view")
        .putNull("sequence")
        .putNull("Lock")
        .put("version", 5)
        .putNull("tiflash_replica")
        .put("temp_table_type", 0)
        .put("cache_table_status", 0)
        .putNull("ttl_info");
    json.putObject("field_of_a_later_release").putArray("cols").add(1);
    table.options.forEach((field, value) -> Json.set(json, field, value));
    return json;
  }

  static List<ObjectNode> partitions(List<Partition> partitions) {
    return partitions.stream()
        .map(
            one ->
                Json.set(
                        named(one.id(), "name", one.name()),
                        "less_than",
                        one.holdsWholeTable() ? null : List.of(one.boundText()))
                    .putNull("in_values"))
        .toList();
  }

  private static ObjectNode partitioning(TableInfo table) {
    long column = table.layout.column();
    ObjectNode json =
        Json.object()
            .put("type", column == 0 ? 0 : 1)
            .put("expr", column == 0 ? "" : Column.quote(table.column(column).name()))
            .putNull("columns")
            .put("enable", true)
            .put("num", 0)
            .putNull("adding_definitions")
            .putNull("dropping_definitions")
            .put("ddl_state", 0);
    Json.set(json, "definitions", partitions(table.layout.partitions()));
    table.partitionOptions.forEach((field, value) -> Json.set(json, field, value));
    return json;
  }

  private static ObjectNode column(TableInfo table, ColumnInfo column) {
    Column definition = column.definition();
    ColumnType type = definition.type();
    ObjectNode json =
        named(column.id(), "name", column.name()).put("offset", table.columns.indexOf(column));
    putDefault(json, "origin_default", column.originDefault());
    putDefault(json, "default", definition.declaredDefault());
    json.put("default_is_expr", false)
        .put("generated_expr_string", definition.expression())
        .put("generated_stored", !definition.expression().isEmpty() && definition.stored())
        .putNull("dependences");
    ObjectNode fieldType =
        json.putObject("type")
            .put("Tp", type.sqlType().code)
            .put("Flag", flags(table, column))
            .put("Flen", type.length())
            .put("Decimal", type.scale())
            .put("Charset", type.charset())
            .put("Collate", type.collation());
    Json.set(fieldType, "Elems", type.elements()).putNull("ElemsIsBinaryLit").put("Array", false);
    json.put("state", column.state().code)
        .put("comment", "")
        .put("hidden", false)
        .put("version", 2);
    return Json.set(
        json,
        "change_state_info",
        column.twinOf() == 0
            ? null
            : Json.object()
                .put("relative_col_offset", table.columns.indexOf(table.column(column.twinOf()))));
  }

  private static void putDefault(ObjectNode json, String field, @Nullable Cell value) {
    if (value != null && value.type().sqlType() == SqlType.BIT) {
      var bits =
          new Bytes()
              .bigEndian(value.datum().number(), (int) (value.type().length() + 7) / 8)
              .build();
      json.put(field, bits.toStringUtf8()).put(field + "_bit", bits.toByteArray());
    } else {
      json.put(field, value == null ? null : value.literal()).putNull(field + "_bit");
    }
  }

  private static int flags(TableInfo table, ColumnInfo column) {
    Column definition = column.definition();
    ColumnType type = definition.type();
    int flags = type.unsigned() ? UNSIGNED : 0;
    if (!definition.nullable()) {
      flags |= NOT_NULL | (definition.declaredDefault() == null ? NO_DEFAULT : 0);
    }
    flags |=
        switch (type.sqlType().family) {
          case YEAR -> UNSIGNED | ZEROFILL;
          case BIT -> UNSIGNED;
          case CALENDAR, TIME, JSON, VECTOR -> BINARY;
          default -> type.isBinaryString() ? BINARY : 0;
        };
    for (IndexInfo index : table.indexes) {
      if (index.state() == State.PUBLIC && index.isPrimary()) {
        flags |= index.columns().contains(column.id()) ? PRIMARY : 0;
      } else if (index.state() == State.PUBLIC && index.columns().get(0) == column.id()) {
        flags |= index.unique() && index.columns().size() == 1 ? UNIQUE : MULTIPLE;
      }
    }
    return flags;
  }

  private static List<IndexInfo> listedIndexes(TableInfo table) {
    return table.indexes.stream()
        .filter(index -> !index.isPrimary() || table.handle != TableInfo.Handle.INTEGER)
        .toList();
  }

  private static ObjectNode index(TableInfo table, IndexInfo index) {
    ObjectNode json =
        Json.set(named(index.id(), "idx_name", index.name()), "tbl_name", Json.name(""));
    Json.set(
        json,
        "idx_cols",
        index.columns().stream()
            .map(table::column)
            .map(
                column ->
                    Json.set(Json.object(), "name", Json.name(column.name()))
                        .put("offset", table.columns.indexOf(column))
                        .put("length", -1))
            .toList());
    return json.put("state", index.state().code)
        .put("comment", "")
        .put("index_type", 1)
        .put("is_unique", index.unique())
        .put("is_primary", index.isPrimary())
        .put("is_invisible", false)
        .put("is_global", false)
        .put("mv_index", false);
  }

  private static ObjectNode named(long id, String field, String name) {
    return Json.set(Json.object().put("id", id), field, Json.name(name));
  }
}
