package io.tideline.kafka.config;

import static io.tideline.kafka.config.Parameter.CLIENT_ID;
import static io.tideline.kafka.config.Parameter.COMPRESSION;
import static io.tideline.kafka.config.Parameter.DELIVERY;
import static io.tideline.kafka.config.Parameter.DIAL_TIMEOUT;
import static io.tideline.kafka.config.Parameter.MAX_MESSAGE_BYTES;
import static io.tideline.kafka.config.Parameter.REQUIRED_ACKS;
import static io.tideline.kafka.config.Parameter.TRANSACTION_TIMEOUT;

import io.tideline.core.settings.Secret;
import java.io.Serializable;
import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How to reach the brokers and write to them.
 *
 * @param compression a value of Kafka's {@code compression.type}
 */
public record ClientSettings(
    String brokers,
    boolean exactlyOnce,
    int maxMessageBytes,
    String compression,
    Duration transactionTimeout,
    Duration dialTimeout,
    @Nullable String clientId,
    Security security,
    Map<String, Secret> properties)
    implements Serializable {
  static ClientSettings of(SinkUri uri, Options options) {
    if (!options.oneOf(REQUIRED_ACKS, "-1", "0", "1").equals("-1")) {
      options.ignore(REQUIRED_ACKS, "in Tideline, which always waits for every in-sync replica,");
    }
    Security security = Security.of(options, uri.sslScheme);
    return new ClientSettings(
        uri.brokers,
        options.oneOf(DELIVERY, "exactly-once", "at-least-once").equals("exactly-once"),
        options.positive(MAX_MESSAGE_BYTES, Integer.MAX_VALUE),
        options.oneOf(COMPRESSION, "none", "gzip", "snappy", "lz4", "zstd"),
        options.timeout(TRANSACTION_TIMEOUT),
        options.timeout(DIAL_TIMEOUT),
        options.text(CLIENT_ID),
        security,
        ClientProperties.of(options, security));
  }
}
