package io.tideline.iceberg.types;

import io.tideline.codec.row.Row;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;

/**
 * TiDB's dates as days and microseconds since 1970. A zero or invalid date, such as 0000-00-00 or
 * 2024-02-30, gets a day of its own before the year 0, where TiDB has no dates.
 */
final class Dates {
  static final long MICROS_PER_DAY = 86_400_000_000L;
  private static final long ZERO_DATE = LocalDate.of(-1, 12, 31).toEpochDay();

  private Dates() {}

  static long micros(Row row, int place) {
    long micros = row.getEpochMicros(place);
    if (micros != Row.NO_INSTANT) {
      return micros;
    }
    // From the top, the packed form has (year * 13 + month) * 32 + day, then the time of day.
    long packed = row.getLong(place);
    long seconds =
        (((packed >>> 36) & 31) * 60 + ((packed >>> 30) & 63)) * 60 + ((packed >>> 24) & 63);
    return (ZERO_DATE - (packed >>> 41)) * MICROS_PER_DAY
        + seconds * 1_000_000
        + (packed & 0xffffff);
  }

  static LocalDate date(Row row, int place) {
    return LocalDate.ofEpochDay(Math.floorDiv(micros(row, place), MICROS_PER_DAY));
  }

  static LocalDateTime dateTime(Row row, int place) {
    long micros = micros(row, place);
    return LocalDateTime.ofEpochSecond(
        Math.floorDiv(micros, 1_000_000), Math.floorMod(micros, 1_000_000) * 1000, ZoneOffset.UTC);
  }
}
