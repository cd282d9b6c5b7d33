package io.tideline.formats.protocol;

import io.tideline.core.settings.RawSetting;
import java.util.Locale;

/** The message formats. */
public enum ProtocolName {
  CANAL_JSON,
  DEBEZIUM,
  OPEN_PROTOCOL,
  AVRO,
  SIMPLE;

  public static ProtocolName of(RawSetting given) {
    return switch (given.value().toLowerCase(Locale.ROOT)) {
      case "canal-json" -> CANAL_JSON;
      case "debezium" -> DEBEZIUM;
      case "open-protocol", "default" -> OPEN_PROTOCOL;
      case "avro", "flat-avro" -> AVRO;
      case "simple" -> SIMPLE;
      case "canal", "maxwell", "craft", "csv" ->
          throw given.error(
              given.value()
                  + " is not supported; use canal-json, debezium, open-protocol, avro or simple");
      default -> throw given.error("must be canal-json, debezium, open-protocol, avro or simple");
    };
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
