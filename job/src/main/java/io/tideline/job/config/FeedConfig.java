package io.tideline.job.config;

import io.tideline.codec.filter.TableFilter;
import io.tideline.codec.filter.TableSelection;
import io.tideline.core.Decoding;
import io.tideline.core.rules.TableRules;
import io.tideline.core.settings.GoDuration;
import io.tideline.source.settings.Cutting;
import io.tideline.source.settings.Limits;
import io.tideline.source.settings.StartOptions;
import java.nio.file.Path;
import java.time.Duration;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.flink.configuration.MemorySize;

/**
 * The settings of {@code --config}, in the layout of TiCDC's changefeed file.
 *
 * @param leastRegions as in {@link Cutting}
 * @param notes what to warn of
 * @param effective by key, given or default, except for the sink's single values
 */
public record FeedConfig(
    TableSelection tables,
    TableRules rules,
    SinkKeys sinkKeys,
    NamePatterns patterns,
    Limits limits,
    long leastRegions,
    Duration stuckAfter,
    Decoding decoding,
    List<String> notes,
    Map<String, String> effective) {
  private static final String RULES = "filter.rules";
  private static final String CASE_SENSITIVE = "case-sensitive";
  private static final String FORCE_REPLICATE = "force-replicate";
  private static final String TICDC_COMPATIBLE = "ticdc-compatible";
  private static final String TIME_ZONE = "time-zone";
  private static final String REDACT = "redact";
  private static final String STUCK_DURATION = "changefeed-error-stuck-duration";
  private static final String IGNORED_TXNS = "filter.ignore-txn-start-ts";

  public static final String ACROSS_NODES = "scheduler.enable-table-across-nodes";
  public static final String REGION_THRESHOLD = "scheduler.region-threshold";

  static final List<String> KEYS =
      List.of(
          RULES,
          CASE_SENSITIVE,
          FORCE_REPLICATE,
          Limits.GC_TTL,
          Limits.GC_RETENTION,
          Limits.EVENT_STORE_MEMORY,
          Limits.EVENT_STORE_DISK,
          Limits.SNAPSHOT_RATE,
          Limits.SNAPSHOT_SLICE,
          Limits.TABLE_METRICS,
          ACROSS_NODES,
          REGION_THRESHOLD,
          TIME_ZONE,
          REDACT,
          STUCK_DURATION,
          IGNORED_TXNS);

  public static FeedConfig defaults() {
    return of(new ConfigFile("defaults", ""), new ArrayList<>());
  }

  /** As the config file would spell them. */
  public String filterRules() {
    return Objects.requireNonNull(effective.get(RULES));
  }

  public static FeedConfig read(Path path) {
    return parse(path.toString(), textOf(path));
  }

  public static String textOf(Path path) {
    return ConfigFile.textOf(path);
  }

  /**
   * @param name what errors call the text
   */
  public static FeedConfig parse(String name, String text) {
    if (text.length() > ConfigLimits.FILE_BYTES) {
      throw ConfigLimits.tooLarge(name);
    }
    ConfigFile file = new ConfigFile(name, text);
    ConfigLimits.check(file);
    return checked(name, file);
  }

  /** For the text of a record, which may be older than the limits. */
  static FeedConfig stored(String name, String text) {
    return checked(name, new ConfigFile(name, text));
  }

  private static FeedConfig checked(String name, ConfigFile file) {
    List<String> notes = new ArrayList<>();
    ConfigKeys.check(file);
    if (file.keys().isEmpty()) {
      notes.add(name + " has no settings, so every table is captured.");
    }
    return of(file, notes);
  }

  private static FeedConfig of(ConfigFile file, List<String> notes) {
    boolean caseSensitive = file.flag(CASE_SENSITIVE, false);
    // TiCDC reads an empty list as everything, too.
    file.effective().put(RULES, "[\"*.*\"]");
    List<String> rules = file.texts(RULES);
    TableFilter filter = file.checked(RULES, () -> TableFilter.parse(rules, caseSensitive));
    if (file.isTrue(TICDC_COMPATIBLE) && !file.has(TIME_ZONE)) {
      throw file.error(
          TICDC_COMPATIBLE,
          "needs time-zone: give the zone that the TiCDC servers ran in, their --tz");
    }
    Decoding decoding =
        new Decoding(
            file.parsed(TIME_ZONE, "UTC", ZoneId::of),
            file.flag(REDACT, true),
            FlagRemedies.INSTANCE);
    RuleLists lists = new RuleLists(file, caseSensitive, decoding, notes);
    TableRules tableRules = lists.read().skipping(file.numbers(IGNORED_TXNS));
    Limits.Reader values = new FileValues(file);
    return new FeedConfig(
        new TableSelection(
            filter,
            file.flag(FORCE_REPLICATE, false),
            file.isTrue(ConfigKeys.BDR_MODE),
            lists.routing()),
        tableRules,
        new SinkKeys(file, caseSensitive),
        lists.patterns(RuleLists.written(file, RULES)),
        Limits.read(values),
        leastRegions(file),
        // A shorter one could run out while the job is first deployed.
        Limits.duration(values, STUCK_DURATION, StartOptions.DEFAULT_STUCK_AFTER, "10s"),
        decoding,
        notes,
        file.effective());
  }

  /** TiCDC's default. */
  private static long leastRegions(ConfigFile file) {
    long threshold = file.count(REGION_THRESHOLD, 100_000);
    return file.flag(ACROSS_NODES, false) ? threshold : Cutting.NEVER;
  }

  private record FileValues(ConfigFile file) implements Limits.Reader {
    @Override
    public Duration duration(String key, String fallback) {
      return file.parsed(key, fallback, GoDuration::parse);
    }

    @Override
    public long bytes(String key, String fallback) {
      return file.parsed(key, fallback, MemorySize::parseBytes);
    }

    @Override
    public boolean isSet(String key) {
      return file.flag(key, false);
    }

    @Override
    public RuntimeException tooSmall(String key, String least) {
      return file.error(key, "must be at least \"" + least + "\"");
    }
  }
}
