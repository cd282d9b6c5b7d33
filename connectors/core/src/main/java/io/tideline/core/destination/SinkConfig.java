package io.tideline.core.destination;

import io.tideline.codec.filter.TableFilter;
import io.tideline.core.rules.TableRules;
import io.tideline.core.settings.RawSetting;
import java.util.List;
import java.util.Map;

/**
 * What the config file says to one destination.
 *
 * @param values those of the keys that it {@link DestinationFactory#reads reads}, in the file's
 *     order
 * @param entries those of its {@link DestinationFactory#entryList list}, in the file's order
 */
public record SinkConfig(Map<String, RawSetting> values, TableRules rules, List<Entry> entries) {
  public static final SinkConfig EMPTY = new SinkConfig(Map.of(), TableRules.NONE);

  /**
   * Settings for the tables that a matcher names.
   *
   * @param values the single values, by dotted key
   * @param lists the lists of texts, by dotted key
   */
  public record Entry(
      TableFilter matcher, Map<String, RawSetting> values, Map<String, List<RawSetting>> lists) {}

  public SinkConfig(Map<String, RawSetting> values, TableRules rules) {
    this(values, rules, List.of());
  }
}
