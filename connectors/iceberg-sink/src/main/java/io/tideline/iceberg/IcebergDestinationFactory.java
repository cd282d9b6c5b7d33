package io.tideline.iceberg;

import io.tideline.core.destination.Destination;
import io.tideline.core.destination.DestinationFactory;
import io.tideline.core.destination.SinkConfig;
import io.tideline.iceberg.config.IcebergSettings;
import io.tideline.iceberg.config.IcebergUri;
import io.tideline.iceberg.config.Parameter;
import java.util.List;
import java.util.stream.Stream;

/** {@code iceberg://}. */
public final class IcebergDestinationFactory implements DestinationFactory {
  @Override
  public List<String> schemes() {
    return List.of("iceberg");
  }

  @Override
  public List<String> keys() {
    return Stream.concat(
            Stream.of(Parameter.values()).map(Parameter::key), Stream.of(Parameter.TABLES))
        .toList();
  }

  @Override
  public String entryList() {
    return Parameter.TABLES;
  }

  @Override
  public String withoutSecrets(String sinkUri) {
    return IcebergUri.withoutSecrets(sinkUri);
  }

  @Override
  public Destination configure(String sinkUri, SinkConfig config) {
    return new IcebergDestination(IcebergSettings.parse(sinkUri, config));
  }
}
