package io.tideline.kafka.config;

import io.tideline.kafka.route.TableRules;
import java.util.Map;

/**
 * What the config file says about the sink.
 *
 * @param properties for Kafka's client, by its names
 */
public record SinkFile(
    Map<Parameter, RawSetting> values, Map<String, RawSetting> properties, TableRules rules) {
  public static final SinkFile EMPTY = new SinkFile(Map.of(), Map.of(), TableRules.NONE);
}
