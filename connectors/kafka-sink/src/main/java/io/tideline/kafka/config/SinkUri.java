package io.tideline.kafka.config;

import static io.tideline.kafka.config.UriParameters.error;

import java.io.Serializable;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * TiCDC's {@code kafka://host:port[,host:port]/topic?parameters}.
 *
 * @param partitionNum null to go by the topic
 * @param replicationFactor null if not given
 * @param compression a value of Kafka's {@code compression.type}
 * @param ddlTopic the main topic unless set
 * @param notes a sentence for each parameter that was accepted but has no effect
 */
public record SinkUri(
    String bootstrapServers,
    String topic,
    @Nullable Integer partitionNum,
    @Nullable Short replicationFactor,
    boolean autoCreateTopic,
    int maxMessageBytes,
    String compression,
    boolean tidbExtension,
    boolean sendDdl,
    String ddlTopic,
    Duration transactionTimeout,
    Duration dialTimeout,
    List<String> notes)
    implements Serializable {
  private static final String EXAMPLE = "kafka://host:9092/topic?protocol=canal-json";
  private static final Pattern SHAPE =
      Pattern.compile("(?i)kafka://([^/?]*)/?([^?]*)\\??(.*)", Pattern.DOTALL);
  private static final Pattern BROKER =
      Pattern.compile("(?:[\\w.-]+|\\[[\\p{XDigit}:.]+]):(\\d{1,5})");
  private static final List<String> COMPRESSIONS = List.of("none", "gzip", "snappy", "lz4", "zstd");
  private static final int DEFAULT_MAX_MESSAGE_BYTES = 10 << 20;

  /**
   * Parses a URI. Its own protocol wins over the config file's.
   *
   * @throws IllegalArgumentException with the cause and the fix, and no text that could be a secret
   */
  public static SinkUri parse(String uri, @Nullable String protocolFromConfigFile) {
    if (uri.toLowerCase(Locale.ROOT).startsWith("kafka+ssl:")) {
      throw error("kafka+ssl is not supported, as there is no TLS yet; use kafka://");
    }
    Matcher parts = SHAPE.matcher(uri);
    if (!parts.matches()) {
      throw error("it must start with kafka://, as in " + EXAMPLE);
    }
    if ((parts.group(1) + parts.group(2)).contains("@")) {
      throw error("a user or password before the host is not supported; remove it");
    }
    String brokers = brokers(parts.group(1));
    String topic = topic("the topic", parts.group(2).replaceFirst("/$", ""));
    UriParameters parameters = new UriParameters(parts.group(3));
    String protocol = parameters.text("protocol");
    checkProtocol(protocol != null ? protocol : protocolFromConfigFile);
    if (!Objects.requireNonNullElse(parameters.text("required-acks"), "-1").equals("-1")) {
      throw error("required-acks must be -1, which exactly-once delivery needs; remove it");
    }
    Integer replicas = parameters.positive("replication-factor", Short.MAX_VALUE);
    return new SinkUri(
        brokers,
        topic,
        parameters.positive("partition-num", Integer.MAX_VALUE),
        replicas == null ? null : Short.valueOf(replicas.shortValue()),
        parameters.flag("auto-create-topic", true),
        Objects.requireNonNullElse(
            parameters.positive("max-message-bytes", Integer.MAX_VALUE), DEFAULT_MAX_MESSAGE_BYTES),
        compression(parameters.text("compression")),
        parameters.flag("enable-tidb-extension", false),
        parameters.flag("send-ddl", true),
        topic("ddl-topic", Objects.requireNonNullElse(parameters.text("ddl-topic"), topic)),
        parameters.timeout("transaction-timeout", "15m"),
        parameters.timeout("dial-timeout", "10s"),
        List.copyOf(parameters.notes()));
  }

  private static String brokers(String list) {
    for (String broker : list.split(",", -1)) {
      Matcher address = BROKER.matcher(broker);
      int port = address.matches() ? Integer.parseInt(address.group(1)) : 0;
      if (port < 1 || port > 65535) {
        throw error("each broker must be host:port, as in " + EXAMPLE);
      }
    }
    return list;
  }

  private static String topic(String what, String name) {
    if (name.isEmpty()) {
      throw error(what + " is missing; name one, as in " + EXAMPLE);
    }
    if (!name.matches("[\\w.-]{1,249}") || name.equals(".") || name.equals("..")) {
      throw error(what + " is not a Kafka topic name; use up to 249 of A-Z a-z 0-9 . _ -");
    }
    return name;
  }

  private static void checkProtocol(@Nullable String protocol) {
    if (protocol == null || protocol.isEmpty()) {
      throw error("protocol is missing; add protocol=canal-json, or set it under [sink]");
    }
    if (!protocol.equalsIgnoreCase("canal-json")) {
      throw error("this protocol is not supported; use protocol=canal-json");
    }
  }

  private static String compression(@Nullable String given) {
    String name = given == null ? "none" : given.toLowerCase(Locale.ROOT);
    if (!COMPRESSIONS.contains(name)) {
      throw error("compression must be one of " + String.join(", ", COMPRESSIONS));
    }
    return name;
  }
}
