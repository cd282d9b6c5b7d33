package io.tideline.e2e.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.avro.SchemaBuilder.array;
import static org.apache.avro.SchemaBuilder.enumeration;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;

/** Reads the simple protocol's Avro with Apache's library, into the shape of its JSON. */
final class SimpleAvro {
  private static final Schema NULL = Schema.create(Schema.Type.NULL);
  private static final Schema INT = Schema.create(Schema.Type.INT);
  private static final Schema LONG = Schema.create(Schema.Type.LONG);
  private static final Schema BOOLEAN = Schema.create(Schema.Type.BOOLEAN);
  private static final Schema STRING = Schema.create(Schema.Type.STRING);
  private static final String NAMESPACE = "com.pingcap.simple.avro";
  static final Schema SCHEMA = schema();

  private SimpleAvro() {}

  static JsonNode read(byte[] bytes) throws IOException {
    BinaryDecoder decoder = DecoderFactory.get().binaryDecoder(bytes, null);
    GenericRecord message = new GenericDatumReader<GenericRecord>(SCHEMA).read(null, decoder);
    assertThat(decoder.isEnd()).isTrue();
    GenericRecord payload = (GenericRecord) message.get("payload");
    String kind = message.get("type").toString();
    assertThat(payload.getSchema().getName()).isEqualToIgnoringCase(kind);
    ObjectNode json = (ObjectNode) json(payload);
    return json.has("type") ? json : json.put("type", kind);
  }

  private static JsonNode json(Object value) {
    if (value instanceof GenericRecord record) {
      String name = record.getSchema().getName();
      if (name.equals("UnsignedBigint")) {
        return json(Long.toUnsignedString((Long) record.get("value")));
      }
      ObjectNode json = SinkTest.JSON.createObjectNode();
      for (Schema.Field field : record.getSchema().getFields()) {
        if (record.get(field.pos()) != null) {
          boolean renamed = name.equals("TableSchema") && field.name().equals("database");
          json.set(renamed ? "schema" : field.name(), json(record.get(field.pos())));
        }
      }
      return json;
    }
    if (value instanceof Map<?, ?> map) {
      ObjectNode json = SinkTest.JSON.createObjectNode();
      map.forEach((name, item) -> json.set(name.toString(), json(item)));
      return json;
    }
    if (value instanceof List<?> list) {
      return SinkTest.JSON.createArrayNode().addAll(list.stream().map(SimpleAvro::json).toList());
    }
    if (value instanceof ByteBuffer bytes) {
      return json(UTF_8.decode(Base64.getEncoder().encode(bytes)));
    }
    boolean plain = value == null || value instanceof Number || value instanceof Boolean;
    return SinkTest.JSON.valueToTree(plain ? value : value.toString());
  }

  private static Schema schema() {
    Schema texts = array().items(STRING);
    Schema dataType =
        record(
            "DataType",
            "mysqlType charset collate length decimal elements unsigned zerofill",
            STRING,
            STRING,
            STRING,
            LONG,
            optional(INT),
            optional(texts),
            optional(BOOLEAN),
            optional(BOOLEAN));
    Schema column =
        record(
            "ColumnSchema",
            "name dataType nullable default",
            STRING,
            dataType,
            BOOLEAN,
            optional(STRING));
    Schema index =
        record(
            "IndexSchema",
            "name unique primary nullable columns",
            STRING,
            BOOLEAN,
            BOOLEAN,
            BOOLEAN,
            texts);
    Schema table =
        record(
            "TableSchema",
            "database table tableID version columns indexes",
            STRING,
            STRING,
            LONG,
            LONG,
            array().items(column),
            array().items(index));
    Schema checksum =
        record("Checksum", "version corrupted current previous", INT, BOOLEAN, LONG, LONG);
    Schema watermark = record("Watermark", "version commitTs buildTs", INT, LONG, LONG);
    Schema bootstrap = record("Bootstrap", "version buildTs tableSchema", INT, LONG, table);
    Schema ddl =
        record(
            "DDL",
            "version type sql commitTs buildTs tableSchema preTableSchema",
            INT,
            symbols("DDLType", "CREATE ALTER ERASE RENAME TRUNCATE CINDEX DINDEX QUERY"),
            STRING,
            LONG,
            LONG,
            optional(table),
            optional(table));
    Schema timestamp = record("Timestamp", "location value", STRING, STRING);
    Schema unsigned = record("UnsignedBigint", "value", LONG);
    Schema row =
        optional(
            Schema.createMap(
                Schema.createUnion(
                    NULL,
                    LONG,
                    Schema.create(Schema.Type.FLOAT),
                    Schema.create(Schema.Type.DOUBLE),
                    STRING,
                    Schema.create(Schema.Type.BYTES),
                    timestamp,
                    unsigned)));
    Schema dml =
        record(
            "DML",
            "version database table tableID type commitTs buildTs schemaVersion claimCheckLocation handleKeyOnly checksum data old",
            INT,
            STRING,
            STRING,
            LONG,
            symbols("DMLType", "INSERT UPDATE DELETE"),
            LONG,
            LONG,
            LONG,
            optional(STRING),
            optional(BOOLEAN),
            optional(checksum),
            row,
            row);
    Schema message =
        record(
            "Message",
            "type payload",
            symbols("MessageType", "WATERMARK BOOTSTRAP DDL DML"),
            Schema.createUnion(watermark, bootstrap, ddl, dml));
    return Schema.createUnion(
        dataType, column, index, table, checksum, watermark, bootstrap, ddl, timestamp, unsigned,
        dml, message);
  }

  private static Schema record(String name, String fieldNames, Schema... types) {
    List<Schema.Field> fields = new ArrayList<>();
    for (String field : fieldNames.split(" ", -1)) {
      fields.add(new Schema.Field(field, types[fields.size()]));
    }
    return Schema.createRecord(name, null, NAMESPACE, false, fields);
  }

  private static Schema symbols(String name, String symbols) {
    return enumeration(name).namespace(NAMESPACE).symbols(symbols.split(" ", -1));
  }

  private static Schema optional(Schema type) {
    return Schema.createUnion(NULL, type);
  }
}
