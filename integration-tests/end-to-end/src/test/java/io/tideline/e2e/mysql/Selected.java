package io.tideline.e2e.mysql;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import java.io.IOException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** What SELECT and SHOW give, in one spelling for TiDB, MySQL and MariaDB. */
public final class Selected implements AutoCloseable {
  private static final ObjectMapper JSON =
      new ObjectMapper().enable(SerializationFeature.ORDER_MAP_ENTRIES_BY_KEYS);

  private record Column(String name, String type, String collation, String nullable, String extra) {
    String kind() {
      return type.replaceFirst("(?s)\\W.*", "");
    }
  }

  private final Connection session;

  public Selected(Connection session) throws SQLException {
    this.session = session;
    query("SET time_zone = '+00:00', sql_mode = ''");
  }

  /** Quoted, with their databases. Views are among them. */
  public List<String> tables(String databasePrefix) throws SQLException {
    List<String> tables = new ArrayList<>();
    for (List<String> database : query("SHOW DATABASES LIKE '" + databasePrefix + "%'")) {
      String name = quote(database.get(0));
      query("SHOW TABLES FROM " + name).forEach(row -> tables.add(name + "." + quote(row.get(0))));
    }
    return tables;
  }

  public String definition(String table) throws SQLException {
    return query("SHOW CREATE TABLE " + table).get(0).get(1);
  }

  /** Each column's name, type, collation and whether it takes NULL. */
  public List<String> columnTexts(String table) throws SQLException {
    return textsOf(columns(table));
  }

  /** The same for a copy in MySQL, which neither computes nor rounds a stored column. */
  public List<String> columnTextsOfCopy(String table) throws SQLException {
    return textsOf(
        columns(table).stream()
            .map(
                column ->
                    column.extra.contains("VIRTUAL")
                        ? column
                        : new Column(
                            column.name,
                            column.type.replaceFirst("^(float|double)\\(\\d+,\\d+\\)", "$1"),
                            column.collation,
                            column.nullable,
                            ""))
            .toList());
  }

  private static List<String> textsOf(List<Column> columns) {
    return columns.stream()
        .map(
            column ->
                String.join(
                    " ",
                    column.name,
                    column
                        .type
                        .replaceFirst("^(\\w*int|year)\\(\\d+\\)", "$1")
                        .replaceFirst("^year unsigned.*", "year")
                        .replaceFirst("^vector.*", "longtext"),
                    column.kind().equals("vector")
                        ? "utf8mb4_bin"
                        : column.kind().equals("json")
                            ? "null"
                            : column
                                .collation
                                .replace("utf8mb3", "utf8")
                                .replace("uca1400_nopad", "0900")
                                .replace("nopad_bin", "0900_bin"),
                    column.extra.matches(".*(VIRTUAL|STORED).*") ? "generated" : column.nullable))
        .toList();
  }

  /** By name: whether it is unique, and its parts. An expression reads as null. */
  public Map<String, String> indexes(String table) throws SQLException {
    Map<String, String> indexes = new TreeMap<>();
    for (List<String> part : query("SHOW INDEX FROM " + table)) {
      indexes.merge(
          part.get(2),
          "%s %s(%s)"
              .formatted(
                  part.get(1).equals("0") ? "unique" : "plain",
                  String.valueOf(part.get(4)).replace("NULL", "null"),
                  part.get(7)),
          (a, b) -> a + ", " + b);
    }
    return indexes;
  }

  /** In order, each with its number of rows unless servers deal rows to them differently. */
  public List<String> partitions(String table) throws SQLException {
    String[] names =
        table
            .substring(1, table.length() - 1)
            .replace("``", "`")
            .replace("'", "''")
            .split("`\\.`", 2);
    List<String> partitions = new ArrayList<>();
    for (List<String> row :
        query(
            "SELECT partition_name, partition_method FROM information_schema.partitions WHERE table_schema = '%s' AND table_name = '%s' AND partition_name IS NOT NULL ORDER BY partition_ordinal_position"
                .formatted(names[0], names[1]))) {
      partitions.add(
          row.get(0)
              + (row.get(1).equals("KEY")
                  ? ""
                  : query(
                      "SELECT COUNT(*) FROM %s PARTITION (%s)"
                          .formatted(table, quote(row.get(0))))));
    }
    return partitions;
  }

  /** One text for each cell, sorted by row, so that a failure names the cell. */
  public List<String> cells(String table, boolean withVirtual) throws SQLException {
    List<Column> columns =
        columns(table).stream()
            .filter(column -> withVirtual || !column.extra.contains("VIRTUAL"))
            .toList();
    List<Map<String, String>> rows = new ArrayList<>();
    for (List<String> values :
        query(
            "SELECT "
                + columns.stream().map(Selected::expression).collect(joining(", "))
                + " FROM "
                + table)) {
      Map<String, String> row = new LinkedHashMap<>();
      for (int i = 0; i < columns.size(); i++) {
        row.put(
            columns.get(i).name,
            values.get(i) == null ? null : decode(columns.get(i), values.get(i)));
      }
      rows.add(row);
    }
    return cellsOf(table, rows);
  }

  /** The same for rows that are spelled as a ledger has them. */
  public List<String> cellsOf(String table, Collection<Map<String, String>> rows)
      throws SQLException {
    Map<String, String> kinds = new HashMap<>();
    columns(table).forEach(column -> kinds.put(column.name, column.kind()));
    List<List<String>> sorted =
        rows.stream()
            .map(
                row ->
                    row.entrySet().stream()
                        .map(
                            cell ->
                                cell.getKey()
                                    + (cell.getValue() == null
                                        ? " is NULL"
                                        : "="
                                            + normal(
                                                kinds.getOrDefault(cell.getKey(), ""),
                                                cell.getValue())))
                        .toList())
            .sorted(Comparator.comparing(List::toString))
            .toList();
    return IntStream.range(0, sorted.size())
        .boxed()
        .flatMap(i -> sorted.get(i).stream().map(cell -> "row " + i + ": " + cell))
        .toList();
  }

  /** What only one of two lists has, in few enough words to read. Empty if they are equal. */
  public static List<String> differences(String what, List<String> expected, List<String> found) {
    if (expected.equals(found)) {
      return List.of();
    }
    return List.of(
        "%s: expected %s but found %s"
            .formatted(what, onlyIn(expected, found), onlyIn(found, expected)));
  }

  List<List<String>> query(String sql) throws SQLException {
    List<List<String>> rows = new ArrayList<>();
    try (Statement statement = session.createStatement()) {
      ResultSet result = statement.execute(sql) ? statement.getResultSet() : null;
      while (result != null && result.next()) {
        List<String> row = new ArrayList<>();
        for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
          row.add(result.getString(i));
        }
        rows.add(row);
      }
    }
    return rows;
  }

  @Override
  public void close() throws SQLException {
    session.close();
  }

  private static List<String> onlyIn(List<String> these, List<String> those) {
    Set<String> others = new HashSet<>(those);
    return these.stream()
        .filter(one -> !others.contains(one))
        .limit(12)
        .map(one -> one.substring(0, Math.min(300, one.length())))
        .toList();
  }

  private List<Column> columns(String table) throws SQLException {
    String text = definition(table);
    // MariaDB's JSON is a LONGTEXT with this check.
    return query("SHOW FULL COLUMNS FROM " + table).stream()
        .map(
            row ->
                new Column(
                    row.get(0),
                    text.contains("json_valid(" + quote(row.get(0)) + ")")
                            && row.get(1).equals("longtext")
                        ? "json"
                        : row.get(1),
                    String.valueOf(row.get(2)),
                    row.get(3),
                    row.get(6)))
        .toList();
  }

  private static String expression(Column column) {
    String shape =
        switch (column.kind()) {
          case "enum", "set", "bit", "year" -> "CAST(%s AS UNSIGNED)";
          case "float", "double" -> "CAST(%s AS DOUBLE)";
          case "tinyint", "smallint", "mediumint", "int", "bigint", "decimal" -> "CONCAT(%s + 0)";
          default ->
              isBytes(column) || column.collation.startsWith("latin1")
                  ? "HEX(%s)"
                  : "HEX(CONVERT(CAST(%s AS CHAR) USING utf8mb4))";
        };
    return shape.formatted(quote(column.name));
  }

  private static String decode(Column column, String selected) {
    return expression(column).startsWith("HEX")
        ? new String(HexFormat.of().parseHex(selected), isBytes(column) ? ISO_8859_1 : UTF_8)
        : selected;
  }

  private static boolean isBytes(Column column) {
    return column.kind().matches(".*binary|.*blob");
  }

  private static String normal(String kind, String text) {
    try {
      return switch (kind) {
        case "float" -> Float.toString((float) Double.parseDouble(text) + 0f);
        case "double" -> Double.toString(Double.parseDouble(text) + 0d);
        case "json" -> JSON.writeValueAsString(JSON.readValue(text, Object.class));
        default -> text;
      };
    } catch (IOException e) {
      return "no JSON: " + text;
    }
  }

  private static String quote(String name) {
    return "`" + name.replace("`", "``") + "`";
  }
}
