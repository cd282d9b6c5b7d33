package io.tideline.kafka.config;

import io.tideline.core.settings.RawSetting;
import io.tideline.core.settings.Redaction;
import io.tideline.core.settings.UriText;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The syntax of TiCDC's {@code kafka://host:port[,host:port]/topic?parameters}. */
public final class SinkUri {
  /** These tune TiCDC's own producer. */
  public static final List<String> WITHOUT_EFFECT =
      List.of(
          "kafka-version",
          "version",
          "max-retry",
          "read-timeout",
          "write-timeout",
          "max-batch-size");

  static final String PROPERTY_PREFIX = "properties.";

  private static final String EXAMPLE = "kafka://host:9092/topic?protocol=canal-json";
  private static final Pattern SHAPE =
      Pattern.compile("(?i)kafka(\\+ssl)?://([^/?]*)/?([^?]*)\\??(.*)", Pattern.DOTALL);
  private static final Pattern BROKER =
      Pattern.compile("(?:[\\w.-]+|\\[[\\p{XDigit}:.]+]):(\\d{1,5})");

  final boolean sslScheme;
  final String brokers;
  final String topic;
  final Map<Parameter, RawSetting> values = new EnumMap<>(Parameter.class);
  final Map<String, RawSetting> properties = new TreeMap<>();
  final List<String> notes = new ArrayList<>();

  SinkUri(String uri) {
    Matcher parts = SHAPE.matcher(uri.strip());
    if (!parts.matches()) {
      throw UriText.error("it must start with kafka://, as in " + EXAMPLE);
    }
    if ((parts.group(2) + parts.group(3)).contains("@")) {
      throw UriText.error(
          "a user or password before the host is not supported; use sasl-user and sasl-password");
    }
    sslScheme = parts.group(1) != null;
    brokers = brokers(parts.group(2));
    topic = topic(new RawSetting(parts.group(3).replaceFirst("/$", ""), "sink URI: the topic"));
    UriText.readParameters(parts.group(4), this::take, names());
  }

  /** The same text if it holds no literal secret. */
  public static String withoutSecrets(String uri) {
    return Redaction.ofUri(
        uri,
        name ->
            name.startsWith(PROPERTY_PREFIX) || name.startsWith("sasl-") || names().contains(name));
  }

  static String topic(RawSetting name) {
    if (name.value().isEmpty()) {
      throw name.error("is missing; name one, as in " + EXAMPLE);
    }
    if (!name.value().matches("[\\w.-]{1,249}") || name.value().matches("\\.\\.?")) {
      throw name.error("is not a Kafka topic name; use up to 249 of A-Z a-z 0-9 . _ -");
    }
    return name.value();
  }

  private static List<String> names() {
    return Stream.concat(
            Arrays.stream(Parameter.values()).filter(Parameter::isInUri).map(Parameter::shortName),
            WITHOUT_EFFECT.stream())
        .toList();
  }

  private boolean take(String name, RawSetting given) {
    for (Parameter parameter : Parameter.values()) {
      if (parameter.shortName().equals(name)) {
        if (!parameter.isInUri()) {
          throw given.error("belongs in the config file, as " + parameter.key());
        }
        values.put(parameter, given);
        return true;
      }
    }
    if (name.startsWith(PROPERTY_PREFIX)) {
      properties.put(name.substring(PROPERTY_PREFIX.length()), given);
    } else if (WITHOUT_EFFECT.contains(name)) {
      notes.add(given.place() + " has no effect in Tideline and is ignored");
    } else if (name.matches("sasl-(gssapi|oauth)-[a-z-]+")) {
      throw given.error(Security.OTHER_MECHANISMS);
    } else {
      return false;
    }
    return true;
  }

  private static String brokers(String list) {
    for (String broker : list.split(",", -1)) {
      Matcher address = BROKER.matcher(broker);
      int port = address.matches() ? Integer.parseInt(address.group(1)) : 0;
      if (port < 1 || port > 65535) {
        throw UriText.error("each broker must be host:port, as in " + EXAMPLE);
      }
    }
    return list;
  }
}
