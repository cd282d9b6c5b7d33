package io.tideline.harness.validate;

import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.nio.charset.StandardCharsets;
import java.util.List;

/** Turns values that destinations spell otherwise into the ledger's text. */
public final class LedgerText {
  private LedgerText() {}

  /** An ENUM is its position from 1, and 0 for the empty value. */
  public static String ofEnum(String label, List<String> elements) {
    return label.isEmpty() && !elements.contains("")
        ? "0"
        : Integer.toString(index(label, elements) + 1);
  }

  /** A SET is its bit mask. */
  public static String ofSet(String labels, List<String> elements) {
    long mask = 0;
    for (String label : labels.isEmpty() ? new String[0] : labels.split(",", -1)) {
      mask |= 1L << index(label, elements);
    }
    return Long.toUnsignedString(mask);
  }

  public static String ofBytes(byte[] bytes) {
    return new String(bytes, StandardCharsets.ISO_8859_1);
  }

  /** The fewest digits that give the same number, without an exponent. */
  public static String ofFloating(double number, boolean single) {
    for (int digits = 1; ; digits++) {
      BigDecimal rounded =
          new BigDecimal(number).round(new MathContext(digits, RoundingMode.HALF_EVEN));
      if ((single ? (double) rounded.floatValue() : rounded.doubleValue()) == number) {
        return rounded.stripTrailingZeros().toPlainString();
      }
    }
  }

  private static int index(String label, List<String> elements) {
    int index = elements.indexOf(label);
    if (index < 0) {
      throw new IllegalArgumentException("'" + label + "' is not among " + elements);
    }
    return index;
  }
}
