package io.tideline.kafka.config;

import io.tideline.core.settings.RawSetting;
import io.tideline.core.settings.Redaction;
import io.tideline.core.settings.Secret;
import io.tideline.core.settings.Spelling;
import java.util.Map;
import java.util.TreeMap;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigException;

/** Checks the properties that pass through to Kafka's client. */
public final class ClientProperties {
  /** What comes before their names in the config file. */
  public static final String SECTION = Parameter.In.KAFKA + SinkUri.PROPERTY_PREFIX;

  private static final String GUARANTEE = "it could lose, repeat, reorder or alter rows";
  private static final Map<String, String> REFUSED =
      Map.ofEntries(
          Map.entry("acks", GUARANTEE),
          Map.entry("retries", GUARANTEE),
          Map.entry("enable.idempotence", GUARANTEE),
          Map.entry("transactional.id", GUARANTEE),
          Map.entry("transaction.two.phase.commit.enable", GUARANTEE),
          Map.entry("key.serializer", GUARANTEE),
          Map.entry("value.serializer", GUARANTEE),
          Map.entry("interceptor.classes", GUARANTEE),
          Map.entry("partitioner.class", "use sink.dispatchers"),
          Map.entry("bootstrap.servers", "the URI names the brokers"),
          Map.entry("client.id", "use kafka-client-id"),
          Map.entry("compression.type", "use compression"),
          Map.entry("max.request.size", "use max-message-bytes"),
          Map.entry("transaction.timeout.ms", "use transaction-timeout"),
          Map.entry("config.providers", "use ${env:NAME} or ${file:PATH}"));

  /** Beyond this Kafka cannot keep an idempotent producer's batches in order. */
  private static final int MAX_IN_FLIGHT = 5;

  private ClientProperties() {}

  static Map<String, Secret> of(Options options, Security security) {
    Map<String, ConfigDef.ConfigKey> known = ProducerConfig.configDef().configKeys();
    Map<String, Secret> checked = new TreeMap<>();
    options.properties.forEach(
        (name, given) -> {
          if (REFUSED.containsKey(name)) {
            throw given.error("cannot be set: " + REFUSED.get(name));
          }
          ConfigDef.ConfigKey key = known.get(name);
          if (key == null) {
            throw given.error(
                "is not a property of Kafka's producer. The nearest is "
                    + Spelling.nearest(name, known.keySet()));
          }
          if (isSetBy(security, name)) {
            throw given.error(
                "conflicts with the TLS or SASL parameters; use one way or the other");
          }
          boolean secret = !Redaction.of(name, "?").equals("?");
          Secret value = secret ? Secret.of(given, options.notes) : new Secret(given.value());
          if (!value.isReference()) {
            checkValue(key, given);
          }
          checked.put(name, value);
        });
    return checked;
  }

  private static boolean isSetBy(Security security, String name) {
    Security.Tls tls = security.tls();
    if (name.equals("security.protocol")) {
      return tls != null || security.sasl() != null;
    }
    if (name.equals("sasl.mechanism") || name.equals("sasl.jaas.config")) {
      return security.sasl() != null;
    }
    return tls != null
        && !tls.isStock()
        && name.startsWith("ssl.")
        && !name.matches("ssl\\.(enabled\\.protocols|cipher\\.suites)");
  }

  private static void checkValue(ConfigDef.ConfigKey key, RawSetting given) {
    if (key.type == ConfigDef.Type.CLASS) {
      // It may be a plug-in, which only the processes that connect need to have.
      return;
    }
    Object value;
    try {
      value = ConfigDef.parseType(key.name, given.value(), key.type);
      if (key.validator != null) {
        key.validator.ensureValid(key.name, value);
      }
    } catch (ConfigException e) {
      // Its message quotes the value.
      throw given.error(
          "must be of type " + key.type + (key.validator == null ? "" : ", " + key.validator));
    }
    if (key.name.equals(ProducerConfig.MAX_IN_FLIGHT_REQUESTS_PER_CONNECTION)
        && value instanceof Integer count
        && count > MAX_IN_FLIGHT) {
      throw given.error("must be at most " + MAX_IN_FLIGHT + ": more could reorder rows");
    }
  }
}
