package io.tideline.codec.row;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tideline.codec.schema.ColumnInfo;
import io.tideline.codec.schema.ColumnType;
import io.tideline.codec.schema.SqlType;
import io.tideline.codec.text.TextBuffer;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.Base64;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The value of a column that a stored row lacks: its origin default, else NULL, else zero. */
final class OriginDefaults {
  private static final Pattern DATE_TIME =
      Pattern.compile(
          "(\\d{4})-(\\d\\d)-(\\d\\d)(?: (\\d\\d):(\\d\\d):(\\d\\d)(?:\\.(\\d{1,6}))?)?");
  private static final Pattern TIME =
      Pattern.compile("(-?)(\\d{1,3}):(\\d\\d):(\\d\\d)(?:\\.(\\d{1,6}))?");
  private static final Pattern NUMBER =
      Pattern.compile("[-+]?(\\d{1,99}(\\.\\d{0,99})?|\\.\\d{1,99})([eE][-+]?\\d{1,3})?");
  private static final int MAX_SCALE = 30;
  private static final int MAX_BINARY_LENGTH = 255;

  private OriginDefaults() {}

  /** Leaves the column unset if its default is no constant, so that only rows that need it fail. */
  static void fill(ColumnInfo info, int column, Row row) {
    ColumnType type = info.type();
    String text = info.originDefault();
    try {
      if (type.sqlType() == SqlType.BIT && info.originDefaultBits() != null) {
        row.setNumber(column, bits(Base64.getDecoder().decode(info.originDefaultBits())));
      } else if (text != null) {
        parse(text, type, column, row);
      } else if (info.notNull()) {
        parse(zero(type), type, column, row);
      } else {
        row.setNull(column);
      }
    } catch (IllegalArgumentException ignored) {
      // RowDecoder reports the unset column.
    }
  }

  static void fillDeclared(ColumnInfo info, int column, Row row) {
    ColumnInfo.Declared declared = info.declared();
    row.setNull(column);
    try {
      if (info.type().sqlType() == SqlType.BIT && declared.defaultBits() != null) {
        row.setNumber(column, bits(Base64.getDecoder().decode(declared.defaultBits())));
      } else if (declared.defaultValue() != null && !declared.defaultIsExpression()) {
        parse(declared.defaultValue(), info.type(), column, row);
      }
    } catch (IllegalArgumentException ignored) {
      // CURRENT_TIMESTAMP and its like.
    }
  }

  private static String zero(ColumnType type) {
    return switch (type.sqlType()) {
      case DATE, DATETIME, TIMESTAMP -> "0000-00-00";
      case TIME -> "00:00:00";
      case YEAR -> "0000";
      case ENUM -> type.elements().isEmpty() ? "" : type.elements().get(0);
      case JSON -> "null";
      case VECTOR -> "[]";
      case SET, BIT -> "";
      default -> type.sqlType().isString() ? "" : "0";
    };
  }

  static void parse(String text, ColumnType type, int column, Row row) {
    switch (type.sqlType()) {
      case TINYINT, SMALLINT, MEDIUMINT, INT, BIGINT -> row.setNumber(column, integer(text));
      case YEAR -> row.setNumber(column, year(text));
      case FLOAT, DOUBLE ->
          row.setNumber(column, Double.doubleToLongBits(number(text).doubleValue()));
      case DECIMAL -> {
        int scale = Math.max(0, Math.min(type.scale(), MAX_SCALE));
        row.setText(column, Decimals.round(number(text), scale).getBytes(UTF_8));
      }
      case DATE, DATETIME, TIMESTAMP -> row.setNumber(column, dateTime(text));
      case TIME -> row.setNumber(column, time(text));
      case BIT -> row.setNumber(column, bits(text.getBytes(UTF_8)));
      case ENUM ->
          row.setNumber(column, text.isEmpty() ? emptyEnum(type) : element(text, type) + 1);
      case SET -> row.setNumber(column, mask(text, type));
      case VECTOR -> row.setText(column, vector(text));
      default -> row.setText(column, padded(trimmed(text, type).getBytes(UTF_8), type));
    }
  }

  private static BigDecimal number(String text) {
    return new BigDecimal(match(NUMBER, text.strip()).group());
  }

  private static long integer(String text) {
    return new BigInteger(Decimals.round(number(text), 0)).longValue();
  }

  /** TiDB stores the default as it was written, and reads it as a string: only "0000" is zero. */
  private static long year(String text) {
    long year = integer(text);
    if (year == 0 && (text.length() == 4 || !text.strip().startsWith("0"))) {
      return 0;
    }
    return year < 70 ? 2000 + year : year < 100 ? 1900 + year : year;
  }

  /** Only spaces can lie beyond a column's length, and a CHAR keeps none at its end. */
  private static String trimmed(String text, ColumnType type) {
    boolean fixed = type.sqlType() == SqlType.CHAR;
    if (type.isBinaryString() || !(fixed || type.sqlType() == SqlType.VARCHAR)) {
      return text;
    }
    boolean tooLong = type.length() >= 0 && text.codePointCount(0, text.length()) > type.length();
    int end = tooLong ? text.offsetByCodePoints(0, type.length()) : text.length();
    while (fixed && end > 0 && text.charAt(end - 1) == ' ') {
      end--;
    }
    return text.substring(0, end);
  }

  private static long dateTime(String text) {
    Matcher m = match(DATE_TIME, text);
    return TimeText.pack(
        field(m, 1), field(m, 2), field(m, 3), field(m, 4), field(m, 5), field(m, 6), micros(m, 7));
  }

  private static long time(String text) {
    Matcher m = match(TIME, text);
    long seconds = field(m, 2) * 3600 + field(m, 3) * 60 + field(m, 4);
    long nanos = (seconds * 1_000_000 + micros(m, 5)) * 1000;
    return m.group(1).isEmpty() ? nanos : -nanos;
  }

  private static long bits(byte[] bigEndian) {
    return new BigInteger(1, bigEndian).longValue();
  }

  /** The empty string is an element like any other if the type lists it, and else position 0. */
  private static long emptyEnum(ColumnType type) {
    return type.elements().indexOf("") + 1L;
  }

  private static long mask(String text, ColumnType type) {
    long mask = 0;
    if (!text.isEmpty()) {
      for (String label : text.split(",", -1)) {
        mask |= 1L << element(label, type);
      }
    }
    return mask;
  }

  private static long element(String label, ColumnType type) {
    int exact = type.elements().indexOf(label);
    if (exact >= 0) {
      return exact;
    }
    for (int i = 0; i < type.elements().size(); i++) {
      if (type.elements().get(i).equalsIgnoreCase(label)) {
        return i;
      }
    }
    throw new IllegalArgumentException();
  }

  private static byte[] vector(String text) {
    String inside = text.replace('[', ' ').replace(']', ' ').strip();
    TextBuffer out = new TextBuffer();
    out.appendByte('[');
    for (String part : inside.isEmpty() ? new String[0] : inside.split(",", -1)) {
      if (out.length() > 1) {
        out.appendByte(',');
      }
      FloatText.appendFloat(number(part).floatValue(), out);
    }
    out.appendByte(']');
    return out.toByteArray();
  }

  static byte[] padded(byte[] bytes, ColumnType type) {
    boolean fixed = type.sqlType() == SqlType.CHAR && type.isBinaryString();
    int width = fixed ? Math.min(type.length(), MAX_BINARY_LENGTH) : 0;
    return Arrays.copyOf(bytes, Math.max(bytes.length, width));
  }

  private static Matcher match(Pattern pattern, String text) {
    Matcher matcher = pattern.matcher(text);
    if (!matcher.matches()) {
      throw new IllegalArgumentException();
    }
    return matcher;
  }

  private static long field(Matcher m, int group) {
    return Long.parseLong(Objects.requireNonNullElse(m.group(group), "0"));
  }

  private static long micros(Matcher m, int group) {
    return Long.parseLong(Objects.requireNonNullElse(m.group(group), "") + "000000", 0, 6, 10);
  }
}
