package io.tideline.core.rules;

import io.tideline.codec.schema.ColumnType;
import io.tideline.codec.schema.SqlType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.time.LocalDate;
import java.time.format.DateTimeParseException;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Which constants a column holds exactly, so that every destination stores them as they are sent.
 */
final class MaskValues {
  private static final Map<SqlType, Integer> INTEGER_BITS =
      Map.of(
          SqlType.TINYINT,
          8,
          SqlType.SMALLINT,
          16,
          SqlType.MEDIUMINT,
          24,
          SqlType.INT,
          32,
          SqlType.BIGINT,
          64);

  private MaskValues() {}

  /** Continues "The column ..."; null if the value fits. */
  static @Nullable String refusal(String value, ColumnType type) {
    SqlType kind = type.sqlType();
    boolean fits;
    if (kind.isString()) {
      fits = fitsString(value, type);
    } else if (INTEGER_BITS.containsKey(kind)) {
      fits = fitsInteger(value, INTEGER_BITS.get(kind), type.unsigned());
    } else if (kind == SqlType.DECIMAL) {
      fits = fitsDecimal(value, type);
    } else if (kind == SqlType.DATE || kind == SqlType.DATETIME) {
      fits = isDate(value);
    } else {
      return "is a %s, which takes no constant. Mask it with NULL, or leave it out with a column selector"
          .formatted(kind);
    }
    return fits
        ? null
        : "cannot hold the mask's value. Give it an entry with a value of its type, " + kind;
  }

  static boolean holds(ColumnType type, int bytes) {
    return type.length() < 0 || bytes <= type.length();
  }

  private static boolean fitsString(String value, ColumnType type) {
    int bytes = value.getBytes(StandardCharsets.UTF_8).length;
    return holds(type, bytes)
        && (bytes == value.length() || type.charset().matches("utf8mb4|binary"));
  }

  private static boolean fitsInteger(String value, int bits, boolean unsigned) {
    return value.matches(unsigned ? "\\d{1,20}" : "-?\\d{1,20}")
        && new BigInteger(value).bitLength() <= (unsigned ? bits : bits - 1);
  }

  private static boolean fitsDecimal(String value, ColumnType type) {
    if (!value.matches((type.unsigned() ? "" : "-?") + "\\d{1,65}(\\.\\d{1,30})?")) {
      return false;
    }
    BigDecimal number = new BigDecimal(value);
    return number.stripTrailingZeros().scale() <= type.scale()
        && number.abs().compareTo(BigDecimal.TEN.pow(type.length() - type.scale())) < 0;
  }

  private static boolean isDate(String value) {
    try {
      return value.length() == "2000-01-01".length() && LocalDate.parse(value).getYear() > 0;
    } catch (DateTimeParseException e) {
      return false;
    }
  }
}
