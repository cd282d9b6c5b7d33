package io.tideline.formats.simple;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tideline.codec.schema.ColumnType;
import io.tideline.codec.schema.SqlType;
import io.tideline.codec.text.TextBuffer;
import io.tideline.core.rules.TableView;
import io.tideline.formats.protocol.Buffers;
import io.tideline.formats.protocol.Json;
import io.tideline.formats.protocol.MysqlTypes;
import java.math.BigInteger;

/** The protocol in JSON, with TiCDC's order of fields and without those that are empty. */
final class JsonEncoding implements Encoding {
  private final String location;
  private final boolean compatible;
  private final Buffers buffers;

  JsonEncoding(String location, boolean compatible, Buffers buffers) {
    this.location = location;
    this.compatible = compatible;
    this.buffers = buffers;
  }

  @Override
  public void watermark(long ts, TextBuffer out) {
    out.append(times(start("WATERMARK"), ts).toString());
  }

  @Override
  public void bootstrap(Schema schema, TextBuffer out) {
    ObjectNode message = times(start("BOOTSTRAP"), 0);
    describe(schema, message.putObject("tableSchema"));
    out.append(message.toString());
  }

  @Override
  public void ddl(long commitTs, Statement statement, TextBuffer out) {
    ObjectNode message = times(start(statement.type()).put("sql", statement.sql()), commitTs);
    if (statement.after() != null) {
      describe(statement.after(), message.putObject("tableSchema"));
    }
    if (statement.before() != null) {
      describe(statement.before(), message.putObject("preTableSchema"));
    }
    out.append(message.toString());
  }

  @Override
  public Rows rowsOf(TableView view) {
    return new JsonRows(view, location, compatible, buffers);
  }

  private static ObjectNode start(String type) {
    return Json.object().put("version", VERSION).put("type", type);
  }

  private static ObjectNode times(ObjectNode message, long commitTs) {
    return message.put("commitTs", commitTs).put("buildTs", System.currentTimeMillis());
  }

  private static void describe(Schema schema, ObjectNode json) {
    json.put("schema", schema.database())
        .put("table", schema.table())
        .put("tableID", schema.id())
        .put("version", schema.version());
    ArrayNode columns = json.putArray("columns");
    schema.columns().forEach(column -> describe(column, columns.addObject()));
    ArrayNode indexes = json.putArray("indexes");
    for (Schema.Index index : schema.indexes()) {
      ArrayNode names =
          indexes
              .addObject()
              .put("name", index.name())
              .put("unique", index.unique())
              .put("primary", index.primary())
              .put("nullable", index.nullable())
              .putArray("columns");
      index.columnNames().forEach(names::add);
    }
  }

  private static void describe(Schema.Column column, ObjectNode json) {
    json.put("name", column.info().name());
    describeType(column, json.putObject("dataType"));
    json.put("nullable", !column.info().notNull());
    byte[] bits = column.defaultBits();
    if (bits != null) {
      json.put("default", new BigInteger(1, bits));
    } else {
      json.put("default", column.info().declared().defaultValue());
    }
  }

  private static void describeType(Schema.Column column, ObjectNode json) {
    ColumnType type = column.info().type();
    json.put("mysqlType", MysqlTypes.name(type))
        .put("charset", type.charset())
        .put("collate", column.collation());
    if (column.length() != 0) {
      json.put("length", column.length());
    }
    if (type.scale() != 0 && type.sqlType() != SqlType.FLOAT && type.sqlType() != SqlType.DOUBLE) {
      json.put("decimal", type.scale());
    }
    if (!type.elements().isEmpty()) {
      ArrayNode elements = json.putArray("elements");
      type.elements().forEach(elements::add);
    }
    if (type.unsigned()) {
      json.put("unsigned", true);
    }
    if (type.zerofill()) {
      json.put("zerofill", true);
    }
  }
}
