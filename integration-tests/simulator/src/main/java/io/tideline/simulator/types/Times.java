package io.tideline.simulator.types;

import io.tideline.simulator.encoding.Datum;
import io.tideline.simulator.encoding.Datum.Kind;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Dates and times. Fields are taken as given, so zero and impossible dates can be written. */
final class Times {
  private static final Pattern CALENDAR =
      Pattern.compile(
          "(\\d{4})-(\\d\\d)-(\\d\\d)(?:[ T](\\d\\d):(\\d\\d)(?::(\\d\\d)(?:\\.(\\d+))?)?)?");
  private static final Pattern TIME =
      Pattern.compile("(-?)(\\d+):(\\d\\d)(?::(\\d\\d)(?:\\.(\\d+))?)?");
  private static final Duration LONGEST = Duration.ofHours(839).minusSeconds(1);

  private Times() {}

  static Cell calendar(ColumnType type, Object value) {
    Object local =
        value instanceof Instant at ? LocalDateTime.ofInstant(at, ZoneOffset.UTC) : value;
    Matcher given = CALENDAR.matcher(local.toString());
    if (!given.matches()) {
      throw type.refuse("must read like 2024-01-31 or 2024-01-31 10:00:00.5");
    }
    long packed = ((field(given, 1) * 13 + field(given, 2)) << 5 | field(given, 3)) << 41;
    String text = given.group(1) + "-" + given.group(2) + "-" + given.group(3);
    if (type.sqlType() != SqlType.DATE) {
      long micros = micros(given.group(7), type.scale());
      packed |= (field(given, 4) << 12 | field(given, 5) << 6 | field(given, 6)) << 24 | micros;
      text += " " + clock(field(given, 4), field(given, 5), field(given, 6), micros, type.scale());
    }
    return new Cell(type, text, text, Datum.of(Kind.UINT, packed));
  }

  static Cell time(ColumnType type, Object value) {
    Matcher given = TIME.matcher(value instanceof Duration span ? text(span, 6) : value.toString());
    if (!given.matches()) {
      throw type.refuse("must read like -10:00:00.5");
    }
    Duration size =
        Duration.ofHours(field(given, 2))
            .plusMinutes(field(given, 3))
            .plusSeconds(field(given, 4))
            .plusNanos(micros(given.group(5), type.scale()) * 1000);
    if (size.compareTo(LONGEST) > 0) {
      throw type.refuse("is out of range");
    }
    Duration span = given.group(1).isEmpty() ? size : size.negated();
    String text = text(span, type.scale());
    return new Cell(type, text, text, Datum.of(Kind.DURATION, span.toNanos()));
  }

  static String text(Duration span, int digits) {
    Duration size = span.abs();
    return (span.isNegative() ? "-" : "")
        + clock(
            size.toHours(),
            size.toMinutesPart(),
            size.toSecondsPart(),
            size.toNanosPart() / 1000,
            digits);
  }

  private static String clock(long hour, long minute, long second, long micros, int digits) {
    String full = String.format(Locale.ROOT, "%02d:%02d:%02d.%06d", hour, minute, second, micros);
    return full.substring(0, full.length() - (digits == 0 ? 7 : 6 - digits));
  }

  private static long field(Matcher given, int group) {
    return given.group(group) == null ? 0 : Long.parseLong(given.group(group));
  }

  /** Digits beyond the column's are cut off. */
  private static long micros(@Nullable String fraction, int digits) {
    String kept = ((fraction == null ? "" : fraction) + "000000").substring(0, digits);
    return Long.parseLong(kept + "0".repeat(6 - digits));
  }
}
