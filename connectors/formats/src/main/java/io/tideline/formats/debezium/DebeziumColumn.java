package io.tideline.formats.debezium;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.util.RawValue;
import io.tideline.codec.row.Row;
import io.tideline.codec.schema.ColumnInfo;
import io.tideline.codec.schema.ColumnType;
import io.tideline.codec.schema.SqlType;
import io.tideline.codec.text.TextBuffer;
import io.tideline.formats.protocol.Buffers;
import io.tideline.formats.protocol.FormatSettings;
import io.tideline.formats.protocol.Json;
import io.tideline.formats.protocol.Labels;
import io.tideline.formats.protocol.MysqlTypes;

/** One column's field in a row, and its Kafka Connect schema. */
final class DebeziumColumn {
  private static final String NULL = "null";
  private static final int UNSIGNED_BIGINT_DIGITS = 20;

  private final ColumnInfo column;
  private final int place;
  private final FormatSettings settings;
  private final DebeziumValues values;
  private final byte[] name;
  private final String declaredDefault;
  private final byte[] forNull;

  DebeziumColumn(
      ColumnInfo column, int place, Row defaults, FormatSettings settings, Buffers buffers) {
    this.column = column;
    this.place = place;
    this.settings = settings;
    values = new DebeziumValues(column, settings.compatible(), buffers);
    name = Json.bytes(Json.quote(column.name()) + ":");
    declaredDefault =
        defaults.isNull(place) ? clockDefault(column, settings) : text(values, defaults, place);
    forNull = Json.bytes(settings.compatible() ? declaredDefault : NULL);
  }

  void append(Row row, TextBuffer out) {
    out.append(name);
    if (row.isNull(place)) {
      out.append(forNull);
    } else {
      values.append(row, place, out);
    }
  }

  ObjectNode schema() {
    ColumnType type = column.type();
    // A zero date is sent as null, even from a NOT NULL column.
    boolean optional = !column.notNull() || (!settings.compatible() && isDate(type.sqlType()));
    ObjectNode schema = ConnectSchemas.type("", optional);
    schema.put("type", describe(type, schema)).put("field", column.name());
    // Connect would put an optional field's default in place of each NULL.
    if (!declaredDefault.equals(NULL) && (!optional || settings.compatible())) {
      schema.putRawValue("default", new RawValue(declaredDefault));
    }
    if (settings.tidbExtension()) {
      boolean unsigned =
          type.sqlType() != SqlType.DECIMAL && !MysqlTypes.attributes(type).isEmpty();
      schema.put("tidb_type", MysqlTypes.name(type) + (unsigned ? " unsigned" : ""));
    }
    return schema;
  }

  /** Adds the logical type, if there is one, and returns the plain one. */
  private String describe(ColumnType type, ObjectNode schema) {
    boolean exact = !settings.compatible();
    return switch (type.sqlType()) {
      case TINYINT -> "int16";
      case SMALLINT -> type.unsigned() ? "int32" : "int16";
      case MEDIUMINT -> "int32";
      case INT -> type.unsigned() ? "int64" : "int32";
      case BIGINT ->
          type.unsigned() && exact ? decimal(UNSIGNED_BIGINT_DIGITS, 0, schema) : "int64";
      case DECIMAL -> exact ? decimal(type.length(), Math.max(0, type.scale()), schema) : "double";
      case FLOAT -> type.scale() < 0 ? "float" : "double";
      case DOUBLE -> "double";
      case DATE -> logical("int32", "time.Date", schema);
      case DATETIME ->
          logical("int64", type.scale() > 3 ? "time.MicroTimestamp" : "time.Timestamp", schema);
      case TIMESTAMP -> logical("string", "time.ZonedTimestamp", schema);
      case TIME -> logical("int64", "time.MicroTime", schema);
      case YEAR -> logical("int32", "time.Year", schema);
      case JSON -> logical("string", "data.Json", schema);
      case ENUM, SET -> {
        schema.putObject("parameters").put("allowed", Labels.allowed(type));
        yield logical(
            "string", type.sqlType() == SqlType.SET ? "data.EnumSet" : "data.Enum", schema);
      }
      case BIT -> {
        if (type.length() == 1) {
          yield "boolean";
        }
        schema.putObject("parameters").put("length", String.valueOf(type.length()));
        yield logical("bytes", "data.Bits", schema);
      }
      case VECTOR -> {
        schema.put("name", "io.debezium.data.TiDBVectorFloat32");
        yield "string";
      }
      default -> type.isBinaryString() && exact ? "bytes" : "string";
    };
  }

  private static String logical(String plain, String name, ObjectNode schema) {
    schema.put("name", "io.debezium." + name).put("version", 1);
    return plain;
  }

  /** Connect reads this type from a JSON number too, so the value stays one. */
  private static String decimal(int precision, int scale, ObjectNode schema) {
    schema.put("name", "org.apache.kafka.connect.data.Decimal").put("version", 1);
    schema
        .putObject("parameters")
        .put("scale", String.valueOf(scale))
        .put("connect.decimal.precision", String.valueOf(precision));
    return "bytes";
  }

  private static boolean isDate(SqlType type) {
    return type == SqlType.DATE || type == SqlType.DATETIME || type == SqlType.TIMESTAMP;
  }

  /** TiCDC spells CURRENT_TIMESTAMP as the epoch. */
  private static String clockDefault(ColumnInfo column, FormatSettings settings) {
    if (!settings.compatible()
        || !"CURRENT_TIMESTAMP".equalsIgnoreCase(column.declared().defaultValue())) {
      return NULL;
    }
    return column.type().sqlType() == SqlType.DATETIME
        ? "0"
        : column.notNull() ? DebeziumValues.EPOCH : NULL;
  }

  private static String text(DebeziumValues values, Row row, int place) {
    TextBuffer out = new TextBuffer();
    values.append(row, place, out);
    return out.toString();
  }
}
