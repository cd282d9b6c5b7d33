package io.tideline.formats.debezium;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tideline.formats.protocol.FormatSettings;
import io.tideline.formats.protocol.Json;
import java.util.ArrayList;
import java.util.List;

/** The Kafka Connect schemas around a table's columns. */
final class ConnectSchemas {
  /** TiCDC's default cluster id, which begins the names that consumers know. */
  static final String CLUSTER = "default";

  private ConnectSchemas() {}

  /** What ends a key or value after its payload's last field. */
  static String closing(ObjectNode schema, FormatSettings settings) {
    return settings.schemas() ? "},\"schema\":" + schema + "}" : "}}";
  }

  static ObjectNode key(String name, List<ObjectNode> columns) {
    return struct(name + ".Key", false, columns);
  }

  /**
   * @param columns none for a watermark
   */
  static ObjectNode envelope(String name, List<ObjectNode> columns) {
    List<ObjectNode> fields = new ArrayList<>();
    if (!columns.isEmpty()) {
      fields.add(struct(name + ".Value", true, columns).put("field", "before"));
      fields.add(struct(name + ".Value", true, columns).put("field", "after"));
    }
    fields.add(source());
    fields.addAll(fields("op string", "ts_ms int64?"));
    fields.add(
        struct(
                "event.block",
                true,
                fields("id string", "total_order int64", "data_collection_order int64"))
            .put("version", 1)
            .put("field", "transaction"));
    return struct(name + ".Envelope", false, fields).put("version", 1);
  }

  static ObjectNode transactionKey() {
    return struct("io.debezium.connector.common.TransactionMetadataKey", false, fields("id string"))
        .put("version", 1);
  }

  static ObjectNode transactionValue() {
    List<ObjectNode> value = fields("status string", "id string", "event_count int64?");
    value.add(
        array(
            "data_collections",
            true,
            struct("event.collection", false, fields("data_collection string", "event_count int64"))
                .put("version", 1)));
    value.addAll(fields("ts_ms int64"));
    return struct("io.debezium.connector.common.TransactionMetadataValue", false, value)
        .put("version", 1);
  }

  static ObjectNode ddlKey() {
    return struct(
            "io.debezium.connector.mysql.SchemaChangeKey", false, fields("databaseName string"))
        .put("version", 1);
  }

  static ObjectNode ddlValue() {
    List<ObjectNode> column =
        fields(
            "name string",
            "jdbcType int32",
            "nativeType int32?",
            "typeName string",
            "typeExpression string?",
            "charsetName string?",
            "length int32?",
            "scale int32?",
            "position int32",
            "optional boolean?",
            "autoIncremented boolean?",
            "generated boolean?",
            "comment string?",
            "defaultValueExpression string?");
    column.add(array("enumValues", true, type("string", false)));
    List<ObjectNode> table = fields("defaultCharsetName string?");
    table.add(array("primaryKeyColumnNames", true, type("string", false)));
    table.add(array("columns", false, part("Column", false, column)));
    table.addAll(fields("comment string?"));
    List<ObjectNode> change = fields("type string", "id string");
    change.add(part("Table", true, table).put("field", "table"));
    List<ObjectNode> value =
        fields("ts_ms int64", "databaseName string?", "schemaName string?", "ddl string?");
    value.add(0, source());
    value.add(array("tableChanges", false, part("Change", false, change)));
    return struct("io.debezium.connector.mysql.SchemaChangeValue", false, value).put("version", 1);
  }

  static ObjectNode type(String type, boolean optional) {
    return Json.object().put("type", type).put("optional", optional);
  }

  private static ObjectNode source() {
    List<ObjectNode> fields =
        fields("version string", "connector string", "name string", "ts_ms int64");
    ObjectNode snapshot =
        type("string", true).put("name", "io.debezium.data.Enum").put("version", 1);
    snapshot.putObject("parameters").put("allowed", "true,last,false,incremental");
    fields.add(snapshot.put("default", "false").put("field", "snapshot"));
    fields.addAll(
        fields(
            "db string",
            "sequence string?",
            "table string?",
            "server_id int64",
            "gtid string?",
            "file string",
            "pos int64",
            "row int32",
            "thread int64?",
            "query string?"));
    return struct("io.debezium.connector.mysql.Source", false, fields).put("field", "source");
  }

  /** Each is a name and a type, with {@code ?} if it is optional. */
  private static List<ObjectNode> fields(String... declarations) {
    List<ObjectNode> fields = new ArrayList<>();
    for (String declaration : declarations) {
      String[] words = declaration.split(" ", 2);
      fields.add(type(words[1].replace("?", ""), words[1].endsWith("?")).put("field", words[0]));
    }
    return fields;
  }

  private static ObjectNode part(String name, boolean optional, List<ObjectNode> fields) {
    return struct("io.debezium.connector.schema." + name, optional, fields).put("version", 1);
  }

  private static ObjectNode struct(String name, boolean optional, List<ObjectNode> fields) {
    ObjectNode struct = type("struct", optional).put("name", name);
    struct.putArray("fields").addAll(fields);
    return struct;
  }

  private static ObjectNode array(String field, boolean optional, ObjectNode items) {
    ObjectNode array = type("array", optional).put("field", field);
    array.set("items", items);
    return array;
  }
}
