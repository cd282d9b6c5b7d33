package io.tideline.core.settings;

import java.io.Serializable;
import java.time.Duration;
import java.util.List;
import java.util.Locale;

/**
 * A value as the user wrote it. Errors never show it: a typo can join it to a password.
 *
 * @param place begins a sentence about it, as in {@code feed.toml, line 3: sink.protocol}
 */
public record RawSetting(String value, String place) implements Serializable {
  public IllegalArgumentException error(String problem) {
    return new IllegalArgumentException(place + " " + problem);
  }

  public boolean flag() {
    return switch (value) {
      case "true", "True", "TRUE", "t", "T", "1" -> true;
      case "false", "False", "FALSE", "f", "F", "0" -> false;
      default -> throw error("must be true or false");
    };
  }

  public String oneOf(String... choices) {
    String choice = value.strip().toLowerCase(Locale.ROOT);
    if (!List.of(choices).contains(choice)) {
      throw error("must be one of " + String.join(", ", choices));
    }
    return choice;
  }

  public int positive(int max) {
    long number = value.matches("\\d{1,18}") ? Long.parseLong(value) : 0;
    if (number < 1 || number > max) {
      throw error("must be a whole number from 1 to " + max);
    }
    return (int) number;
  }

  /** Clients take timeouts as 32-bit milliseconds. */
  public Duration timeout() {
    Duration timeout;
    try {
      timeout = GoDuration.parse(value);
    } catch (IllegalArgumentException e) {
      timeout = Duration.ZERO;
    }
    if (timeout.toMillis() < 1 || timeout.toMillis() > Integer.MAX_VALUE) {
      throw error("must be a duration from 1ms to 596h, such as 10s or 15m");
    }
    return timeout;
  }

  @Override
  public String toString() {
    return place;
  }
}
