package io.tideline.core.expression;

import io.tideline.codec.schema.ColumnInfo;
import io.tideline.codec.schema.ColumnType;
import io.tideline.codec.schema.SqlType;
import io.tideline.core.expression.Type.Kind;
import java.math.BigDecimal;
import java.math.RoundingMode;

/**
 * Converts the value of a virtual column's expression to the column's type. Only a session outside
 * strict mode can write a row whose value does not fit, and such a row is not judged.
 */
final class Assignment {
  private Assignment() {}

  static Term of(Term value, ColumnInfo column, Type type) {
    ColumnType declared = column.type();
    if (type.isExact() && value.type().isExact()) {
      return value.map(
          type,
          number -> {
            BigDecimal rounded = ((BigDecimal) number).setScale(type.scale(), RoundingMode.HALF_UP);
            return checked(column, rounded, fits(rounded, declared));
          });
    } else if (declared.sqlType() == SqlType.VARCHAR
        && value.is(Kind.STRING)
        && (type.isBinary()
            || (!value.type().isBinary() && declared.charset().equals("utf8mb4")))) {
      return value.map(
          type,
          text ->
              checked(
                  column, text, Utf8.characters((String) text, type).length <= declared.length()));
    } else if (value.is(type.kind()) && (value.is(Kind.JSON) || value.is(Kind.DATE))) {
      return value;
    }
    throw new IllegalArgumentException(
        "the conversion of %s to this %s is not supported"
            .formatted(value.type().kind(), declared.sqlType()));
  }

  private static boolean fits(BigDecimal number, ColumnType type) {
    if (type.unsigned() && number.signum() < 0) {
      return false;
    }
    if (type.sqlType() == SqlType.DECIMAL) {
      return number.precision() <= type.length();
    }
    int bits =
        switch (type.sqlType()) {
          case TINYINT -> 8;
          case SMALLINT -> 16;
          case MEDIUMINT -> 24;
          case INT -> 32;
          default -> 64;
        };
    return number.toBigInteger().bitLength() <= (type.unsigned() ? bits : bits - 1);
  }

  private static Object checked(ColumnInfo column, Object value, boolean fits) {
    if (!fits) {
      throw new EvaluationException(
          "the value of the virtual column `%s` does not fit its type".formatted(column.name()));
    }
    return value;
  }
}
