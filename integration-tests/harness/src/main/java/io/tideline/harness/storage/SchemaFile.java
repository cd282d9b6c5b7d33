package io.tideline.harness.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tideline.harness.validate.Message;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.zip.CRC32;

/**
 * One version of a table or a database.
 *
 * @param table empty for a database
 * @param query empty if no DDL began the version
 */
record SchemaFile(String database, String table, long version, String query, List<Column> columns) {
  /**
   * @param type as in {@code INT}, without {@code UNSIGNED}
   */
  record Column(String name, String type, List<String> elements) {}

  private static final JsonMapper JSON =
      JsonMapper.builder().enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS).build();
  private static final List<String> FIELDS =
      List.of(
          "Table",
          "Schema",
          "Version",
          "TableVersion",
          "Query",
          "Type",
          "TableColumns",
          "TableColumnsTotal");
  private static final String INDENT = "    ";

  /**
   * @throws IllegalArgumentException if the file breaks the format, or does not match its name
   */
  static SchemaFile parse(String text, long version, long checksum) throws JsonProcessingException {
    JsonNode json = JSON.readTree(text);
    List<String> fields = json.properties().stream().map(Map.Entry::getKey).toList();
    require(fields.equals(FIELDS), "has the fields " + fields);
    require(json.path("Version").intValue() == 1, "is not of Version 1");
    require(
        json.path("TableVersion").longValue() == version, "has another TableVersion than its name");
    List<JsonNode> nodes = new ArrayList<>();
    json.path("TableColumns").forEach(nodes::add);
    require(json.path("TableColumnsTotal").intValue() == nodes.size(), "miscounts its columns");
    require(
        checksumOf(json, nodes) == checksum, "should have the checksum " + checksumOf(json, nodes));
    List<Column> columns = new ArrayList<>();
    for (JsonNode node : nodes) {
      List<String> elements = new ArrayList<>();
      node.path("ColumnElems").forEach(element -> elements.add(element.asText()));
      columns.add(
          new Column(
              node.path("ColumnName").asText(),
              node.path("ColumnType").asText().replace(" UNSIGNED", ""),
              elements));
    }
    return new SchemaFile(
        json.path("Schema").asText(),
        json.path("Table").asText(),
        version,
        json.path("Query").asText(),
        columns);
  }

  Message ddl(long commitTs) {
    return new Message(
        0,
        0,
        Message.Kind.DDL,
        database,
        table,
        "DDL",
        commitTs,
        null,
        null,
        query,
        "version " + version);
  }

  List<String> columnNames() {
    return columns.stream().map(Column::name).toList();
  }

  private static long checksumOf(JsonNode json, List<JsonNode> columns) {
    ObjectNode reduced =
        JSON.createObjectNode()
            .put("Table", json.path("Table").asText())
            .put("Schema", json.path("Schema").asText())
            .put("Version", 0);
    reduced
        .putArray("TableColumns")
        .addAll(
            columns.stream()
                .sorted(
                    Comparator.comparing(
                        column -> column.path("ColumnName").asText().getBytes(UTF_8),
                        Arrays::compareUnsigned))
                .toList());
    reduced.put("TableColumnsTotal", columns.size());
    CRC32 crc = new CRC32();
    crc.update(indented(reduced, "\n").getBytes(UTF_8));
    return crc.getValue();
  }

  /** As Go's {@code json.MarshalIndent} writes it. */
  private static String indented(JsonNode json, String newLine) {
    if (json.isEmpty()) {
      return escaped(json.toString());
    }
    String inner = newLine + INDENT;
    StringJoiner parts =
        json.isArray()
            ? new StringJoiner("," + inner, "[" + inner, newLine + "]")
            : new StringJoiner("," + inner, "{" + inner, newLine + "}");
    if (json.isArray()) {
      json.forEach(element -> parts.add(indented(element, inner)));
    } else {
      json.properties()
          .forEach(
              field ->
                  parts.add("\"" + field.getKey() + "\": " + indented(field.getValue(), inner)));
    }
    return parts.toString();
  }

  private static String escaped(String json) {
    StringBuilder text = new StringBuilder();
    json.chars()
        .forEach(
            c ->
                text.append(
                    "<>&\u2028\u2029".indexOf(c) < 0
                        ? String.valueOf((char) c)
                        : "\\u%04x".formatted(c)));
    return text.toString();
  }

  private static void require(boolean holds, String otherwise) {
    if (!holds) {
      throw new IllegalArgumentException(otherwise);
    }
  }
}
