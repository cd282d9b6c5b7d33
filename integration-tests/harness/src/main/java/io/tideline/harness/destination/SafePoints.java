package io.tideline.harness.destination;

import java.util.Map;
import java.util.regex.Pattern;

/** Reads from PD's service safe points how far a feed says that its destination has confirmed. */
public final class SafePoints {
  private SafePoints() {}

  /** The lowest entry of any of the feed's jobs, or zero. */
  public static long positionOf(String feedId, Map<String, Long> entries) {
    return entries.entrySet().stream()
        .filter(entry -> entry.getKey().matches(Pattern.quote("tideline-" + feedId + ".") + "\\d+"))
        .mapToLong(Map.Entry::getValue)
        .min()
        .orElse(0);
  }
}
