package io.tideline.formats.avro;

import static io.tideline.formats.protocol.AvroBinary.appendBytes;
import static io.tideline.formats.protocol.AvroBinary.appendLong;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.tideline.codec.format.RefusedRowException;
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
import java.math.BigDecimal;
import java.util.Base64;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One column's field in a record schema, and its values. */
final class AvroColumn {
  private enum Form {
    INT("int"),
    LONG("long"),
    FLOAT("float"),
    DOUBLE("double"),
    DECIMAL("bytes"),
    BITS("bytes"),
    BYTES("bytes"),
    STRING("string"),
    LABELS("string"),
    PRINTED("string");

    final String avroType;

    Form(String avroType) {
      this.avroType = avroType;
    }
  }

  private final ColumnInfo column;
  private final String name;
  private final int place;
  private final Form form;
  private final Labels labels;
  private final Buffers buffers;
  private final @Nullable JsonNode fieldDefault;

  AvroColumn(
      ColumnInfo column,
      String name,
      int place,
      Defaults defaults,
      FormatSettings settings,
      Buffers buffers) {
    this.column = column;
    this.name = name;
    this.place = place;
    this.buffers = buffers;
    form = formOf(column, settings);
    labels = new Labels(column.type());
    fieldDefault = settings.compatible() ? ticdcsDefault(defaults) : defaultOf(defaults);
  }

  long id() {
    return column.id();
  }

  /** In TiCDC's order of keys, so that a registry knows a schema that TiCDC has registered. */
  ObjectNode field() {
    ObjectNode field = Json.object();
    if (fieldDefault != null || !column.notNull()) {
      field.set("default", fieldDefault);
    }
    field.put("name", name);
    if (column.notNull()) {
      field.set("type", type());
    } else {
      // A union's default is of its first type.
      ArrayNode union = field.putArray("type").add(type());
      union.insert(nullBranch(), "null");
    }
    return field;
  }

  void append(Row row, TextBuffer out) {
    if (!column.notNull()) {
      appendLong(row.isNull(place) ? nullBranch() : 1 - nullBranch(), out);
    }
    if (!row.isNull(place)) {
      appendValue(row, out);
    } else if (column.notNull()) {
      throw new RefusedRowException(
          "has NULL in the NOT NULL column "
              + column.name()
              + ", which its Avro schema cannot hold");
    }
  }

  private void appendValue(Row row, TextBuffer out) {
    switch (form) {
      case INT, LONG -> appendLong(row.getLong(place), out);
      case FLOAT ->
          out.appendLittleEndian(Float.floatToIntBits((float) row.getDouble(place)), Float.BYTES);
      case DOUBLE ->
          out.appendLittleEndian(Double.doubleToLongBits(row.getDouble(place)), Double.BYTES);
      case BYTES, STRING ->
          appendBytes(row.array(place), row.offset(place), row.length(place), out);
      case BITS, LABELS, PRINTED -> appendBytes(spelled(row), out);
      case DECIMAL -> {
        byte[] unscaled = unscaled(row);
        appendBytes(unscaled, 0, unscaled.length, out);
      }
    }
  }

  private TextBuffer spelled(Row row) {
    TextBuffer text = buffers.value();
    if (form == Form.LABELS) {
      labels.append(row.getLong(place), text);
    } else if (form == Form.BITS) {
      for (int i = (column.type().length() - 1) / Byte.SIZE; i >= 0; i--) {
        text.appendByte((int) (row.getLong(place) >>> (Byte.SIZE * i)));
      }
    } else {
      row.appendText(place, text);
    }
    return text;
  }

  private int nullBranch() {
    return fieldDefault == null ? 0 : 1;
  }

  private int scale() {
    return Math.max(0, column.type().scale());
  }

  private ObjectNode type() {
    ObjectNode type = Json.object().put("type", form.avroType);
    ObjectNode parameters = type.putObject("connect.parameters");
    if (form == Form.LABELS) {
      parameters.put("allowed", Labels.allowed(column.type()));
    } else if (form == Form.BITS) {
      parameters.put("length", String.valueOf(column.type().length()));
    } else if (form == Form.DECIMAL) {
      type.put("logicalType", "decimal")
          .put("precision", column.type().length())
          .put("scale", scale());
    }
    parameters.put("tidb_type", tidbType(column.type()));
    return type;
  }

  private String tidbType(ColumnType type) {
    String unsigned = type.unsigned() ? " UNSIGNED" : "";
    return switch (type.sqlType()) {
      case TINYINT, SMALLINT, MEDIUMINT, INT -> "INT" + unsigned;
      case BIGINT -> "BIGINT" + unsigned;
      case VECTOR -> "TiDBVECTORFloat32";
      default -> form == Form.BYTES ? "BLOB" : form == Form.STRING ? "TEXT" : type.sqlType().name();
    };
  }

  private @Nullable JsonNode defaultOf(Defaults defaults) {
    Row source = defaults.origin().isNull(place) ? defaults.declared() : defaults.origin();
    return source.isNull(place) ? writtenDefault() : valueIn(source);
  }

  /**
   * The default that TiCDC declares. TiCDC gives some added NOT NULL columns none, which a registry
   * would refuse, so those get the value that older rows hold.
   */
  private @Nullable JsonNode ticdcsDefault(Defaults defaults) {
    JsonNode written = writtenDefault();
    Row declared = defaults.declared();
    if (written != null) {
      return written;
    }
    if (declared.isNull(place) || form == Form.DECIMAL || form.avroType.equals("string")) {
      return column.notNull() && !defaults.origin().isNull(place)
          ? valueIn(defaults.origin())
          : null;
    }
    return form.avroType.equals("bytes")
        ? TextNode.valueOf(Base64.getEncoder().encodeToString(spelled(declared).toByteArray()))
        : valueIn(declared);
  }

  /**
   * A string field's default as it was declared, even if that is CURRENT_TIMESTAMP. Without a
   * default, a registry would refuse the added column as incompatible.
   */
  private @Nullable JsonNode writtenDefault() {
    String written = column.declared().defaultValue();
    return written != null && form.avroType.equals("string") ? TextNode.valueOf(written) : null;
  }

  /** In a schema, bytes are a string with one character for each. */
  private JsonNode valueIn(Row row) {
    JsonNodeFactory nodes = JsonNodeFactory.instance;
    return switch (form) {
      case INT, LONG -> nodes.numberNode(row.getLong(place));
      case FLOAT, DOUBLE -> nodes.numberNode(new BigDecimal(spelled(row).toString()));
      case DECIMAL -> nodes.textNode(new String(unscaled(row), ISO_8859_1));
      case BITS, BYTES -> nodes.textNode(new String(spelled(row).toByteArray(), ISO_8859_1));
      case STRING, LABELS, PRINTED -> nodes.textNode(new String(spelled(row).toByteArray(), UTF_8));
    };
  }

  private byte[] unscaled(Row row) {
    return new BigDecimal(spelled(row).toString()).setScale(scale()).unscaledValue().toByteArray();
  }

  private static Form formOf(ColumnInfo column, FormatSettings settings) {
    FormatSettings.Avro modes = Objects.requireNonNull(settings.avro());
    SqlType type = column.type().sqlType();
    return switch (type) {
      case TINYINT, SMALLINT, MEDIUMINT, YEAR -> Form.INT;
      case INT -> column.type().unsigned() ? Form.LONG : Form.INT;
      case BIGINT ->
          column.type().unsigned() && modes.unsignedBigintAsText() ? Form.PRINTED : Form.LONG;
      case FLOAT -> Form.FLOAT;
      case DOUBLE -> Form.DOUBLE;
      case DECIMAL -> modes.decimalAsText() ? Form.PRINTED : Form.DECIMAL;
      case BIT -> Form.BITS;
      case ENUM, SET -> Form.LABELS;
      default ->
          !type.isString()
              ? Form.PRINTED
              : MysqlTypes.isBytes(column, settings.compatible()) ? Form.BYTES : Form.STRING;
    };
  }
}
