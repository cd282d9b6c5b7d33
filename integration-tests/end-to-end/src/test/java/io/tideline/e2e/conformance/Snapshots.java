package io.tideline.e2e.conformance;

import static io.tideline.simulator.types.Column.quote;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Reads a real table as it was at a timestamp, with SELECT, and spells it as canal-json does. */
record Snapshots(Sql session) {
  record Column(String name, String type, boolean inPrimaryKey, String declaration) {
    boolean isBinary() {
      return type.endsWith("binary") || type.endsWith("blob");
    }
  }

  /**
   * Without the virtual ones; empty while there is no such table. Unlike SHOW, information_schema
   * also lists columns and indexes that are not public.
   */
  List<Column> columns(TableName table, long ts) {
    session.run("SET tidb_snapshot = '" + ts + "'");
    if (table.table().isEmpty() || !session.exists(table)) {
      return List.of();
    }
    return session.rows("SHOW COLUMNS FROM " + table.sql()).stream()
        .filter(row -> !row.get(5).startsWith("VIRTUAL"))
        .map(
            row ->
                new Column(
                    row.get(0),
                    row.get(1).replaceFirst("(?s)\\W.*", ""),
                    row.get(3).equals("PRI"),
                    row.get(1)))
        .toList();
  }

  List<String> uniqueColumns(TableName table, long ts) {
    session.run("SET tidb_snapshot = '" + ts + "'");
    return session.rows("SHOW INDEX FROM " + table.sql()).stream()
        .filter(row -> row.get(1).equals("0"))
        .map(row -> row.get(4))
        .toList();
  }

  /** By handle, which is what TiKV tells rows apart by. */
  Map<List<String>, Map<String, String>> rows(TableName table, long ts) {
    List<Column> columns = columns(table, ts);
    boolean clustered =
        session
            .value("SELECT tidb_pk_type FROM information_schema.tables" + table.where())
            .equals("CLUSTERED");
    List<String> selected = new ArrayList<>(columns.stream().map(Snapshots::expression).toList());
    if (clustered) {
      columns.stream()
          .filter(Column::inPrimaryKey)
          .map(Snapshots::handlePart)
          .forEach(selected::add);
    } else {
      selected.add("_tidb_rowid");
    }
    Map<List<String>, Map<String, String>> rows = new LinkedHashMap<>();
    for (List<String> values :
        session.rows("SELECT %s FROM %s".formatted(String.join(", ", selected), table.sql()))) {
      Map<String, String> row = new LinkedHashMap<>();
      for (int i = 0; i < columns.size(); i++) {
        row.put(
            columns.get(i).name(),
            values.get(i) == null ? null : text(columns.get(i), values.get(i)));
      }
      rows.put(values.subList(columns.size(), values.size()), row);
    }
    return rows;
  }

  private static String handlePart(Column column) {
    return column.type().endsWith("char")
        ? "HEX(WEIGHT_STRING(" + quote(column.name()) + "))"
        : expression(column);
  }

  private static String expression(Column column) {
    String shape =
        switch (column.type()) {
          case "enum", "set", "bit", "year" -> "CAST(%s AS UNSIGNED)";
          case "float" -> "CAST(%s AS DOUBLE)";
          default -> column.isBinary() ? "HEX(%s)" : "%s";
        };
    return shape.formatted(quote(column.name()));
  }

  private static String text(Column column, String selected) {
    return switch (column.type()) {
      case "float" -> shortest((float) Double.parseDouble(selected));
      case "double" -> new BigDecimal(selected).toPlainString();
      default ->
          column.isBinary() ? new String(HexFormat.of().parseHex(selected), ISO_8859_1) : selected;
    };
  }

  private static String shortest(float value) {
    for (int digits = 1; ; digits++) {
      BigDecimal rounded = new BigDecimal(value).round(new MathContext(digits));
      if (Float.parseFloat(rounded.toString()) == value) {
        return rounded.stripTrailingZeros().toPlainString();
      }
    }
  }
}
