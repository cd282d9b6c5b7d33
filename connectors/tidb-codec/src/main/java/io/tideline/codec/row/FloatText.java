package io.tideline.codec.row;

import com.fasterxml.jackson.core.io.NumberOutput;
import io.tideline.codec.CodecException;
import io.tideline.codec.text.TextBuffer;
import java.math.BigDecimal;
import java.math.MathContext;

/** The shortest digits that read back as the same number, which JDK 17's toString is not. */
final class FloatText {
  private static final MathContext ONE_DIGIT = new MathContext(1);

  private FloatText() {}

  static void appendFloat(float value, TextBuffer out) {
    requireFinite(value);
    String digits = NumberOutput.toString(value, true);
    if (value != 0 && Math.abs(value) < Float.MIN_NORMAL) {
      BigDecimal shorter = new BigDecimal(digits).round(ONE_DIGIT);
      digits = Float.parseFloat(shorter.toString()) == value ? shorter.toString() : digits;
    }
    appendPlain(digits, out);
  }

  static void appendDouble(double value, TextBuffer out) {
    appendPlain(digits(value), out);
  }

  /** As in a JSON column, where very small and very large numbers take an exponent. */
  static void appendJsonNumber(double value, TextBuffer out) {
    double size = Math.abs(value);
    if (size == 0 || (size >= 1e-6 && size < 1e21)) {
      appendDouble(value, out);
    } else {
      out.append(new BigDecimal(digits(value)).stripTrailingZeros().toString().replace('E', 'e'));
    }
  }

  private static String digits(double value) {
    requireFinite(value);
    String digits = NumberOutput.toString(value, true);
    // Java's format always has two digits, where one is enough for the smallest numbers.
    if (value != 0 && Math.abs(value) < Double.MIN_NORMAL) {
      String shorter = new BigDecimal(digits).round(ONE_DIGIT).toString();
      return Double.parseDouble(shorter) == value ? shorter : digits;
    }
    return digits;
  }

  private static void appendPlain(String digits, TextBuffer out) {
    if (digits.indexOf('E') >= 0) {
      out.append(new BigDecimal(digits).stripTrailingZeros().toPlainString());
      return;
    }
    int end = digits.endsWith(".0") ? digits.length() - 2 : digits.length();
    for (int i = 0; i < end; i++) {
      out.appendByte(digits.charAt(i));
    }
  }

  private static void requireFinite(double value) {
    if (!Double.isFinite(value)) {
      throw new CodecException("a floating-point number is not finite");
    }
  }
}
