package io.tideline.core.expression;

import io.tideline.core.expression.Type.Kind;
import java.math.BigDecimal;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Dates and times. A date, with or without a time, is the text 2024-01-31 00:00:00.000000, which
 * sorts rightly and can hold a zero month or day. A TIMESTAMP is its time on the feed's clock, and
 * a TIME its nanoseconds.
 */
final class Times {
  private static final String ZERO = "0000-00-00 00:00:00.000000";
  private static final int DATE_LENGTH = 10;
  private static final int LAST_YEAR = 9999;
  private static final DateTimeFormatter FORMAT =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSSSSS", Locale.ROOT)
          .withResolverStyle(ResolverStyle.STRICT);
  private static final Pattern MOMENT =
      Pattern.compile("(?!0000)\\d{4}-\\d\\d-\\d\\d( \\d\\d:\\d\\d:\\d\\d(\\.\\d{1,6})?)?");
  private static final Pattern DURATION =
      Pattern.compile("(-?)([0-7]?\\d\\d):([0-5]\\d):([0-5]\\d(?:\\.\\d{1,6})?)");

  /** The parts of a date's text, with their letters in DATE_FORMAT. */
  private enum Field {
    YEAR('Y', 0, 4),
    MONTH('m', 5, 7),
    DAY('d', 8, 10),
    HOUR('H', 11, 13),
    MINUTE('i', 14, 16),
    SECOND('s', 17, 19);

    private final char letter;
    private final int from;
    private final int to;

    Field(char letter, int from, int to) {
      this.letter = letter;
      this.from = from;
      this.to = to;
    }

    int of(Object moment) {
      return Integer.parseInt((String) moment, from, to, 10);
    }
  }

  private record Interval(long amount, ChronoUnit unit) {}

  private Times() {}

  /** Adds the time or the fraction that a date's text lacks. */
  static String completed(String text) {
    return text + ZERO.substring(text.length());
  }

  /** A date as it is, and a constant string as the date that it spells. */
  static Term moment(Call call, Term term) {
    if (term.type().hasDate()) {
      return term;
    }
    if (term.is(Kind.STRING)
        && term.constant() instanceof String text
        && MOMENT.matcher(text).matches()
        && parse(completed(text)) != null) {
      return Term.literal(Type.of(Kind.DATETIME), completed(text));
    }
    throw call.refused("give a date that exists, as '2024-01-31' or '2024-01-31 23:59:59'");
  }

  /** The same for a TIME. */
  static Term duration(Call call, Term term) {
    if (term.is(Kind.TIME)) {
      return term;
    }
    Matcher time =
        DURATION.matcher(
            term.is(Kind.STRING) && term.constant() instanceof String text ? text : "");
    if (!time.matches()) {
      throw call.refused("give a time as '23:59:59'");
    }
    long minutes = Long.parseLong(time.group(2)) * 60 + Long.parseLong(time.group(3));
    BigDecimal nanos =
        new BigDecimal(time.group(4)).add(BigDecimal.valueOf(minutes * 60)).movePointRight(9);
    return Term.literal(Type.of(Kind.TIME), time.group(1).isEmpty() ? nanos : nanos.negate());
  }

  static Term field(Call call) {
    Field field =
        switch (call.name()) {
          case "QUARTER" -> Field.MONTH;
          case "DAYOFMONTH" -> Field.DAY;
          default -> Field.valueOf(call.name());
        };
    boolean quarter = call.name().equals("QUARTER");
    return call.get(0, Type::hasDate)
        .map(
            Type.INTEGER,
            value -> BigDecimal.valueOf(quarter ? (field.of(value) + 2) / 3 : field.of(value)));
  }

  static Term dayNumber(Call call) {
    return onCalendar(call, 0)
        .map(
            Type.INTEGER,
            value -> {
              LocalDateTime time = (LocalDateTime) value;
              return BigDecimal.valueOf(
                  switch (call.name()) {
                    case "DAYOFWEEK" -> time.getDayOfWeek().getValue() % 7 + 1;
                    case "WEEKDAY" -> time.getDayOfWeek().getValue() - 1;
                    default -> time.getDayOfYear();
                  });
            });
  }

  /** DATE gives NULL for the zero date, and CAST does not. */
  static Term date(Call call) {
    boolean cast = !call.name().equals("DATE");
    return moment(call, call.get(0))
        .map(
            Type.of(Kind.DATE),
            value ->
                value.equals(ZERO) && !cast
                    ? null
                    : completed(((String) value).substring(0, DATE_LENGTH)));
  }

  static Term daysBetween(Call call) {
    return Term.strict(
        Type.INTEGER,
        List.of(onCalendar(call, 0), onCalendar(call, 1)),
        both ->
            BigDecimal.valueOf(
                ChronoUnit.DAYS.between(
                    ((LocalDateTime) both[1]).toLocalDate(),
                    ((LocalDateTime) both[0]).toLocalDate())));
  }

  static Term interval(Call call, ChronoUnit unit) {
    if (call.get(0, Type::isInteger).constant() instanceof BigDecimal amount
        && amount.precision() <= 6) {
      return Term.literal(Type.of(Kind.INTERVAL), new Interval(amount.longValue(), unit));
    }
    throw call.refused("give a number of up to six digits");
  }

  /** Adds or subtracts an interval. */
  static Term shift(Call call) {
    Type type = call.get(0, Type::hasDate).type();
    if (!(call.get(1).constant() instanceof Interval interval)) {
      throw call.refused();
    }
    long amount =
        Set.of("-", "DATE_SUB").contains(call.name()) ? -interval.amount : interval.amount;
    return onCalendar(call, 0)
        .map(
            interval.unit.isDateBased() ? type : Type.of(Kind.DATETIME),
            value -> {
              LocalDateTime shifted = ((LocalDateTime) value).plus(amount, interval.unit);
              if (shifted.getYear() < 1) {
                throw new EvaluationException("an interval leads to a date before the year 1");
              }
              return shifted.getYear() > LAST_YEAR ? null : FORMAT.format(shifted);
            });
  }

  static Term format(Call call) {
    Term moment = call.get(0, Type::hasDate);
    String format = Utf8.encode(call.constantText(1, "the format"));
    if (!format.matches("(?:[^%]|%[YmdHis])++") || !call.get(1).type().equals(Type.TEXT)) {
      throw call.refused("the format may have only %Y, %m, %d, %H, %i and %s");
    }
    return moment.map(
        Type.TEXT,
        value -> {
          String text = format;
          for (Field field : Field.values()) {
            text =
                text.replace("%" + field.letter, ((String) value).substring(field.from, field.to));
          }
          return hasZero(value) ? null : text;
        });
  }

  /**
   * An operand as a {@link LocalDateTime}, or NULL if its month or day is zero. Only WEEKDAY gives
   * an arbitrary number for a date such as 2024-00-10.
   */
  private static Term onCalendar(Call call, int index) {
    Term moment = moment(call, call.get(index));
    return moment.map(
        moment.type(),
        value -> {
          if (value.equals(ZERO) || (hasZero(value) && !call.name().equals("WEEKDAY"))) {
            return null;
          }
          LocalDateTime time = parse((String) value);
          if (time == null || time.getYear() == 0) {
            throw new EvaluationException(call.name() + " meets a date that does not exist");
          }
          return time;
        });
  }

  private static boolean hasZero(Object moment) {
    return Field.MONTH.of(moment) == 0 || Field.DAY.of(moment) == 0;
  }

  private static @Nullable LocalDateTime parse(String moment) {
    try {
      return LocalDateTime.parse(moment, FORMAT);
    } catch (DateTimeParseException e) {
      return null;
    }
  }
}
