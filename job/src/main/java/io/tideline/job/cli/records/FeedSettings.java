package io.tideline.job.cli.records;

import io.tideline.job.config.Flag;
import io.tideline.job.config.ParsedFlags;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/**
 * What every start of a feed is given.
 *
 * @param flags by long name. The sink URI's literal secrets are masked
 * @param config the config file's text, likewise
 * @param flink Flink's settings for the job
 */
public record FeedSettings(
    Map<String, List<String>> flags, String config, Map<String, String> flink) {
  /** Can be changed by the caller. */
  public Map<Flag, List<String>> jobFlags() {
    Map<Flag, List<String>> values = new EnumMap<>(Flag.class);
    for (Flag flag : Flag.values()) {
      List<String> stored = flags.get(flag.toString());
      if (stored != null) {
        values.put(flag, stored);
      }
    }
    if (!config.isEmpty()) {
      values.put(Flag.CONFIG_TEXT, List.of(config));
    }
    return values;
  }

  public ParsedFlags asGiven() {
    return new ParsedFlags(jobFlags());
  }
}
