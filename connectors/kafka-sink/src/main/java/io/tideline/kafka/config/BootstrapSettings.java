package io.tideline.kafka.config;

import io.tideline.core.settings.RawSetting;
import java.io.Serializable;
import java.time.Duration;

/**
 * When and where the simple protocol sends a table's schema.
 *
 * @param enabled false if the interval or the count is zero
 * @param rows how many of a table's rows may follow one bootstrap
 * @param allPartitions whether it goes to every partition, or only to the first
 * @param atStart whether every table gets one when a job starts, with rows or without
 */
public record BootstrapSettings(
    boolean enabled, Duration interval, int rows, boolean allPartitions, boolean atStart)
    implements Serializable {
  static BootstrapSettings of(Options options) {
    int seconds = zeroOrMore(options.given(Parameter.BOOTSTRAP_INTERVAL));
    int rows = zeroOrMore(options.given(Parameter.BOOTSTRAP_ROWS));
    boolean enabled = seconds > 0 && rows > 0;
    if (!enabled && options.flag(Parameter.BOOTSTRAP_AT_START)) {
      options.ignore(Parameter.BOOTSTRAP_AT_START, "while bootstraps are turned off");
    }
    return new BootstrapSettings(
        enabled,
        Duration.ofSeconds(seconds),
        rows,
        options.flag(Parameter.BOOTSTRAP_ALL_PARTITIONS),
        options.flag(Parameter.BOOTSTRAP_AT_START));
  }

  /** TiCDC takes a negative number for zero. */
  private static int zeroOrMore(RawSetting given) {
    if (!given.value().matches("-?\\d{1,18}")) {
      throw given.error("must be a whole number; 0 turns bootstraps off");
    }
    return (int) Math.max(0, Math.min(Integer.MAX_VALUE, Long.parseLong(given.value())));
  }
}
