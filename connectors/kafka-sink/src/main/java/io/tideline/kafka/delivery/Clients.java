package io.tideline.kafka.delivery;

import io.tideline.core.settings.CredentialException;
import io.tideline.kafka.config.ClientSettings;
import io.tideline.kafka.config.Security;
import java.time.Duration;
import java.util.Properties;
import org.apache.kafka.clients.CommonClientConfigs;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.config.SaslConfigs;
import org.apache.kafka.common.security.plain.PlainLoginModule;
import org.apache.kafka.common.security.scram.ScramLoginModule;
import org.slf4j.LoggerFactory;

/**
 * Configures Kafka's clients. Each call looks the secrets up, so its result must stay in this
 * process; it throws {@link CredentialException} if that fails.
 */
final class Clients {
  static final long BUFFER_BYTES = 32 << 20;

  /** The producer counts more overhead than {@code max-message-bytes} does. */
  private static final int REQUEST_OVERHEAD = 128;

  private Clients() {}

  static Properties producer(ClientSettings settings, int batchBytes) {
    long request =
        Math.min(Integer.MAX_VALUE, (long) settings.maxMessageBytes() + REQUEST_OVERHEAD);
    Properties properties = new Properties();
    properties.put(ProducerConfig.COMPRESSION_TYPE_CONFIG, settings.compression());
    properties.put(ProducerConfig.BATCH_SIZE_CONFIG, "" + batchBytes);
    // Kafka's fixed 128 KB would take a batch in several writes. This lets the system size it.
    properties.put(ProducerConfig.SEND_BUFFER_CONFIG, "-1");
    properties.put(ProducerConfig.MAX_REQUEST_SIZE_CONFIG, "" + request);
    properties.put(ProducerConfig.BUFFER_MEMORY_CONFIG, "" + Math.max(BUFFER_BYTES, request));
    properties.put(
        ProducerConfig.TRANSACTION_TIMEOUT_CONFIG, "" + settings.transactionTimeout().toMillis());
    // Left to its default, Kafka would quietly turn it off for a property that conflicts.
    properties.put(ProducerConfig.ENABLE_IDEMPOTENCE_CONFIG, "true");
    properties.putAll(connection(settings));
    return properties;
  }

  /**
   * @param patience how long a call goes on retrying
   */
  static Admin admin(ClientSettings settings, Duration patience) {
    Properties properties = connection(settings);
    properties.put(
        AdminClientConfig.REQUEST_TIMEOUT_MS_CONFIG, "" + settings.dialTimeout().toMillis());
    properties.put(
        AdminClientConfig.DEFAULT_API_TIMEOUT_MS_CONFIG,
        "" + Math.max(patience.toMillis(), settings.dialTimeout().toMillis()));
    return Admin.create(properties);
  }

  static Admin admin(ClientSettings settings) {
    return admin(settings, settings.dialTimeout());
  }

  /**
   * Closing aborts the open transaction, which fails while Kafka is away, and Flink shuts the whole
   * TaskManager down over an exception from a task that is being cancelled. The next start aborts
   * it.
   */
  static void closeQuietly(AutoCloseable client) {
    try {
      client.close();
    } catch (Exception e) {
      LoggerFactory.getLogger(Clients.class).warn("A Kafka producer did not close cleanly.", e);
    }
  }

  private static Properties connection(ClientSettings settings) {
    Properties properties = new Properties();
    properties.put(CommonClientConfigs.BOOTSTRAP_SERVERS_CONFIG, settings.brokers());
    if (settings.clientId() != null) {
      properties.put(CommonClientConfigs.CLIENT_ID_CONFIG, settings.clientId());
    }
    Security.Tls tls = settings.security().tls();
    Security.Sasl sasl = settings.security().sasl();
    properties.put(
        CommonClientConfigs.SECURITY_PROTOCOL_CONFIG,
        (sasl == null ? "" : "SASL_") + (tls == null ? "PLAINTEXT" : "SSL"));
    if (tls != null && !tls.isStock()) {
      PemEngineFactory.install(tls, properties);
    }
    if (sasl != null) {
      Class<?> module =
          sasl.mechanism().equals("PLAIN") ? PlainLoginModule.class : ScramLoginModule.class;
      properties.put(SaslConfigs.SASL_MECHANISM, sasl.mechanism());
      properties.put(
          SaslConfigs.SASL_JAAS_CONFIG,
          "%s required username=%s password=%s;"
              .formatted(
                  module.getName(),
                  quoted(sasl.user().reveal()),
                  quoted(sasl.password().reveal())));
    }
    settings.properties().forEach((name, value) -> properties.put(name, value.reveal()));
    SaslLease.install(properties);
    return properties;
  }

  private static String quoted(String text) {
    return '"'
        + text.replace("\\", "\\\\").replace("\"", "\\\"").replace("\n", "\\n").replace("\r", "\\r")
        + '"';
  }
}
