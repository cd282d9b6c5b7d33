package io.tideline.kafka.config;

import static io.tideline.kafka.config.Parameter.AVRO_BIGINT_UNSIGNED;
import static io.tideline.kafka.config.Parameter.AVRO_DECIMAL;
import static io.tideline.kafka.config.Parameter.AVRO_WATERMARK;
import static io.tideline.kafka.config.Parameter.CONTENT_COMPATIBLE;
import static io.tideline.kafka.config.Parameter.CORRUPTION_HANDLING;
import static io.tideline.kafka.config.Parameter.DEBEZIUM_DISABLE_SCHEMA;
import static io.tideline.kafka.config.Parameter.DEBEZIUM_OLD_VALUE;
import static io.tideline.kafka.config.Parameter.DELETE_ONLY_KEY;
import static io.tideline.kafka.config.Parameter.INTEGRITY_CHECK;
import static io.tideline.kafka.config.Parameter.LARGE_COMPRESSION;
import static io.tideline.kafka.config.Parameter.ONLY_UPDATED_COLUMNS;
import static io.tideline.kafka.config.Parameter.OPEN_OLD_VALUE;
import static io.tideline.kafka.config.Parameter.RAW_CHANGE_EVENT;
import static io.tideline.kafka.config.Parameter.ROW_KEY;
import static io.tideline.kafka.config.Parameter.SCHEMA_REGISTRY;
import static io.tideline.kafka.config.Parameter.TICDC_COMPATIBLE;
import static io.tideline.kafka.config.Parameter.TIDB_EXTENSION;

import io.tideline.formats.protocol.FormatSettings;
import io.tideline.formats.protocol.ProtocolName;
import io.tideline.formats.protocol.RegistryAddress;
import io.tideline.formats.protocol.ValueCompression;
import java.util.Locale;

/** Reads what messages look like from the sink's parameters. */
final class FormatOptions {
  private FormatOptions() {}

  static FormatSettings of(Options options) {
    if (options.flag(RAW_CHANGE_EVENT)) {
      throw options
          .given(RAW_CHANGE_EVENT)
          .error(
              "is not supported: an update of a unique key is always a delete and an insert; remove it");
    }
    if (options.flag(AVRO_WATERMARK)) {
      throw options
          .given(AVRO_WATERMARK)
          .error(
              "is not supported: it is for TiCDC's tests, and its messages are not Avro; remove it");
    }
    if (options.flag(ROW_KEY) && !options.flag(TIDB_EXTENSION)) {
      options.ignore(ROW_KEY, "without enable-tidb-extension");
    }
    if (options.flag(CONTENT_COMPATIBLE)) {
      options.imply(ONLY_UPDATED_COLUMNS, "true");
    }
    boolean checked = options.oneOf(INTEGRITY_CHECK, "none", "correctness").equals("correctness");
    boolean warn = options.oneOf(CORRUPTION_HANDLING, "warn", "error").equals("warn");
    return new FormatSettings(
        options.protocol,
        options.flag(TICDC_COMPATIBLE),
        options.flag(TIDB_EXTENSION),
        options.flag(CONTENT_COMPATIBLE),
        options.flag(ONLY_UPDATED_COLUMNS) || options.flag(CONTENT_COMPATIBLE),
        options.flag(DELETE_ONLY_KEY),
        options.flag(OPEN_OLD_VALUE) && options.flag(DEBEZIUM_OLD_VALUE),
        options.flag(ROW_KEY),
        !options.flag(DEBEZIUM_DISABLE_SCHEMA),
        ValueCompression.valueOf(
            options.oneOf(LARGE_COMPRESSION, "none", "snappy", "lz4").toUpperCase(Locale.ROOT)),
        !checked
            ? FormatSettings.Integrity.UNCHECKED
            : warn ? FormatSettings.Integrity.WARN : FormatSettings.Integrity.FAIL,
        options.protocol == ProtocolName.AVRO ? avro(options) : null,
        options.oneOf(Parameter.ENCODING_FORMAT, "json", "avro").equals("avro"));
  }

  private static FormatSettings.Avro avro(Options options) {
    if (options.text(SCHEMA_REGISTRY) == null) {
      throw options
          .given(Parameter.PROTOCOL)
          .error("avro needs schema-registry, such as http://registry:8081");
    }
    if (options.flag(TICDC_COMPATIBLE)) {
      options.imply(AVRO_BIGINT_UNSIGNED, "long");
    }
    return new FormatSettings.Avro(
        RegistryAddress.of(options.given(SCHEMA_REGISTRY), options.notes),
        options.oneOf(AVRO_DECIMAL, "precise", "string").equals("string"),
        options.oneOf(AVRO_BIGINT_UNSIGNED, "long", "string").equals("string"));
  }
}
