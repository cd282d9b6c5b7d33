package io.tideline.core.settings;

import java.math.BigDecimal;
import java.time.Duration;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Durations as Go, and so TiCDC, writes them: {@code 10s}, {@code 1h30m}, {@code 1.5ms}. */
public final class GoDuration {
  private static final Pattern TERM = Pattern.compile("(\\d+\\.?\\d*|\\.\\d+)(ns|[uµμ]s|ms|s|m|h)");

  private GoDuration() {}

  /**
   * Parses a duration, which can be zero or negative.
   *
   * @throws IllegalArgumentException if it is malformed or longer than Go's limit of 292 years
   */
  public static Duration parse(String text) {
    boolean negative = text.startsWith("-");
    String terms = negative || text.startsWith("+") ? text.substring(1) : text;
    if (terms.equals("0")) {
      return Duration.ZERO;
    }
    BigDecimal nanos = BigDecimal.ZERO;
    Matcher term = TERM.matcher(terms);
    int at = 0;
    do {
      if (!term.region(at, terms.length()).lookingAt()) {
        throw new IllegalArgumentException(
            "'"
                + text
                + "' is not a duration; give a number and a unit, as in 500ms, 10s or 1h30m");
      }
      BigDecimal unit = BigDecimal.valueOf(unit(term.group(2)).toNanos());
      nanos = nanos.add(new BigDecimal(term.group(1)).multiply(unit));
      at = term.end();
    } while (at < terms.length());
    if (nanos.compareTo(BigDecimal.valueOf(Long.MAX_VALUE)) > 0) {
      throw new IllegalArgumentException("'" + text + "' is too long; give less than 292 years");
    }
    return Duration.ofNanos(negative ? -nanos.longValue() : nanos.longValue());
  }

  private static Duration unit(String name) {
    return switch (name) {
      case "h" -> Duration.ofHours(1);
      case "m" -> Duration.ofMinutes(1);
      case "s" -> Duration.ofSeconds(1);
      case "ms" -> Duration.ofMillis(1);
      case "ns" -> Duration.ofNanos(1);
      default -> Duration.ofNanos(1000);
    };
  }
}
