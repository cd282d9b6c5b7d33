package io.tideline.simulator.types;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;

/** Random values of any type, leaning towards its edges. */
final class RandomValues {
  private static final int[] ASCII = "abcXYZ019  '\"\\,<&\n\t".codePoints().toArray();
  private static final int[] WIDE = {0xe9, 0x4e2d, 0x6587, 0x2028, 0x1f30a};
  private static final long LONGEST_TIME = Duration.ofHours(839).toSeconds() - 1;

  private final Random random;

  RandomValues(Random random) {
    this.random = random;
  }

  Object of(ColumnType type) {
    return switch (type.sqlType().family) {
      case INTEGER, BIT -> between(Numbers.min(type), Numbers.max(type));
      case YEAR -> rarely() ? 0 : 1901 + random.nextInt(255);
      case FLOATING -> type.unsigned() ? Math.abs(real()) : real();
      case DECIMAL -> {
        BigInteger max = BigInteger.TEN.pow((int) type.length()).subtract(BigInteger.ONE);
        yield new BigDecimal(
            between(type.unsigned() ? BigInteger.ZERO : max.negate(), max), type.scale());
      }
      case CALENDAR -> rarely() ? "0000-00-00" : calendar(type.sqlType() == SqlType.TIMESTAMP);
      case TIME -> Duration.ofSeconds(random.nextLong(-LONGEST_TIME, LONGEST_TIME), nanos());
      case ENUM -> type.elements().get(random.nextInt(type.elements().size()));
      case SET -> random.nextLong() >>> (64 - type.elements().size());
      case STRING -> string(type);
      case JSON -> rarely() ? "null" : container(2);
      case VECTOR -> IntStream.range(0, random.nextInt(5)).mapToObj(i -> (float) real()).toList();
    };
  }

  private boolean rarely() {
    return random.nextInt(12) == 0;
  }

  private BigInteger between(BigInteger min, BigInteger max) {
    if (rarely()) {
      return random.nextBoolean() ? min : max;
    }
    BigInteger size = new BigInteger(random.nextInt(max.bitLength() + 1), random).min(max);
    return min.signum() < 0 && random.nextBoolean() ? size.negate() : size;
  }

  private double real() {
    double digits = random.nextBoolean() ? random.nextGaussian() : random.nextInt(200) - 100;
    return digits * StrictMath.pow(10, random.nextBoolean() ? 0 : random.nextInt(60) - 30);
  }

  private int nanos() {
    return random.nextInt(1_000_000) * 1000;
  }

  private LocalDateTime calendar(boolean timestamp) {
    long second =
        timestamp
            ? random.nextLong(1, Integer.MAX_VALUE)
            : random.nextLong(-30_610_224_000L, 253_402_300_800L);
    return LocalDateTime.ofEpochSecond(second, nanos(), ZoneOffset.UTC);
  }

  private Object string(ColumnType type) {
    // Values above 255 bytes take another path through the feed.
    int length = random.nextInt((int) Math.min(type.length(), rarely() ? 400 : 12) + 1);
    if (type.isBinaryString()) {
      byte[] bytes = new byte[length];
      random.nextBytes(bytes);
      return bytes;
    }
    return switch (type.charset()) {
      case "utf8mb4" -> text(length, WIDE.length);
      case "utf8", "gbk" -> text(length, 3);
      default -> text(length, 0);
    };
  }

  private String text(int length, int wideChoices) {
    StringBuilder text = new StringBuilder();
    for (int i = 0; i < length; i++) {
      int pick = random.nextInt(ASCII.length + wideChoices);
      text.appendCodePoint(pick < ASCII.length ? ASCII[pick] : WIDE[pick - ASCII.length]);
    }
    return text.toString();
  }

  private Object container(int depth) {
    List<Object> values =
        IntStream.range(0, random.nextInt(4)).mapToObj(i -> json(depth - 1)).toList();
    if (random.nextBoolean()) {
      return values;
    }
    Map<String, Object> members = new HashMap<>();
    values.forEach(value -> members.put(text(random.nextInt(4), WIDE.length), value));
    return members;
  }

  private Object json(int depth) {
    return switch (random.nextInt(depth > 0 ? 7 : 5)) {
      case 0 -> random.nextBoolean();
      case 1 -> random.nextLong() >> random.nextInt(64);
      case 2 -> new BigInteger(64, random);
      case 3 -> real();
      case 4 -> text(random.nextInt(8), WIDE.length);
      default -> container(depth);
    };
  }
}
