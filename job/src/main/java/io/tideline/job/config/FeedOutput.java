package io.tideline.job.config;

import io.tideline.core.destination.Destination;
import io.tideline.core.destination.DestinationFactory;
import io.tideline.core.destination.Destinations;
import io.tideline.core.destination.SinkConfig;
import io.tideline.core.settings.BadInputException;
import io.tideline.source.settings.Cutting;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A feed's destination, chosen by its sink URI.
 *
 * @param configNotes what to warn of in the config file
 */
public record FeedOutput(
    DestinationFactory kind, Destination destination, FeedConfig config, List<String> configNotes) {
  /** Connects to nothing, and resolves no secret. */
  public static FeedOutput of(String sinkUri, FeedConfig config) {
    DestinationFactory kind = Destinations.of(sinkUri);
    List<String> notes = new ArrayList<>();
    SinkConfig sink =
        new SinkConfig(
            config.sinkKeys().readBy(kind, notes::add),
            config.rules(),
            config.sinkKeys().entriesOf(kind));
    notes.addAll(config.notes());
    try {
      Destination destination = kind.configure(sinkUri, sink);
      if (config.leastRegions() != Cutting.NEVER && destination.refusalOfRanges() != null) {
        notes.add(
            "The config key %s has no effect here, since %s."
                .formatted(FeedConfig.ACROSS_NODES, destination.refusalOfRanges()));
      }
      return new FeedOutput(kind, destination, config, notes);
    } catch (IllegalArgumentException e) {
      throw new BadInputException(String.valueOf(e.getMessage()));
    }
  }

  public static FeedOutput of(ParsedFlags flags) {
    return of(flags.required(Flag.SINK_URI), JobArguments.config(flags));
  }

  /**
   * @param keyGroups as in {@link Cutting}
   */
  public Cutting cutting(int keyGroups) {
    return new Cutting(
        config.leastRegions(), destination.refusalOfRanges(), destination.rangeUse(), keyGroups);
  }

  /** What to warn of, in the config file and in the URI. */
  public List<String> notes() {
    return Stream.concat(configNotes.stream(), destination.notes().stream()).toList();
  }

  /** Every setting of the URI and the config file, given or default, without secrets. */
  public Map<String, String> effectiveSettings() {
    Map<String, String> all = new LinkedHashMap<>(destination.effectiveSettings());
    all.putAll(config.effective());
    return all;
  }
}
