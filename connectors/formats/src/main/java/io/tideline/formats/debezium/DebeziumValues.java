package io.tideline.formats.debezium;

import static io.tideline.codec.text.JsonStrings.PLAIN;

import com.fasterxml.jackson.core.io.NumberOutput;
import io.tideline.codec.row.Row;
import io.tideline.codec.schema.ColumnInfo;
import io.tideline.codec.schema.ColumnType;
import io.tideline.codec.schema.SqlType;
import io.tideline.codec.text.TextBuffer;
import io.tideline.formats.protocol.Buffers;
import io.tideline.formats.protocol.Json;
import io.tideline.formats.protocol.Labels;
import io.tideline.formats.protocol.MysqlTypes;
import java.math.BigDecimal;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;

/** Writes the values of one column that are not NULL. */
final class DebeziumValues {
  static final String EPOCH = "\"1970-01-01T00:00:00Z\"";

  private static final long MICROS_PER_SECOND = 1_000_000;
  private static final long MICROS_PER_DAY = 86_400 * MICROS_PER_SECOND;
  private static final long YEAR_100 = micros(LocalDateTime.of(100, 1, 1, 0, 0));

  private final ColumnType type;
  private final boolean notNull;
  private final boolean bytes;
  private final boolean compatible;
  private final Labels labels;
  private final Buffers buffers;

  DebeziumValues(ColumnInfo column, boolean compatible, Buffers buffers) {
    this.compatible = compatible;
    this.buffers = buffers;
    type = column.type();
    notNull = column.notNull();
    bytes = MysqlTypes.isBytes(column, compatible);
    labels = new Labels(type);
  }

  void append(Row row, int i, TextBuffer out) {
    switch (type.sqlType()) {
      case TINYINT, SMALLINT, MEDIUMINT, INT, YEAR, FLOAT, DOUBLE -> row.appendText(i, out);
      case BIGINT, DECIMAL -> {
        if (compatible) {
          appendLossy(row, i, out);
        } else {
          row.appendText(i, out);
        }
      }
      case TIME -> out.appendSigned(row.getLong(i) / 1000);
      case DATE, DATETIME, TIMESTAMP -> appendDate(row.getEpochMicros(i), out);
      case BIT -> appendBits(row.getLong(i), out);
      case ENUM, SET -> {
        TextBuffer text = buffers.value();
        labels.append(row.getLong(i), text);
        PLAIN.appendUtf8(text.array(), 0, text.length(), out);
      }
      case JSON, VECTOR -> {
        TextBuffer text = buffers.value();
        row.appendText(i, text);
        PLAIN.appendUtf8(text.array(), 0, text.length(), out);
      }
      default -> {
        if (bytes) {
          Json.appendBase64(row.array(i), row.offset(i), row.length(i), out);
        } else {
          PLAIN.appendUtf8(row.array(i), row.offset(i), row.length(i), out);
        }
      }
    }
  }

  private void appendLossy(Row row, int i, TextBuffer out) {
    if (type.sqlType() == SqlType.BIGINT) {
      out.appendSigned(row.getLong(i));
      return;
    }
    TextBuffer text = buffers.value();
    row.appendText(i, text);
    String shortest = NumberOutput.toString(Double.parseDouble(text.toString()), true);
    out.append(new BigDecimal(shortest).stripTrailingZeros().toPlainString());
  }

  private void appendBits(long bits, TextBuffer out) {
    if (type.length() == 1) {
      out.append(bits != 0 ? "true" : "false");
      return;
    }
    TextBuffer raw = buffers.value();
    raw.appendLittleEndian(bits, (type.length() + Byte.SIZE - 1) / Byte.SIZE);
    Json.appendBase64(raw.array(), 0, raw.length(), out);
  }

  private void appendDate(long micros, TextBuffer out) {
    boolean timestamp = type.sqlType() == SqlType.TIMESTAMP;
    if (micros == Row.NO_INSTANT) {
      out.append(compatible && timestamp ? EPOCH : compatible && notNull ? "0" : "null");
    } else if (timestamp) {
      appendInstant(dateTime(micros), out);
    } else {
      long shown = compatible && micros < YEAR_100 ? withCentury(dateTime(micros)) : micros;
      long unit = type.sqlType() == SqlType.DATE ? MICROS_PER_DAY : type.scale() > 3 ? 1 : 1000;
      out.appendSigned(Math.floorDiv(shown, unit));
    }
  }

  private void appendInstant(LocalDateTime time, TextBuffer out) {
    appendField('"', time.getYear(), 4, out);
    appendField('-', time.getMonthValue(), 2, out);
    appendField('-', time.getDayOfMonth(), 2, out);
    appendField('T', time.getHour(), 2, out);
    appendField(':', time.getMinute(), 2, out);
    appendField(':', time.getSecond(), 2, out);
    if (type.scale() > 0) {
      appendField(
          '.',
          time.get(ChronoField.NANO_OF_SECOND) / (int) Math.pow(10, 9 - type.scale()),
          type.scale(),
          out);
    }
    out.appendByte('Z');
    out.appendByte('"');
  }

  private static void appendField(char before, int value, int digits, TextBuffer out) {
    out.appendByte(before);
    out.appendPadded(value, digits);
  }

  private static long withCentury(LocalDateTime time) {
    return micros(time.plusYears(time.getYear() < 70 ? 2000 : 1900));
  }

  private static LocalDateTime dateTime(long micros) {
    int nanos = (int) Math.floorMod(micros, MICROS_PER_SECOND) * 1000;
    return LocalDateTime.ofEpochSecond(
        Math.floorDiv(micros, MICROS_PER_SECOND), nanos, ZoneOffset.UTC);
  }

  private static long micros(LocalDateTime time) {
    return time.toEpochSecond(ZoneOffset.UTC) * MICROS_PER_SECOND
        + time.get(ChronoField.MICRO_OF_SECOND);
  }
}
