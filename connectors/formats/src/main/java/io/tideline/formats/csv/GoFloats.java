package io.tideline.formats.csv;

import io.tideline.codec.text.TextBuffer;
import java.math.BigDecimal;

/** Spells floats as Go prints them: with an exponent from a million up, and below 0.0001. */
final class GoFloats {
  private GoFloats() {}

  /**
   * @param plain the shortest digits, without an exponent
   */
  static void append(double value, TextBuffer plain, TextBuffer out) {
    double size = Math.abs(value);
    if (size == 0 || (size >= 1e-3 && size < 1e6)) {
      out.append(plain.array(), 0, plain.length());
      return;
    }
    // The digits decide near the lower bound: the FLOAT 0.0001 is a little less than that.
    BigDecimal number = new BigDecimal(plain.toString()).stripTrailingZeros();
    int exponent = number.precision() - number.scale() - 1;
    if (exponent >= -4 && exponent < 6) {
      out.append(plain.array(), 0, plain.length());
      return;
    }
    out.append(number.movePointLeft(exponent).stripTrailingZeros().toPlainString());
    out.append(exponent < 0 ? "e-" : "e+");
    out.appendPadded(Math.abs(exponent), Math.abs(exponent) < 100 ? 2 : 3);
  }
}
