package io.tideline.job.config;

import io.tideline.codec.filter.TableFilter;
import io.tideline.codec.filter.TableSelection;
import io.tideline.kafka.config.ClientProperties;
import io.tideline.kafka.config.GoDuration;
import io.tideline.kafka.config.Parameter;
import io.tideline.kafka.config.RawSetting;
import io.tideline.kafka.config.SinkFile;
import io.tideline.source.table.Decoding;
import java.nio.file.Path;
import java.time.Duration;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.flink.configuration.MemorySize;

/**
 * The settings of {@code --config}, in the layout of TiCDC's changefeed file.
 *
 * @param notes what to warn of, such as keys that were accepted but have no effect
 * @param effective by key, given or default, except for the sink's single values
 */
public record FeedConfig(
    TableSelection tables,
    SinkFile sink,
    NamePatterns patterns,
    Duration gcTtl,
    Duration gcRetention,
    Duration stuckAfter,
    long eventStoreBytes,
    long eventStoreDiskBytes,
    long snapshotBytesPerSecond,
    Decoding decoding,
    List<String> notes,
    Map<String, String> effective) {
  private static final String RULES = "filter.rules";
  private static final String CASE_SENSITIVE = "case-sensitive";
  private static final String FORCE_REPLICATE = "force-replicate";
  private static final String GC_TTL = "gc-ttl";
  private static final String GC_RETENTION = "gc-retention";
  private static final String EVENT_STORE_MEMORY = "event-store-memory";
  private static final String EVENT_STORE_DISK = "event-store-disk";
  private static final String SNAPSHOT_RATE = "snapshot-rate";
  private static final String TIME_ZONE = "time-zone";
  private static final String REDACT = "redact";
  private static final String STUCK_DURATION = "changefeed-error-stuck-duration";
  private static final String IGNORED_TXNS = "filter.ignore-txn-start-ts";

  static final List<String> KEYS =
      List.of(
          RULES,
          CASE_SENSITIVE,
          FORCE_REPLICATE,
          GC_TTL,
          GC_RETENTION,
          EVENT_STORE_MEMORY,
          EVENT_STORE_DISK,
          SNAPSHOT_RATE,
          TIME_ZONE,
          REDACT,
          STUCK_DURATION,
          IGNORED_TXNS);

  public static FeedConfig defaults() {
    return of(new ConfigFile("defaults", ""), new ArrayList<>());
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
    ConfigKeys.check(file, notes);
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
    String compatible = Parameter.TICDC_COMPATIBLE.key();
    if (file.isTrue(compatible) && !file.has(TIME_ZONE)) {
      throw file.error(
          compatible, "needs time-zone: give the zone that the TiCDC servers ran in, their --tz");
    }
    RuleLists lists = new RuleLists(file, caseSensitive, notes);
    return new FeedConfig(
        new TableSelection(filter, file.flag(FORCE_REPLICATE, false)),
        sink(file, lists),
        lists.patterns(RuleLists.written(file, RULES)),
        // A shorter one could run out between two renewals.
        duration(file, GC_TTL, "24h", "1m"),
        duration(file, GC_RETENTION, "10m", "0s"),
        // A shorter one could run out while the job is first deployed.
        duration(file, STUCK_DURATION, "30m", "10s"),
        size(file, EVENT_STORE_MEMORY, "64mb", "0b"),
        size(file, EVENT_STORE_DISK, "8gb", "1mb"),
        size(file, SNAPSHOT_RATE, "32mb", "1kb"),
        new Decoding(
            file.parsed(TIME_ZONE, "UTC", ZoneId::of),
            file.flag(REDACT, true),
            Set.copyOf(file.numbers(IGNORED_TXNS))),
        notes,
        file.effective());
  }

  private static SinkFile sink(ConfigFile file, RuleLists rules) {
    Map<Parameter, RawSetting> values = new EnumMap<>(Parameter.class);
    Map<String, RawSetting> properties = new TreeMap<>();
    for (String key : file.keys()) {
      Parameter.withKey(key)
          .ifPresent(
              parameter ->
                  values.put(parameter, new RawSetting(file.scalar(key), file.place(key))));
      if (key.startsWith(ClientProperties.SECTION)) {
        // A name with dots may be quoted or not.
        String name = key.substring(ClientProperties.SECTION.length()).replace("\"", "");
        if (properties.put(name, new RawSetting(file.scalar(key), file.place(key))) != null) {
          throw file.error(key, "is given twice; keep one");
        }
      }
    }
    return new SinkFile(values, properties, rules.read());
  }

  private static Duration duration(ConfigFile file, String key, String fallback, String least) {
    Duration duration = file.parsed(key, fallback, GoDuration::parse);
    if (duration.compareTo(GoDuration.parse(least)) < 0) {
      throw file.error(key, "must be at least \"" + least + "\"");
    }
    return duration;
  }

  private static long size(ConfigFile file, String key, String fallback, String least) {
    long bytes = file.parsed(key, fallback, MemorySize::parseBytes);
    if (bytes < MemorySize.parseBytes(least)) {
      throw file.error(key, "must be at least \"" + least + "\"");
    }
    return bytes;
  }
}
