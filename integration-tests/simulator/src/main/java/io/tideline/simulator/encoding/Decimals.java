package io.tideline.simulator.encoding;

import com.google.protobuf.ByteString;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.List;
import java.util.function.Predicate;

/** MySQL's binary DECIMAL, and the shortest decimal form of a float. */
public final class Decimals {
  private static final int[] GROUP_BYTES = {0, 1, 1, 2, 2, 3, 3, 4, 4, 4};

  private Decimals() {}

  /** Encodes a value that fits the precision, at its own scale. */
  public static ByteString encode(BigDecimal value, int precision) {
    String unpadded = value.unscaledValue().abs().toString();
    String digits = "0".repeat(precision - unpadded.length()) + unpadded;
    Bytes groups = new Bytes();
    int at = 0;
    int leading = (precision - value.scale()) % 9;
    while (at < precision) {
      int end = Math.min(precision, at == 0 && leading > 0 ? leading : at + 9);
      groups.bigEndian(Long.parseLong(digits.substring(at, end)), GROUP_BYTES[end - at]);
      at = end;
    }
    Bytes out = new Bytes().u8(precision).u8(value.scale());
    int signBit = 0x80;
    for (byte b : groups.build().toByteArray()) {
      out.u8((value.signum() < 0 ? ~b : b) ^ signBit);
      signBit = 0;
    }
    return out.build();
  }

  public static BigDecimal shortestOfDouble(double value) {
    return shortest(new BigDecimal(value), d -> Double.parseDouble(d.toString()) == value);
  }

  public static BigDecimal shortestOfFloat(float value) {
    return shortest(new BigDecimal(value), d -> Float.parseFloat(d.toString()) == value);
  }

  private static BigDecimal shortest(BigDecimal exact, Predicate<BigDecimal> roundTrips) {
    for (int digits = 1; ; digits++) {
      // Just above a power of two the gap below is narrower, so only the far neighbour may do.
      for (RoundingMode mode : List.of(RoundingMode.HALF_EVEN, RoundingMode.UP)) {
        BigDecimal rounded = exact.round(new MathContext(digits, mode));
        if (roundTrips.test(rounded)) {
          return rounded.stripTrailingZeros();
        }
      }
    }
  }
}
