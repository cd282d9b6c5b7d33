package io.tideline.kafka.config;

import io.tideline.core.destination.SinkConfig;
import io.tideline.core.settings.RawSetting;
import io.tideline.core.settings.Redaction;
import io.tideline.formats.protocol.ProtocolName;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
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

  Options(SinkUri uri, SinkConfig file) {
    notes.addAll(uri.notes);
    file.values().forEach(this::take);
    // Exported TiCDC configurations spell "not set" as an empty text.
    values.values().removeIf(given -> given.value().isEmpty());
    values.putAll(uri.values);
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

  private void take(String key, RawSetting given) {
    Parameter.withKey(key).ifPresent(parameter -> values.put(parameter, given));
    if (key.startsWith(ClientProperties.SECTION)) {
      // A name with dots may be quoted or not.
      String name = key.substring(ClientProperties.SECTION.length()).replace("\"", "");
      if (properties.put(name, given) != null) {
        throw given.error("is given twice; keep one");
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
    return given(parameter).flag();
  }

  String oneOf(Parameter parameter, String... choices) {
    return given(parameter).oneOf(choices);
  }

  int positive(Parameter parameter, int max) {
    return given(parameter).positive(max);
  }

  Duration timeout(Parameter parameter) {
    return given(parameter).timeout();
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
