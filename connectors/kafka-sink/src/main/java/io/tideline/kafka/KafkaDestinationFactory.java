package io.tideline.kafka;

import io.tideline.core.destination.Destination;
import io.tideline.core.destination.DestinationFactory;
import io.tideline.core.destination.SinkConfig;
import io.tideline.kafka.config.ClientProperties;
import io.tideline.kafka.config.Parameter;
import io.tideline.kafka.config.Security;
import io.tideline.kafka.config.SinkSettings;
import io.tideline.kafka.config.SinkUri;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** {@code kafka://}. */
public final class KafkaDestinationFactory implements DestinationFactory {
  @Override
  public List<String> schemes() {
    return List.of("kafka", "kafka+ssl");
  }

  @Override
  public List<String> keys() {
    return Stream.concat(
            Stream.of(Parameter.values()).map(Parameter::key), Stream.of(ClientProperties.SECTION))
        .toList();
  }

  @Override
  public @Nullable String refusalOf(String key) {
    if (key.matches("sink\\.kafka-config\\.sasl-(gssapi|oauth)-.*")) {
      return Security.OTHER_MECHANISMS;
    }
    return key.startsWith("sink.kafka-config.glue-schema-registry-config.")
        ? "is not supported; use a Confluent-compatible registry in sink.schema-registry"
        : null;
  }

  @Override
  public String withoutSecrets(String sinkUri) {
    return SinkUri.withoutSecrets(sinkUri);
  }

  @Override
  public Destination configure(String sinkUri, SinkConfig config) {
    return new KafkaDestination(SinkSettings.parse(sinkUri, config));
  }
}
