package io.tideline.kafka.config;

import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The URI's values laid over the file's, read by type. */
final class Options {
  final ProtocolName protocol;
  final Map<String, RawSetting> properties = new TreeMap<>();
  final List<String> notes = new ArrayList<>();

  private final Map<Parameter, RawSetting> values = new EnumMap<>(Parameter.class);

  Options(SinkUri uri, SinkFile file) {
    notes.addAll(uri.notes);
    values.putAll(file.values());
    // Exported TiCDC configurations spell "not set" as an empty text.
    values.values().removeIf(given -> given.value().isEmpty());
    values.putAll(uri.values);
    properties.putAll(file.properties());
    properties.putAll(uri.properties);
    if (text(Parameter.PROTOCOL) == null) {
      throw new IllegalArgumentException(
          "sink URI: protocol is missing; add protocol=canal-json, or set it under [sink]");
    }
    protocol = ProtocolName.of(given(Parameter.PROTOCOL));
    for (Parameter parameter : Parameter.values()) {
      if (!parameter.appliesTo(protocol) && isGiven(parameter)) {
        ignore(parameter, "with " + protocol);
      }
    }
  }

  boolean isGiven(Parameter parameter) {
    return values.containsKey(parameter);
  }

  RawSetting given(Parameter parameter) {
    return values.getOrDefault(
        parameter,
        new RawSetting(Objects.requireNonNullElse(parameter.fallback(), ""), parameter.key()));
  }

  /** Sets a parameter that follows from another, unless it is given. */
  void imply(Parameter parameter, String value) {
    values.putIfAbsent(parameter, new RawSetting(value, parameter.key()));
  }

  void ignore(Parameter parameter, String why) {
    RawSetting given = values.remove(parameter);
    if (given != null) {
      notes.add(given.place() + " has no effect " + why + " and is ignored");
    }
  }

  @Nullable String text(Parameter parameter) {
    String value = given(parameter).value();
    return value.isEmpty() ? null : value;
  }

  boolean flag(Parameter parameter) {
    return switch (given(parameter).value()) {
      case "true", "True", "TRUE", "t", "T", "1" -> true;
      case "false", "False", "FALSE", "f", "F", "0" -> false;
      default -> throw given(parameter).error("must be true or false");
    };
  }

  String oneOf(Parameter parameter, String... choices) {
    String choice = given(parameter).value().strip().toLowerCase(Locale.ROOT);
    if (!List.of(choices).contains(choice)) {
      throw given(parameter).error("must be one of " + String.join(", ", choices));
    }
    return choice;
  }

  int positive(Parameter parameter, int max) {
    String text = given(parameter).value();
    long number = text.matches("\\d{1,18}") ? Long.parseLong(text) : 0;
    if (number < 1 || number > max) {
      throw given(parameter).error("must be a whole number from 1 to " + max);
    }
    return (int) number;
  }

  /** Kafka's client takes timeouts as 32-bit milliseconds. */
  Duration timeout(Parameter parameter) {
    Duration timeout;
    try {
      timeout = GoDuration.parse(given(parameter).value());
    } catch (IllegalArgumentException e) {
      timeout = Duration.ZERO;
    }
    if (timeout.toMillis() < 1 || timeout.toMillis() > Integer.MAX_VALUE) {
      throw given(parameter).error("must be a duration from 1ms to 596h, such as 10s or 15m");
    }
    return timeout;
  }

  /** What holds in the end, by key, without secrets. */
  Map<String, String> effective() {
    Map<String, String> shown = new LinkedHashMap<>();
    for (Parameter parameter : Parameter.values()) {
      String value = text(parameter);
      if (value != null && parameter.appliesTo(protocol)) {
        shown.put(parameter.key(), Redaction.of(parameter.key(), value));
      }
    }
    shown.put(Parameter.PROTOCOL.key(), protocol.toString());
    properties.forEach(
        (name, given) ->
            shown.put(ClientProperties.SECTION + name, Redaction.of(name, given.value())));
    return shown;
  }
}
