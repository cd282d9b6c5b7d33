package io.tideline.job.config;

import io.tideline.core.settings.BadInputException;
import io.tideline.tikv.Tso;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.time.temporal.TemporalAccessor;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A point in time on the command line: a TSO, or a date and time. */
public interface TimeArgument {
  /** The zone counts for a date and time without an offset. */
  long toTso(ZoneId zone);

  /** Null for zero, which TiCDC reads as not given. */
  static @Nullable TimeArgument parse(String flag, String given) {
    String text = given.strip();
    try {
      if (text.matches("\\d+")) {
        long tso = Long.parseLong(text);
        return tso == 0 ? null : zone -> tso;
      }
      // Also MySQL's form, with a space before the time and perhaps before the offset.
      String iso = text.replaceFirst(" ", "T").replace(" ", "");
      TemporalAccessor time =
          DateTimeFormatter.ISO_DATE_TIME.parseBest(iso, OffsetDateTime::from, LocalDateTime::from);
      return zone ->
          tsoOf(
              flag,
              time instanceof LocalDateTime local
                  ? instantIn(zone, local, flag)
                  : Instant.from(time));
    } catch (NumberFormatException | DateTimeParseException e) {
      throw new BadInputException(
          flag
              + " must be a TSO, such as the Position of SHOW MASTER STATUS in TiDB, or a date and time, such as '2026-01-31 10:00:00+01:00'.");
    }
  }

  private static Instant instantIn(ZoneId zone, LocalDateTime local, String flag) {
    List<ZoneOffset> offsets = zone.getRules().getValidOffsets(local);
    if (offsets.size() != 1) {
      throw new BadInputException(
          "%s %s falls in a change of clocks in %s. Add an offset, such as +01:00."
              .formatted(flag, local, zone));
    }
    return local.toInstant(offsets.get(0));
  }

  private static long tsoOf(String flag, Instant time) {
    if (!time.isAfter(Instant.EPOCH)
        || time.isAfter(Instant.ofEpochMilli(Tso.millis(Long.MAX_VALUE)))) {
      throw new BadInputException(
          flag + " is outside the years that a TSO can hold, 1970 to 3084.");
    }
    return Tso.of(time.toEpochMilli(), 0);
  }
}
