package io.tideline.job.config;

import io.tideline.core.settings.BadInputException;
import io.tideline.source.settings.ReadRange;
import io.tideline.source.settings.ReadRange.Startup;
import io.tideline.tikv.Tso;
import java.time.ZoneId;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * {@code --startup}, {@code --start-ts} and {@code --target-ts}; null where one is not given.
 *
 * @param overwrites whether {@code --overwrite-checkpoint-ts} gave the start
 */
public record ReadRangeFlags(
    @Nullable Startup startup,
    @Nullable TimeArgument start,
    @Nullable TimeArgument target,
    boolean overwrites) {
  public static ReadRangeFlags parse(ParsedFlags given) {
    return parse(
        given.text(Flag.STARTUP, ""),
        given.text(Flag.START_TS, "0"),
        given.has(Flag.OVERWRITE_CHECKPOINT_TS) ? given.required(Flag.OVERWRITE_CHECKPOINT_TS) : "",
        given.text(Flag.TARGET_TS, "0"));
  }

  static ReadRangeFlags parse(String startup, String start, String overwrite, String target) {
    boolean overwrites = !overwrite.isEmpty();
    ReadRangeFlags flags =
        new ReadRangeFlags(
            startup(startup.strip()),
            overwrites ? overwritten(overwrite) : TimeArgument.parse("--start-ts", start),
            TimeArgument.parse("--target-ts", target),
            overwrites);
    if (flags.startup == Startup.SNAPSHOT && flags.target != null) {
      throw new BadInputException(
          "--startup snapshot ends where it starts. Remove --target-ts, or use --startup initial.");
    }
    return flags;
  }

  public boolean isInitialByDefault() {
    return startup == null && start == null && !overwrites;
  }

  /**
   * @param now PD's time
   * @param zone for a date and time that names none
   */
  public ReadRange resolve(long now, ZoneId zone, boolean mayRestore) {
    long startTs = start == null ? now : start.toTso(zone);
    long targetTs = target == null ? ReadRange.ENDLESS : target.toTso(zone);
    if (startTs > now) {
      throw new BadInputException(
          "%s %s is in the future; PD's clock reads %s. Give an earlier one, or start now."
              .formatted(
                  overwrites ? "--overwrite-checkpoint-ts" : "--start-ts",
                  Tso.describe(startTs),
                  Tso.describe(now)));
    }
    if (targetTs < startTs && !mayRestore) {
      throw new BadInputException(
          "--target-ts %s is before the start, %s. Give a later one, or an earlier --start-ts."
              .formatted(Tso.describe(targetTs), Tso.describe(startTs)));
    }
    Startup fallback = isInitialByDefault() ? Startup.INITIAL : Startup.LATEST;
    return new ReadRange(startup == null ? fallback : startup, startTs, targetTs);
  }

  private static @Nullable TimeArgument overwritten(String given) {
    if (given.strip().equalsIgnoreCase("now")) {
      return null;
    }
    TimeArgument start = TimeArgument.parse("--overwrite-checkpoint-ts", given);
    if (start == null) {
      throw new BadInputException(
          "--overwrite-checkpoint-ts must be a TSO, a date and time, or now.");
    }
    return start;
  }

  private static @Nullable Startup startup(String given) {
    try {
      return given.isEmpty() ? null : Startup.valueOf(given.toUpperCase(Locale.ROOT));
    } catch (IllegalArgumentException e) {
      throw new BadInputException("--startup must be initial, latest or snapshot.");
    }
  }
}
