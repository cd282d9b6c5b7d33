package io.tideline.mysql;

import io.tideline.core.destination.Destination;
import io.tideline.core.destination.DestinationFactory;
import io.tideline.core.destination.SinkConfig;
import io.tideline.mysql.config.MysqlSettings;
import io.tideline.mysql.config.MysqlUri;
import io.tideline.mysql.config.Parameter;
import java.util.List;
import java.util.stream.Stream;

/** {@code mysql://} and {@code tidb://}. The server says which of them it is. */
public final class MysqlDestinationFactory implements DestinationFactory {
  @Override
  public List<String> schemes() {
    return List.of("mysql", "mysql+ssl", "tidb", "tidb+ssl");
  }

  @Override
  public List<String> keys() {
    return Stream.of(Parameter.values()).map(Parameter::key).toList();
  }

  @Override
  public String withoutSecrets(String sinkUri) {
    return MysqlUri.withoutSecrets(sinkUri);
  }

  @Override
  public Destination configure(String sinkUri, SinkConfig config) {
    return new MysqlDestination(MysqlSettings.parse(sinkUri, config));
  }
}
