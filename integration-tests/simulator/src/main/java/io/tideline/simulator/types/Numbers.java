package io.tideline.simulator.types;

import io.tideline.simulator.encoding.Bytes;
import io.tideline.simulator.encoding.Datum;
import io.tideline.simulator.encoding.Datum.Kind;
import io.tideline.simulator.encoding.Decimals;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.Arrays;
import java.util.List;
import java.util.StringJoiner;

/** Values of the numeric types. */
final class Numbers {
  private Numbers() {}

  static BigInteger min(ColumnType type) {
    boolean signed = type.sqlType().family == SqlType.Family.INTEGER && !type.unsigned();
    return signed ? max(type).not() : BigInteger.ZERO;
  }

  static BigInteger max(ColumnType type) {
    if (type.sqlType() == SqlType.YEAR) {
      return BigInteger.valueOf(2155);
    }
    int bits =
        type.sqlType() == SqlType.BIT
            ? (int) type.length()
            : type.sqlType().bits - (type.unsigned() ? 0 : 1);
    return BigInteger.ONE.shiftLeft(bits).subtract(BigInteger.ONE);
  }

  static Cell integer(ColumnType type, Object value) {
    String given = value instanceof Boolean flag ? (flag ? "1" : "0") : value.toString();
    BigInteger number = new BigDecimal(given).setScale(0, RoundingMode.HALF_UP).toBigInteger();
    if (number.compareTo(min(type)) < 0 || number.compareTo(max(type)) > 0) {
      throw type.refuse("is out of range");
    }
    Kind kind = type.unsigned() || type.sqlType() == SqlType.BIT ? Kind.UINT : Kind.INT;
    String text = number.toString();
    String literal = type.sqlType() == SqlType.YEAR && number.signum() == 0 ? "0000" : text;
    return new Cell(type, literal, text, Datum.of(kind, number.longValue()));
  }

  static Cell floating(ColumnType type, Object value) {
    boolean single = type.sqlType() == SqlType.FLOAT;
    String given = value.toString();
    double number = single ? Float.parseFloat(given) : Double.parseDouble(given);
    BigDecimal digits =
        single ? Decimals.shortestOfFloat((float) number) : Decimals.shortestOfDouble(number);
    String text = digits.toPlainString();
    return new Cell(type, text, text, Datum.ofDouble(number));
  }

  static Cell decimal(ColumnType type, Object value) {
    BigDecimal number =
        new BigDecimal(value.toString()).setScale(type.scale(), RoundingMode.HALF_UP);
    if (number.precision() > type.length() || (type.unsigned() && number.signum() < 0)) {
      throw type.refuse("is out of range");
    }
    String text = number.toPlainString();
    return new Cell(
        type, text, text, Datum.of(Kind.DECIMAL, Decimals.encode(number, (int) type.length())));
  }

  static Cell vector(ColumnType type, Object value) {
    String given = value instanceof float[] floats ? Arrays.toString(floats) : value.toString();
    List<String> parts =
        Arrays.stream(given.split("[\\[\\], ]+", -1)).filter(part -> !part.isEmpty()).toList();
    Bytes stored = new Bytes().littleEndian(parts.size(), 4);
    StringJoiner text = new StringJoiner(",", "[", "]");
    for (String part : parts) {
      float element = Float.parseFloat(part) + 0.0f;
      stored.littleEndian(Float.floatToIntBits(element), 4);
      text.add(Decimals.shortestOfFloat(element).toPlainString());
    }
    return new Cell(type, text.toString(), text.toString(), Datum.of(Kind.VECTOR, stored.build()));
  }
}
