package io.tideline.formats.simple;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.tideline.codec.schema.ColumnInfo;
import io.tideline.codec.schema.IndexInfo;
import io.tideline.codec.schema.MetaJson;
import io.tideline.codec.schema.Names;
import io.tideline.codec.schema.SqlType;
import io.tideline.codec.schema.TableInfo;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One version of a table, as bootstrap and DDL messages describe it. A row names it by database,
 * table and version.
 */
record Schema(
    String database,
    String table,
    long id,
    long version,
    List<Column> columns,
    List<Index> indexes) {
  /**
   * @param length that of a LONGTEXT is too large for {@link ColumnType#length}
   */
  record Column(ColumnInfo info, String collation, long length) {
    /** The default of a BIT column, highest byte first. Null for other types. */
    byte @Nullable [] defaultBits() {
      if (info.type().sqlType() != SqlType.BIT) {
        return null;
      }
      String base64 = info.declared().defaultBits();
      String text = info.declared().defaultValue();
      if (base64 != null) {
        return Base64.getDecoder().decode(base64);
      }
      return text == null ? null : text.getBytes(UTF_8);
    }
  }

  record Index(String name, boolean unique, boolean primary, List<ColumnInfo> columns) {
    boolean nullable() {
      return !columns.stream().allMatch(ColumnInfo::notNull);
    }

    List<String> columnNames() {
      return columns.stream().map(ColumnInfo::name).toList();
    }
  }

  /**
   * @param json TiDB's definition of the table
   * @param inIdOrder whether to list the columns as a checksum covers them, and not in table order
   */
  static Schema of(String database, byte[] json, boolean inIdOrder) {
    TableInfo table = TableInfo.parse(json);
    List<Column> columns = new ArrayList<>();
    for (JsonNode column : MetaJson.parse(json, "a table definition").path("cols")) {
      if (MetaJson.isPublic(column)) {
        JsonNode type = column.path("type");
        columns.add(
            new Column(
                ColumnInfo.parse(column),
                type.path("Collate").asText(""),
                type.path("Flen").asLong(-1)));
      }
    }
    columns.sort(
        Comparator.comparingLong(column -> inIdOrder ? column.info.id() : column.info.offset()));
    return new Schema(
        database, table.name(), table.id(), table.updateTs(), columns, indexesOf(table));
  }

  Schema named(String otherDatabase, String otherTable) {
    return new Schema(otherDatabase, otherTable, id, version, columns, indexes);
  }

  /** Equal for the spellings of one name. */
  String key() {
    return Names.key(database, table);
  }

  private static List<Index> indexesOf(TableInfo table) {
    List<Index> indexes = new ArrayList<>();
    for (IndexInfo index : table.indexes()) {
      if (index.isPublic()) {
        indexes.add(new Index(index.name(), index.unique(), index.primary(), index.columns()));
      }
    }
    if (table.handle() == TableInfo.Handle.INTEGER) {
      // TiDB keeps no index for an integer handle.
      indexes.add(new Index("primary", true, true, table.handleColumns()));
    }
    return indexes;
  }
}
