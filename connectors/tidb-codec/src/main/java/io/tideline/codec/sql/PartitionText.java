package io.tideline.codec.sql;

import static io.tideline.codec.sql.CreateText.list;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;

/** A table's PARTITION BY clause, from the JSON that TiDB stores. */
public final class PartitionText {
  private static final List<String> KINDS = List.of("", "RANGE", "HASH", "LIST", "KEY");

  private PartitionText() {}

  public static String of(JsonNode table) {
    JsonNode partition = table.path("partition");
    String kind = CreateText.word(KINDS, partition.path("type"));
    // A table on its way to or from partitioning has one partition, of no kind.
    if (!partition.path("enable").asBoolean() || kind.isEmpty()) {
      return "";
    }
    return "\nPARTITION BY %s %s %s"
        .formatted(
            kind,
            scheme(kind, partition),
            list(partition.path("definitions"), definition -> definition(kind, definition)));
  }

  private static String scheme(String kind, JsonNode partition) {
    if (partition.path("is_empty_columns").asBoolean()) {
      return "()";
    }
    JsonNode columns = partition.path("columns");
    return columns.isEmpty()
        ? "(" + partition.path("expr").asText() + ")"
        : (kind.equals("KEY") ? "" : "COLUMNS ") + list(columns, CreateText::name);
  }

  private static String definition(String kind, JsonNode definition) {
    String values =
        switch (kind) {
          case "RANGE" ->
              " VALUES LESS THAN " + list(definition.path("less_than"), JsonNode::asText);
          case "LIST" -> listed(definition.path("in_values"));
          default -> "";
        };
    return "PARTITION "
        + CreateText.name(definition.path("name"))
        + values
        + CreateText.comment(definition);
  }

  private static String listed(JsonNode rows) {
    return rows.isEmpty()
        ? " DEFAULT"
        : " VALUES IN "
            + list(
                rows, row -> row.size() == 1 ? row.path(0).asText() : list(row, JsonNode::asText));
  }
}
