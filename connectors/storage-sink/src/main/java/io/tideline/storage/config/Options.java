package io.tideline.storage.config;

import io.tideline.core.settings.RawSetting;
import io.tideline.core.settings.Spelling;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/** The values of the parameters: the URI's, else the config file's, else the default. */
final class Options {
  final List<String> notes = new ArrayList<>();

  /** What was read, by key. */
  final Map<String, String> effective = new LinkedHashMap<>();

  private final Map<Parameter, RawSetting> given = new EnumMap<>(Parameter.class);

  Options(Map<String, RawSetting> file, Map<Parameter, RawSetting> uri) {
    file.forEach(
        (key, value) -> {
          Parameter parameter = Parameter.ofKey(key);
          if (parameter == null) {
            throw value.error(
                "is not a known key. The nearest is "
                    + Spelling.nearest(
                        key, Stream.of(Parameter.values()).map(Parameter::key).toList()));
          }
          given.put(parameter, value);
        });
    uri.forEach(
        (parameter, value) -> {
          RawSetting other = given.put(parameter, value);
          if (other != null && !other.value().equals(value.value())) {
            notes.add(other.place() + " is overridden by the sink URI");
          }
        });
  }

  boolean has(Parameter parameter) {
    return given.containsKey(parameter);
  }

  /** Of one that is given, or has a default. */
  RawSetting get(Parameter parameter) {
    RawSetting value = peek(parameter);
    effective.put(
        parameter.key(),
        value.value().replace("\r", "\\r").replace("\n", "\\n").replace("\t", "\\t"));
    return value;
  }

  /** The same for one that is not to be listed among the settings in effect. */
  RawSetting peek(Parameter parameter) {
    RawSetting value = given.get(parameter);
    return value != null
        ? value
        : new RawSetting(Objects.requireNonNull(parameter.fallback()), parameter.key());
  }

  long number(Parameter parameter, long least, long most) {
    RawSetting value = get(parameter);
    long number = value.value().matches("\\d{1,18}") ? Long.parseLong(value.value()) : -1;
    if (number < least || number > most) {
      throw value.error("must be a whole number from %d to %d".formatted(least, most));
    }
    return number;
  }

  /** Warns of each that is given with another value than its default. */
  void ignore(String why, Parameter... parameters) {
    for (Parameter parameter : parameters) {
      RawSetting value = given.get(parameter);
      if (value != null && !value.value().equals(parameter.fallback())) {
        notes.add(value.place() + " has no effect " + why);
      }
    }
  }
}
