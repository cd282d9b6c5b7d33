package io.tideline.kafka.config;

import static io.tideline.formats.protocol.ProtocolName.AVRO;
import static io.tideline.formats.protocol.ProtocolName.CANAL_JSON;
import static io.tideline.formats.protocol.ProtocolName.DEBEZIUM;
import static io.tideline.formats.protocol.ProtocolName.OPEN_PROTOCOL;
import static io.tideline.formats.protocol.ProtocolName.SIMPLE;

import io.tideline.formats.protocol.ProtocolName;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Every single-valued setting of the sink: its key in the file, and its default. */
@SuppressWarnings("ImmutableEnumChecker") // The list is immutable.
public enum Parameter {
  PROTOCOL("sink.protocol", null),
  DELIVERY(In.KAFKA + "delivery", "exactly-once"),
  PARTITION_NUM(In.KAFKA + "partition-num", null),
  REPLICATION_FACTOR(In.KAFKA + "replication-factor", null),
  AUTO_CREATE_TOPIC(In.KAFKA + "auto-create-topic", "true"),
  MAX_MESSAGE_BYTES(In.KAFKA + "max-message-bytes", "10485760"),
  COMPRESSION(In.KAFKA + "compression", "none"),
  SEND_DDL(In.KAFKA + "send-ddl", "true", CANAL_JSON, DEBEZIUM, OPEN_PROTOCOL, SIMPLE),
  DDL_TOPIC(In.KAFKA + "ddl-topic", null, CANAL_JSON, DEBEZIUM, OPEN_PROTOCOL, SIMPLE),
  TRANSACTION_TOPIC(In.KAFKA + "transaction-topic", null, DEBEZIUM),
  TRANSACTION_TIMEOUT(In.KAFKA + "transaction-timeout", "15m"),
  DIAL_TIMEOUT(In.KAFKA + "dial-timeout", "10s"),
  REQUIRED_ACKS(In.KAFKA + "required-acks", "-1"),
  CLIENT_ID(In.KAFKA + "kafka-client-id", null),
  ENABLE_TLS(In.KAFKA + "enable-tls", "false"),
  CA(In.KAFKA + "ca", null),
  CERT(In.KAFKA + "cert", null),
  KEY(In.KAFKA + "key", null),
  INSECURE_SKIP_VERIFY(In.KAFKA + "insecure-skip-verify", "false"),
  SASL_MECHANISM(In.KAFKA + "sasl-mechanism", null),
  SASL_USER(In.KAFKA + "sasl-user", null),
  SASL_PASSWORD(In.KAFKA + "sasl-password", null),
  TIDB_EXTENSION(In.CODEC + "enable-tidb-extension", "false", CANAL_JSON, DEBEZIUM, AVRO),
  CONTENT_COMPATIBLE("sink.content-compatible", "false", CANAL_JSON),
  ONLY_UPDATED_COLUMNS("sink.only-output-updated-columns", "false", CANAL_JSON, OPEN_PROTOCOL),
  ROW_KEY(In.CODEC + "output-row-key", "false", CANAL_JSON),
  DEBEZIUM_DISABLE_SCHEMA("sink.debezium-disable-schema", "false", DEBEZIUM),
  SCHEMA_REGISTRY("sink.schema-registry", null, AVRO),
  AVRO_DECIMAL(In.CODEC + "avro-decimal-handling-mode", "precise", AVRO),
  AVRO_BIGINT_UNSIGNED(In.CODEC + "avro-bigint-unsigned-handling-mode", "string", AVRO),
  AVRO_WATERMARK(In.CODEC + "avro-enable-watermark", "false", AVRO),
  ENCODING_FORMAT(In.CODEC + "encoding-format", "json", SIMPLE),

  // From here on they stand only in the file.
  TICDC_COMPATIBLE("ticdc-compatible", "false"),
  DELETE_ONLY_KEY("sink.delete-only-output-handle-key-columns", "false", CANAL_JSON, OPEN_PROTOCOL),
  OPEN_OLD_VALUE("sink.open.output-old-value", "true", OPEN_PROTOCOL),
  DEBEZIUM_OLD_VALUE("sink.debezium.output-old-value", "true", DEBEZIUM),
  BOOTSTRAP_INTERVAL("sink.send-bootstrap-interval-in-sec", "120", SIMPLE),
  BOOTSTRAP_ROWS("sink.send-bootstrap-in-msg-count", "10000", SIMPLE),
  BOOTSTRAP_ALL_PARTITIONS("sink.send-bootstrap-to-all-partition", "true", SIMPLE),
  BOOTSTRAP_AT_START("sink.send-all-bootstrap-at-start", "false", SIMPLE),
  RAW_CHANGE_EVENT(In.KAFKA + "output-raw-change-event", "false"),
  LARGE_OPTION(In.LARGE + "large-message-handle-option", "none"),
  LARGE_COMPRESSION(
      In.LARGE + "large-message-handle-compression",
      "none",
      CANAL_JSON,
      DEBEZIUM,
      OPEN_PROTOCOL,
      SIMPLE),
  CLAIM_CHECK_URI(In.LARGE + "claim-check-storage-uri", null),
  CLAIM_CHECK_RAW(In.LARGE + "claim-check-raw-value", "false"),
  INTEGRITY_CHECK("integrity.integrity-check-level", "none"),
  CORRUPTION_HANDLING("integrity.corruption-handle-level", "warn");

  /** The sections of the file. */
  static final class In {
    static final String KAFKA = "sink.kafka-config.";
    static final String CODEC = KAFKA + "codec-config.";
    static final String LARGE = KAFKA + "large-message-handle.";

    private In() {}
  }

  private final String key;
  private final @Nullable String fallback;
  private final List<ProtocolName> protocols;

  Parameter(String key, @Nullable String fallback, ProtocolName... onlyFor) {
    this.key = key;
    this.fallback = fallback;
    this.protocols = List.of(onlyFor.length == 0 ? ProtocolName.values() : onlyFor);
  }

  public static Optional<Parameter> withKey(String key) {
    return Arrays.stream(values()).filter(parameter -> parameter.key.equals(key)).findFirst();
  }

  /** The dotted key in the config file. */
  public String key() {
    return key;
  }

  /** The key's last part, which is also the name in the URI. */
  public String shortName() {
    return key.substring(key.lastIndexOf('.') + 1);
  }

  public boolean isInUri() {
    return compareTo(TICDC_COMPATIBLE) < 0;
  }

  public @Nullable String fallback() {
    return fallback;
  }

  boolean appliesTo(ProtocolName protocol) {
    return protocols.contains(protocol);
  }
}
