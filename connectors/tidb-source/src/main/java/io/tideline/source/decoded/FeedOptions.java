package io.tideline.source.decoded;

import static org.apache.flink.configuration.ConfigOptions.key;

import io.tideline.codec.filter.TableFilter;
import io.tideline.codec.filter.TableSelection;
import io.tideline.codec.schema.TableName;
import io.tideline.core.RunListener;
import io.tideline.core.settings.GoDuration;
import io.tideline.source.settings.Limits;
import io.tideline.source.settings.ReadRange;
import io.tideline.source.settings.SourceSettings;
import io.tideline.source.settings.StartOptions;
import io.tideline.tikv.ClusterAccess;
import io.tideline.tikv.cluster.TikvCluster;
import java.io.Serializable;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.configuration.ReadableConfig;
import org.jspecify.annotations.Nullable;

/** The options that SQL tables, the catalog and Flink CDC's entry points have in common. */
@Internal
public final class FeedOptions {
  public static final ConfigOption<String> PD_ADDRESSES = text("pd-addresses");
  public static final ConfigOption<String> FEED_ID = text("feed-id");
  public static final ConfigOption<Boolean> INVALID_TIME_AS_NULL =
      key("invalid-time-as-null").booleanType().defaultValue(false);
  public static final ConfigOption<Boolean> IGNORE_DDL_ROW_CHANGES =
      key("ignore-ddl-row-changes").booleanType().defaultValue(false);
  private static final ConfigOption<String> STARTUP =
      key("scan.startup.mode").stringType().defaultValue("initial");
  private static final ConfigOption<Boolean> TABLE_METRICS =
      key(Limits.TABLE_METRICS).booleanType().defaultValue(false);
  private static final ConfigOption<String> CA = text("ca");
  private static final ConfigOption<String> CERT = text("cert");
  private static final ConfigOption<String> KEY = text("key");
  private static final ConfigOption<String> HOST_MAPPING = text("host-mapping");

  public static final List<ConfigOption<?>> OPTIONAL =
      List.of(
          STARTUP,
          FEED_ID,
          durationOption(Limits.GC_TTL),
          key(Limits.GC_RETENTION).durationType().defaultValue(Limits.DEFAULTS.gcRetention()),
          CA,
          CERT,
          KEY,
          HOST_MAPPING,
          INVALID_TIME_AS_NULL,
          IGNORE_DDL_ROW_CHANGES,
          sizeOption(Limits.EVENT_STORE_MEMORY, Limits.DEFAULTS.eventStoreBytes()),
          sizeOption(Limits.EVENT_STORE_DISK, Limits.DEFAULTS.eventStoreDiskBytes()),
          sizeOption(Limits.SNAPSHOT_RATE, Limits.DEFAULTS.snapshotBytesPerSecond()),
          key(Limits.SNAPSHOT_SLICE).durationType().defaultValue(Limits.DEFAULTS.snapshotSlice()),
          TABLE_METRICS);

  private static final Duration PATIENCE = Duration.ofSeconds(10);

  /** No one can resume a feed without a name after long, so it lets go of GC sooner. */
  private static final String NAMELESS_TTL = "10m";

  private static final Pattern HOST_PAIR = Pattern.compile("([\\w.-]+)\\s*:\\s*([\\w.-]+)");

  private final ClusterAccess access;
  private final ReadRange.Startup startup;
  private final @Nullable String feedId;
  private final Limits limits;
  private final Leniency leniency;

  /**
   * @throws IllegalArgumentException naming the option that is wrong
   */
  public FeedOptions(ReadableConfig given) {
    access = access(given);
    startup = startup(given.get(STARTUP));
    feedId = given.getOptional(FEED_ID).map(FeedOptions::feedId).orElse(null);
    limits = Limits.read(new LimitOptions(given, feedId != null));
    leniency = new Leniency(given.get(INVALID_TIME_AS_NULL), given.get(IGNORE_DDL_ROW_CHANGES));
  }

  public Leniency leniency() {
    return leniency;
  }

  public boolean isSnapshotOnly() {
    return startup == ReadRange.Startup.SNAPSHOT;
  }

  public CatalogBrowser browse() {
    return new CatalogBrowser(new TikvCluster(access, PATIENCE));
  }

  /**
   * A source for one execution. Its start is fixed here, so that a restart before the first
   * checkpoint does not pick a later one. Nothing is left in PD until it runs.
   *
   * @param eventTime whether it sends watermarks, and gives records their commit time
   */
  public <T> Source<T, ?, ?> source(
      TableSelection tables, TableFormat.Factory<T> format, boolean eventTime) {
    return new DecodedSource<>(settings(tables), format, eventTime);
  }

  /** The rows as they are now, for batch mode. */
  public <T> Source<T, ?, ?> batchSource(TableFilter tables, TableFormat.Factory<T> format) {
    return new BatchSource<>(settings(new TableSelection(tables, true)), format);
  }

  public void requireBounded() {
    check(
        startup != ReadRange.Startup.LATEST,
        STARTUP,
        "cannot be latest-offset in batch mode, which reads only existing rows");
  }

  public Lookups lookupsIn(TableVersion table) {
    return new Lookups(access, new TableName(table.database(), table.info().name()));
  }

  /** What a task opens its own {@link RowLookup} from. */
  public record Lookups(ClusterAccess access, TableName table) implements Serializable {
    public RowLookup open() {
      return new RowLookup(new TikvCluster(access, SourceSettings.PATIENCE), table);
    }
  }

  /** With the tables that have no key: a changelog needs none. */
  public <T> Source<T, ?, ?> source(
      TableFilter tables, TableFormat.Factory<T> format, boolean eventTime) {
    return source(new TableSelection(tables, true), format, eventTime);
  }

  private SourceSettings settings(TableSelection tables) {
    try (TikvCluster cluster = new TikvCluster(access, PATIENCE)) {
      long now = cluster.pd().timestamp();
      return new SourceSettings(
          feedId != null ? feedId : DecodedSource.uniqueFeedId(),
          now,
          access,
          cluster.pd().clusterId(),
          new ReadRange(startup, now, ReadRange.ENDLESS),
          tables,
          limits,
          StartOptions.plain(),
          OptionRemedies.INSTANCE,
          RunListener.None.INSTANCE);
    }
  }

  private static ClusterAccess access(ReadableConfig given) {
    return ClusterAccess.parse(
            given.get(PD_ADDRESSES),
            given.get(CA),
            given.get(CERT),
            given.get(KEY),
            OptionRemedies.ACCESS)
        .mapping(hostMapping(given.getOptional(HOST_MAPPING).orElse("")));
  }

  private static Map<String, String> hostMapping(String pairs) {
    Map<String, String> mapping = new HashMap<>();
    for (String pair : pairs.split(";", -1)) {
      if (!pair.isBlank()) {
        Matcher hosts = HOST_PAIR.matcher(pair.strip());
        check(
            hosts.matches() && mapping.put(hosts.group(1), hosts.group(2)) == null,
            HOST_MAPPING,
            "must map each host once, without ports, as in inner1:outer1;inner2:outer2");
      }
    }
    return Map.copyOf(mapping);
  }

  private static ReadRange.Startup startup(String mode) {
    return switch (mode.strip().toLowerCase(Locale.ROOT)) {
      case "initial" -> ReadRange.Startup.INITIAL;
      case "latest-offset" -> ReadRange.Startup.LATEST;
      case "snapshot" -> ReadRange.Startup.SNAPSHOT;
      default -> throw refusal(STARTUP, "must be initial, latest-offset or snapshot");
    };
  }

  private static String feedId(String id) {
    check(SourceSettings.isFeedId(id), FEED_ID, "must be " + SourceSettings.FEED_ID_RULE);
    return id;
  }

  private record LimitOptions(ReadableConfig given, boolean named) implements Limits.Reader {
    @Override
    public Duration duration(String key, String fallback) {
      return given
          .getOptional(durationOption(key))
          .orElse(GoDuration.parse(key.equals(Limits.GC_TTL) && !named ? NAMELESS_TTL : fallback));
    }

    @Override
    public long bytes(String key, String fallback) {
      return given.get(sizeOption(key, MemorySize.parseBytes(fallback))).getBytes();
    }

    @Override
    public boolean isSet(String key) {
      return given.get(key(key).booleanType().defaultValue(false));
    }

    @Override
    public RuntimeException tooSmall(String key, String least) {
      return refusal(text(key), "must be at least " + least);
    }
  }

  private static ConfigOption<Duration> durationOption(String name) {
    return key(name).durationType().noDefaultValue();
  }

  private static ConfigOption<MemorySize> sizeOption(String name, long defaultBytes) {
    return key(name).memoryType().defaultValue(new MemorySize(defaultBytes));
  }

  private static void check(boolean good, ConfigOption<?> option, String problem) {
    if (!good) {
      throw refusal(option, problem);
    }
  }

  private static IllegalArgumentException refusal(ConfigOption<?> option, String problem) {
    return new IllegalArgumentException("Option %s %s.".formatted(option.key(), problem));
  }

  private static ConfigOption<String> text(String name) {
    return key(name).stringType().noDefaultValue();
  }
}
