package io.tideline.iceberg.config;

import io.tideline.codec.filter.TableFilter;
import io.tideline.codec.schema.TableName;
import io.tideline.core.destination.SinkConfig;
import io.tideline.core.rules.Dispatcher;
import io.tideline.core.rules.EventFilter;
import io.tideline.core.rules.TableRules;
import io.tideline.core.settings.GoDuration;
import io.tideline.core.settings.RawSetting;
import io.tideline.tikv.Tso;
import java.io.Serializable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All that the sink URI and the config file say.
 *
 * @param commitInterval the least time between two commits of rows to one table
 * @param syncpoints null if there are none
 * @param effective by key, given or default, without secrets
 */
public record IcebergSettings(
    CatalogSettings catalog,
    Duration commitInterval,
    @Nullable Syncpoints syncpoints,
    UpkeepSettings upkeep,
    List<Layout> layouts,
    TableRules rules,
    List<String> notes,
    Map<String, String> effective)
    implements Serializable {

  public record Syncpoints(Duration interval, Duration retention) implements Serializable {
    /** The first multiple of the interval that lies after a timestamp. */
    public long after(long ts) {
      return Tso.of((Tso.millis(ts) / interval.toMillis() + 1) * interval.toMillis(), 0);
    }
  }

  /**
   * @param afterCommits a table is compacted after so many commits
   * @param interval or so long after a commit, if that comes first
   * @param tagRetention how long syncpoints stay, even after the feed has ceased to make them
   */
  public record UpkeepSettings(
      boolean enabled,
      int afterCommits,
      Duration interval,
      Duration snapshotRetention,
      Duration tagRetention,
      Duration orphanAge)
      implements Serializable {}

  public record Layout(TableFilter matcher, TableLayout layout) implements Serializable {}

  public static IcebergSettings parse(String sinkUri, SinkConfig config) {
    IcebergUri uri = IcebergUri.parse(sinkUri);
    List<String> notes = new ArrayList<>();
    if (config.rules().dispatchers().stream().anyMatch(Dispatcher::isForKafka)) {
      notes.add("The topics and partitions in sink.dispatchers have no effect here.");
    }
    if (config.rules().eventFilters().stream().anyMatch(IcebergSettings::filtersDdl)) {
      throw new IllegalArgumentException(
          "filter.event-filters cannot keep a DDL from Iceberg tables, whose snapshots equal TiDB's. Remove ignore-sql, and all but insert, update, delete and 'all dml' from ignore-event.");
    }
    CatalogSettings catalog = CatalogSettings.parse(uri.catalog(), notes);
    Given given = new Given(uri, config, catalog.shown());
    Duration tagRetention = given.atLeast(Parameter.SYNC_POINT_RETENTION, "1s");
    return new IcebergSettings(
        catalog,
        given.atLeast(Parameter.COMMIT_INTERVAL, "0s"),
        given.get(Parameter.SYNC_POINT).flag()
            ? new Syncpoints(given.atLeast(Parameter.SYNC_POINT_INTERVAL, "1s"), tagRetention)
            : null,
        new UpkeepSettings(
            given.get(Parameter.UPKEEP).flag(),
            given.get(Parameter.COMPACT_AFTER_COMMITS).positive(1_000_000),
            given.atLeast(Parameter.UPKEEP_INTERVAL, "1s"),
            given.atLeast(Parameter.SNAPSHOT_RETENTION, "1s"),
            tagRetention,
            given.atLeast(Parameter.ORPHAN_AGE, "1s")),
        config.entries().stream()
            .map(entry -> new Layout(entry.matcher(), TableLayout.parse(entry)))
            .toList(),
        config.rules(),
        notes,
        given.effective);
  }

  /** The first entry that matches decides. */
  public TableLayout layoutOf(TableName source) {
    return layouts.stream()
        .filter(entry -> entry.matcher().matches(source.database(), source.table()))
        .map(Layout::layout)
        .findFirst()
        .orElse(TableLayout.DEFAULT);
  }

  private static boolean filtersDdl(EventFilter filter) {
    return !filter.statements().isEmpty()
        || !Set.of("insert", "update", "delete", "all dml").containsAll(filter.events());
  }

  /** The URI comes before the file. */
  private record Given(IcebergUri uri, SinkConfig config, Map<String, String> effective) {
    RawSetting get(Parameter parameter) {
      RawSetting setting =
          Stream.of(uri.own().get(parameter.inUri), config.values().get(parameter.key()))
              .filter(one -> one != null && !one.value().isEmpty())
              .findFirst()
              .orElse(new RawSetting(parameter.fallback, parameter.key()));
      effective.put(parameter.key(), setting.value());
      return setting;
    }

    Duration atLeast(Parameter parameter, String least) {
      RawSetting setting = get(parameter);
      Duration length;
      try {
        length = GoDuration.parse(setting.value().strip());
      } catch (IllegalArgumentException e) {
        length = Duration.ofSeconds(-1);
      }
      if (length.compareTo(GoDuration.parse(least)) < 0) {
        throw setting.error(
            "must be a duration of at least \"%s\", such as \"%s\""
                .formatted(least, parameter.fallback));
      }
      return length;
    }
  }
}
