package io.tideline.kafka.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The query of a sink URI. Errors never show a value, which a typo can join to a password. */
final class UriParameters {
  private static final Set<String> USED =
      Set.of(
          "protocol",
          "partition-num",
          "replication-factor",
          "auto-create-topic",
          "max-message-bytes",
          "compression",
          "enable-tidb-extension",
          "dial-timeout",
          "required-acks",
          "send-ddl",
          "ddl-topic",
          "transaction-timeout");

  /** These tune TiCDC's own producer, or belong to other protocols. */
  private static final Set<String> WITHOUT_EFFECT =
      Set.of(
          "kafka-version",
          "version",
          "kafka-client-id",
          "max-retry",
          "read-timeout",
          "write-timeout",
          "max-batch-size",
          "schema-registry",
          "avro-decimal-handling-mode",
          "avro-bigint-unsigned-handling-mode",
          "avro-enable-watermark",
          "debezium-disable-schema",
          "encoding-format");

  private static final Set<String> TLS_SWITCHES = Set.of("enable-tls", "insecure-skip-verify");
  private static final Set<String> CREDENTIALS =
      Set.of("ca", "cert", "key", "sasl-mechanism", "sasl-user", "sasl-password");
  private static final Set<String> OUTPUT_SWITCHES =
      Set.of("content-compatible", "only-output-updated-columns", "output-row-key");

  private final Map<String, String> values = new LinkedHashMap<>();

  /** Refuses, in the order given, every parameter that is unknown or unsupported. */
  UriParameters(String query) {
    for (String pair : query.split("&", -1)) {
      if (!pair.isEmpty()) {
        int equals = pair.indexOf('=');
        String name = decode(equals < 0 ? pair : pair.substring(0, equals));
        if (values.put(name, equals < 0 ? "" : decode(pair.substring(equals + 1))) != null) {
          throw error(name + " is given twice; keep one");
        }
        check(name);
      }
    }
  }

  static IllegalArgumentException error(String message) {
    return new IllegalArgumentException("sink URI: " + message);
  }

  List<String> notes() {
    List<String> notes = new ArrayList<>();
    for (String name : values.keySet()) {
      if (WITHOUT_EFFECT.contains(name)) {
        notes.add("sink URI: " + name + " has no effect in Tideline and is ignored");
      }
    }
    return notes;
  }

  @Nullable String text(String name) {
    return values.get(name);
  }

  boolean flag(String name, boolean absent) {
    return switch (values.getOrDefault(name, String.valueOf(absent))) {
      case "true", "True", "TRUE", "t", "T", "1" -> true;
      case "false", "False", "FALSE", "f", "F", "0" -> false;
      default -> throw error(name + " must be true or false");
    };
  }

  @Nullable Integer positive(String name, int max) {
    String text = values.get(name);
    if (text == null) {
      return null;
    }
    long number = text.matches("\\d{1,18}") ? Long.parseLong(text) : 0;
    if (number < 1 || number > max) {
      throw error(name + " must be a whole number from 1 to " + max);
    }
    return (int) number;
  }

  /** Kafka's client takes timeouts as 32-bit milliseconds. */
  Duration timeout(String name, String absent) {
    String problem = name + " must be a duration from 1ms to 596h, such as 10s or 15m";
    Duration timeout;
    try {
      timeout = GoDuration.parse(values.getOrDefault(name, absent));
    } catch (IllegalArgumentException e) {
      throw error(problem);
    }
    if (timeout.toMillis() < 1 || timeout.toMillis() > Integer.MAX_VALUE) {
      throw error(problem);
    }
    return timeout;
  }

  private void check(String name) {
    if (CREDENTIALS.contains(name)
        || name.matches("sasl-(gssapi|oauth)-[a-z-]+")
        || (TLS_SWITCHES.contains(name) && flag(name, false))) {
      throw error(
          name + " is not supported, as there is no TLS or SASL yet; use a plaintext listener");
    }
    if (OUTPUT_SWITCHES.contains(name) && flag(name, false)) {
      throw error(name + " is not supported; remove it if consumers can read plain canal-json");
    }
    List<String> known =
        Stream.of(USED, WITHOUT_EFFECT, TLS_SWITCHES, CREDENTIALS, OUTPUT_SWITCHES)
            .flatMap(Set::stream)
            .toList();
    if (!known.contains(name)) {
      // With its '=' mistyped, a name runs on into its value.
      String shown = name.replaceFirst("(?s)[^\\w.-].*", "...");
      throw error(
          "unknown parameter '"
              + shown
              + "'; did you mean "
              + Spelling.nearest(shown, known)
              + "?");
    }
  }

  private static String decode(String text) {
    try {
      return URLDecoder.decode(text, UTF_8);
    } catch (IllegalArgumentException e) {
      throw error("a parameter has a broken % escape; write %25 for a percent sign");
    }
  }
}
