package io.tideline.core.destination;

import io.tideline.core.rules.TableRules;
import io.tideline.core.settings.RawSetting;
import java.util.Map;

/**
 * What the config file says to one destination.
 *
 * @param values those of the keys that it {@link DestinationFactory#reads reads}, in the file's
 *     order
 */
public record SinkConfig(Map<String, RawSetting> values, TableRules rules) {
  public static final SinkConfig EMPTY = new SinkConfig(Map.of(), TableRules.NONE);
}
