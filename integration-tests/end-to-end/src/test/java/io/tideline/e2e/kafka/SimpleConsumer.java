package io.tideline.e2e.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * A consumer of the simple protocol that knows only its description. Each partition is read on its
 * own, as a member of a consumer group would, and a row waits there until its schema has come.
 */
final class SimpleConsumer {
  record RowChange(
      String table, long commitTs, Map<String, Object> before, Map<String, Object> after) {}

  private record SchemaKey(String table, long version) {}

  /** A row, or a statement. A statement applies to the rows committed after it. */
  private record Event(long commitTs, boolean isDdl, Runnable apply) {}

  final List<RowChange> changes = new ArrayList<>();

  /** Rows whose schema never came. */
  final List<JsonNode> unread = new ArrayList<>();

  int rowsThatWaited;
  int checksumsVerified;

  private final List<Event> events = new ArrayList<>();
  private final Set<String> statements = new HashSet<>();
  private final Map<String, Map<Object, Map<String, Object>>> tables = new HashMap<>();

  void readPartition(List<JsonNode> messages) {
    Map<SchemaKey, JsonNode> schemas = new HashMap<>();
    List<JsonNode> waiting = new ArrayList<>();
    for (JsonNode message : messages) {
      assertThat(message.get("version").asInt()).isOne();
      if (message.has("schemaVersion")) {
        waiting.add(message);
        rowsThatWaited += schemas.containsKey(keyOfRow(message)) ? 0 : 1;
      }
      for (String field : List.of("preTableSchema", "tableSchema")) {
        JsonNode schema = message.get(field);
        if (schema != null) {
          schemas.put(new SchemaKey(nameOf(schema), schema.get("version").asLong()), schema);
        }
      }
      for (Iterator<JsonNode> rows = waiting.iterator(); rows.hasNext(); ) {
        JsonNode row = rows.next();
        if (schemas.containsKey(keyOfRow(row))) {
          take(row, schemas.get(keyOfRow(row)));
          rows.remove();
        }
      }
      if (message.has("sql")
          && statements.add(message.get("commitTs") + " " + message.get("sql"))) {
        events.add(new Event(message.get("commitTs").asLong(), true, () -> applyDdl(message)));
      }
    }
    unread.addAll(waiting);
  }

  /** The rows of each table that has any, after all that was read. */
  Map<String, Set<Map<String, Object>>> rebuild() {
    tables.clear();
    events.stream()
        .sorted(Comparator.comparingLong(Event::commitTs).thenComparing(Event::isDdl))
        .forEach(event -> event.apply.run());
    Map<String, Set<Map<String, Object>>> rebuilt = new HashMap<>();
    tables.forEach((name, rows) -> rebuilt.put(name, new HashSet<>(rows.values())));
    rebuilt.values().removeIf(Set::isEmpty);
    return rebuilt;
  }

  private void take(JsonNode row, JsonNode schema) {
    RowChange change =
        new RowChange(
            nameOf(schema),
            row.get("commitTs").asLong(),
            image(row, "old", "previous", schema),
            image(row, "data", "current", schema));
    assertThat(row.get("type").asText())
        .isEqualTo(change.before == null ? "INSERT" : change.after == null ? "DELETE" : "UPDATE");
    changes.add(change);
    events.add(
        new Event(
            change.commitTs,
            false,
            () -> {
              Map<Object, Map<String, Object>> rows = rowsOf(change.table);
              if (change.before != null) {
                rows.remove(primaryKey(schema, change.before));
              }
              if (change.after != null) {
                rows.put(primaryKey(schema, change.after), new HashMap<>(change.after));
              }
            }));
  }

  private Map<String, Object> image(JsonNode row, String field, String checksum, JsonNode schema) {
    JsonNode values = row.get(field);
    if (values == null) {
      return null;
    }
    Map<String, Object> image = new HashMap<>();
    for (JsonNode column : schema.get("columns")) {
      String name = column.get("name").asText();
      if (values.has(name)) {
        image.put(name, SimpleValues.of(column, values.get(name)));
      }
    }
    assertThat(image).as("the columns that the schema knows").hasSize(values.size());
    assertThat(row.at("/checksum/corrupted").asBoolean()).isFalse();
    long expected = row.path("checksum").path(checksum).asLong();
    if (expected != 0 && !row.path("handleKeyOnly").asBoolean()) {
      assertThat(SimpleValues.checksum(schema, image))
          .as("the checksum of %s", image)
          .isEqualTo(expected);
      checksumsVerified++;
    }
    return image;
  }

  private void applyDdl(JsonNode ddl) {
    JsonNode schema = ddl.get("tableSchema");
    switch (ddl.get("type").asText()) {
      case "CREATE", "ERASE", "TRUNCATE" -> tables.remove(nameOf(schema));
      case "RENAME" -> {
        String from = nameOf(ddl.get("preTableSchema"));
        assertThat(tables.put(nameOf(schema), rowsOf(from))).as("a rename's new name").isNull();
        tables.remove(from);
      }
      case "ALTER" -> rowsOf(nameOf(schema)).values().forEach(row -> reshape(row, schema));
      default -> {}
    }
  }

  private static void reshape(Map<String, Object> row, JsonNode schema) {
    Map<String, Object> old = new HashMap<>(row);
    row.clear();
    for (JsonNode column : schema.get("columns")) {
      String name = column.get("name").asText();
      row.put(name, old.containsKey(name) ? old.get(name) : column.path("default").textValue());
    }
  }

  private Map<Object, Map<String, Object>> rowsOf(String table) {
    return tables.computeIfAbsent(table, unused -> new HashMap<>());
  }

  private static List<Object> primaryKey(JsonNode schema, Map<String, Object> row) {
    List<Object> key = new ArrayList<>();
    for (JsonNode index : schema.get("indexes")) {
      if (index.get("primary").asBoolean()) {
        index.get("columns").forEach(name -> key.add(row.get(name.asText())));
      }
    }
    return key;
  }

  private static SchemaKey keyOfRow(JsonNode row) {
    return new SchemaKey(
        row.get("database").asText() + "." + row.get("table").asText(),
        row.get("schemaVersion").asLong());
  }

  private static String nameOf(JsonNode schema) {
    return schema.get("schema").asText() + "." + schema.get("table").asText();
  }
}
