package io.tideline.storage.layout;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tideline.codec.schema.ColumnInfo;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.CRC32;

/**
 * A schema file that has no version yet.
 *
 * @param table empty for a database
 * @param query empty if no statement made this version
 * @param type TiDB's number for the statement's kind, or zero
 * @param columns each as JSON, in the order of a row
 * @param checksum what TiCDC's consumer computes from the file, and compares with its name
 */
public record SchemaFile(
    String database, String table, String query, int type, List<String> columns, long checksum) {
  public static SchemaFile of(
      String database, String table, List<ColumnInfo> columns, boolean withIds) {
    List<String> sorted =
        columns.stream()
            .sorted(
                Comparator.comparing(
                    column -> column.name().getBytes(UTF_8), Arrays::compareUnsigned))
            .map(column -> SchemaColumn.json(column, withIds))
            .toList();
    Map<String, String> fields = head(database, table, 0);
    fields.put("TableColumns", GoJson.array(sorted));
    fields.put("TableColumnsTotal", Integer.toString(sorted.size()));
    CRC32 crc = new CRC32();
    crc.update(GoJson.object(fields).getBytes(UTF_8));
    return new SchemaFile(
        database,
        table,
        "",
        0,
        columns.stream().map(column -> SchemaColumn.json(column, withIds)).toList(),
        crc.getValue());
  }

  public SchemaFile madeBy(String statement, int statementType) {
    return new SchemaFile(database, table, statement, statementType, columns, checksum);
  }

  public String text(long version) {
    Map<String, String> fields = head(database, table, 1);
    fields.put("TableVersion", Long.toString(version));
    fields.put("Query", GoJson.quote(query));
    fields.put("Type", Integer.toString(type));
    fields.put("TableColumns", columns.isEmpty() ? "null" : GoJson.array(columns));
    fields.put("TableColumnsTotal", Integer.toString(columns.size()));
    return GoJson.object(fields);
  }

  private static Map<String, String> head(String database, String table, int formatVersion) {
    Map<String, String> fields = new LinkedHashMap<>();
    fields.put("Table", GoJson.quote(table));
    fields.put("Schema", GoJson.quote(database));
    fields.put("Version", Integer.toString(formatVersion));
    return fields;
  }
}
