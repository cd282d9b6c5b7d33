package io.tideline.job.config;

import io.tideline.core.settings.BadInputException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The flags of one command line, with their values as typed. */
public record ParsedFlags(Map<Flag, List<String>> values) {
  public boolean has(Flag flag) {
    return values.containsKey(flag);
  }

  public List<String> all(Flag flag) {
    return values.getOrDefault(flag, List.of());
  }

  public @Nullable String text(Flag flag) {
    return all(flag).isEmpty() ? null : all(flag).get(0);
  }

  public String text(Flag flag, String fallback) {
    return all(flag).isEmpty() ? fallback : all(flag).get(0);
  }

  public String required(Flag flag) {
    String value = text(flag, "").strip();
    if (value.isEmpty()) {
      throw new BadInputException(flag + " is missing. See --help.");
    }
    return value;
  }

  /** As arguments that parse to the same. */
  public List<String> words() {
    return values.entrySet().stream()
        .flatMap(flag -> flag.getValue().stream().map(value -> flag.getKey() + "=" + value))
        .toList();
  }
}
