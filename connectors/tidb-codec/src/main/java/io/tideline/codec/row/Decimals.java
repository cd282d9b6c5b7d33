package io.tideline.codec.row;

import io.tideline.codec.CodecException;
import io.tideline.codec.key.ByteReader;
import io.tideline.codec.text.TextBuffer;
import java.math.BigDecimal;
import java.math.RoundingMode;

/** MySQL's binary DECIMAL: precision, scale, then groups of nine digits from the point outwards. */
final class Decimals {
  private static final int GROUP_DIGITS = 9;
  private static final int MAX_DIGITS = 81;
  private static final int[] BYTES_FOR_DIGITS = {0, 1, 1, 2, 2, 3, 3, 4, 4, 4};
  private static final int[] POWERS_OF_TEN = {
    1, 10, 100, 1000, 10_000, 100_000, 1_000_000, 10_000_000, 100_000_000, 1_000_000_000
  };

  private Decimals() {}

  static void skip(ByteReader in) {
    int precision = in.unsignedByte();
    in.take(digitBytes(precision, in.unsignedByte()));
  }

  /** Prints the stored scale, or rounds half up to the column's if that is smaller. */
  static void append(ByteReader in, int columnScale, TextBuffer out) {
    int precision = in.unsignedByte();
    int scale = in.unsignedByte();
    int size = digitBytes(precision, scale);
    if (size != in.remaining()) {
      throw new CodecException("a decimal's length does not fit its precision");
    }
    if (columnScale < 0 || scale <= columnScale) {
      appendDigits(in, precision - scale, scale, out);
    } else {
      TextBuffer stored = new TextBuffer();
      appendDigits(in, precision - scale, scale, stored);
      out.append(round(new BigDecimal(stored.toString()), columnScale));
    }
  }

  static String round(BigDecimal value, int scale) {
    return value.setScale(scale, RoundingMode.HALF_UP).toPlainString();
  }

  private static void appendDigits(ByteReader in, int integerDigits, int scale, TextBuffer out) {
    int start = in.position();
    boolean negative = in.bytes()[start] >= 0;
    if (negative && !isNegativeZero(in)) {
      out.appendByte('-');
    }
    boolean started = false;
    for (int left = integerDigits; left > 0; ) {
      int digits = (left - 1) % GROUP_DIGITS + 1;
      int group = group(in, digits, start, negative);
      if (started) {
        out.appendPadded(group, digits);
      } else if (group != 0) {
        out.appendSigned(group);
        started = true;
      }
      left -= digits;
    }
    if (!started) {
      out.appendByte('0');
    }
    if (scale > 0) {
      out.appendByte('.');
    }
    for (int left = scale; left > 0; left -= GROUP_DIGITS) {
      int digits = Math.min(left, GROUP_DIGITS);
      out.appendPadded(group(in, digits, start, negative), digits);
    }
  }

  private static int group(ByteReader in, int digits, int signPosition, boolean negative) {
    int width = BYTES_FOR_DIGITS[digits];
    long topBit = 1L << (8 * width - 1);
    long flip = in.position() == signPosition ? topBit : 0;
    long group = in.bigEndian(width) ^ flip ^ (negative ? 2 * topBit - 1 : 0);
    if (group >= POWERS_OF_TEN[digits]) {
      throw new CodecException("a decimal has a digit group that is out of range");
    }
    return (int) group;
  }

  private static boolean isNegativeZero(ByteReader in) {
    for (int i = 0; i < in.remaining(); i++) {
      if (in.bytes()[in.position() + i] != (i == 0 ? 0x7f : -1)) {
        return false;
      }
    }
    return true;
  }

  private static int digitBytes(int precision, int scale) {
    if (precision == 0 || precision > MAX_DIGITS || scale > precision) {
      throw new CodecException("a decimal has an impossible precision or scale");
    }
    return bytesFor(precision - scale) + bytesFor(scale);
  }

  private static int bytesFor(int digits) {
    return digits / GROUP_DIGITS * Integer.BYTES + BYTES_FOR_DIGITS[digits % GROUP_DIGITS];
  }
}
