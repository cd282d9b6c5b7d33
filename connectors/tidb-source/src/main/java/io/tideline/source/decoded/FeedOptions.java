package io.tideline.source.decoded;

import static org.apache.flink.configuration.ConfigOptions.key;

import io.tideline.codec.filter.TableFilter;
import io.tideline.codec.filter.TableSelection;
import io.tideline.source.ReadRange;
import io.tideline.source.SourceSettings;
import io.tideline.source.StartOptions;
import io.tideline.tikv.ClusterAccess;
import io.tideline.tikv.TikvCluster;
import io.tideline.tikv.TlsFiles;
import java.time.Duration;
import java.util.ArrayList;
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
  private static final ConfigOption<Duration> GC_TTL =
      key("gc-ttl").durationType().noDefaultValue();
  private static final ConfigOption<Duration> GC_RETENTION =
      key("gc-retention").durationType().defaultValue(Duration.ofMinutes(10));
  private static final ConfigOption<MemorySize> EVENT_STORE_MEMORY =
      key("event-store-memory").memoryType().defaultValue(MemorySize.ofMebiBytes(64));
  private static final ConfigOption<MemorySize> EVENT_STORE_DISK =
      key("event-store-disk")
          .memoryType()
          .defaultValue(new MemorySize(SourceSettings.DEFAULT_EVENT_STORE_DISK_BYTES));
  private static final ConfigOption<MemorySize> SNAPSHOT_RATE =
      key("snapshot-rate").memoryType().defaultValue(MemorySize.ofMebiBytes(32));
  private static final ConfigOption<String> CA = text("ca");
  private static final ConfigOption<String> CERT = text("cert");
  private static final ConfigOption<String> KEY = text("key");
  private static final ConfigOption<String> HOST_MAPPING = text("host-mapping");

  public static final List<ConfigOption<?>> OPTIONAL =
      List.of(
          STARTUP,
          FEED_ID,
          GC_TTL,
          GC_RETENTION,
          CA,
          CERT,
          KEY,
          HOST_MAPPING,
          INVALID_TIME_AS_NULL,
          IGNORE_DDL_ROW_CHANGES,
          EVENT_STORE_MEMORY,
          EVENT_STORE_DISK,
          SNAPSHOT_RATE);

  private static final Duration PATIENCE = Duration.ofSeconds(10);
  private static final Duration MIN_TTL = Duration.ofMinutes(1);
  private static final Duration NAMELESS_TTL = Duration.ofMinutes(10);
  private static final Duration NAMED_TTL = Duration.ofHours(24);

  private static final int MAX_ID_LENGTH = 128;
  private static final Pattern PD_ADDRESS =
      Pattern.compile("(?i)(?:(https?)://)?((?:[\\w.-]+|\\[[\\p{XDigit}:.]+]):(\\d{1,5}))/?");

  private static final Pattern HOST_PAIR = Pattern.compile("([\\w.-]+)\\s*:\\s*([\\w.-]+)");

  private final ClusterAccess access;
  private final ReadRange.Startup startup;
  private final @Nullable String feedId;
  private final Duration gcTtl;
  private final Duration gcRetention;
  private final long eventStoreBytes;
  private final long eventStoreDiskBytes;
  private final long snapshotRate;
  private final Leniency leniency;

  /**
   * @throws IllegalArgumentException naming the option that is wrong
   */
  public FeedOptions(ReadableConfig given) {
    access = access(given);
    startup = startup(given.get(STARTUP));
    feedId = given.getOptional(FEED_ID).map(FeedOptions::feedId).orElse(null);
    gcTtl = given.getOptional(GC_TTL).orElse(feedId == null ? NAMELESS_TTL : NAMED_TTL);
    check(gcTtl.compareTo(MIN_TTL) >= 0, GC_TTL, "must be at least 1 min");
    gcRetention = given.get(GC_RETENTION);
    eventStoreBytes = given.get(EVENT_STORE_MEMORY).getBytes();
    eventStoreDiskBytes = bytes(given, EVENT_STORE_DISK, "1mb");
    snapshotRate = bytes(given, SNAPSHOT_RATE, "1kb");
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
    try (TikvCluster cluster = new TikvCluster(access, PATIENCE)) {
      long now = cluster.pd().timestamp();
      SourceSettings settings =
          new SourceSettings(
              feedId != null ? feedId : DecodedSource.uniqueFeedId(),
              now,
              access,
              cluster.pd().clusterId(),
              new ReadRange(startup, now, ReadRange.ENDLESS),
              tables,
              gcTtl,
              gcRetention,
              eventStoreBytes,
              eventStoreDiskBytes,
              snapshotRate,
              StartOptions.plain());
      return new DecodedSource<>(settings, format, eventTime);
    }
  }

  /** With the tables that have no key: a changelog needs none. */
  public <T> Source<T, ?, ?> source(
      TableFilter tables, TableFormat.Factory<T> format, boolean eventTime) {
    return source(new TableSelection(tables, true), format, eventTime);
  }

  private static ClusterAccess access(ReadableConfig given) {
    String ca = given.get(CA);
    String cert = given.get(CERT);
    String key = given.get(KEY);
    check((cert == null) == (key == null), CERT, "and key must be given together");
    check(ca != null || cert == null, CERT, "needs ca, too");

    List<String> addresses = new ArrayList<>();
    for (String member : given.get(PD_ADDRESSES).split(",", -1)) {
      Matcher address = PD_ADDRESS.matcher(member.strip());
      check(
          address.matches() && Integer.parseInt(address.group(3)) <= 0xffff,
          PD_ADDRESSES,
          "must list PD members as host:port, such as pd1:2379,pd2:2379");
      check(
          ca != null || !"https".equalsIgnoreCase(address.group(1)),
          PD_ADDRESSES,
          "uses https, which needs the option ca");
      addresses.add(address.group(2));
    }
    return new ClusterAccess(
        List.copyOf(addresses),
        ca == null ? null : new TlsFiles(ca, cert, key),
        hostMapping(given.getOptional(HOST_MAPPING).orElse("")));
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
    check(
        id.length() <= MAX_ID_LENGTH && id.matches("[a-zA-Z0-9]+(-[a-zA-Z0-9]+)*"),
        FEED_ID,
        "must be up to %d letters and digits, with single hyphens between them"
            .formatted(MAX_ID_LENGTH));
    return id;
  }

  private static long bytes(ReadableConfig given, ConfigOption<MemorySize> option, String least) {
    check(
        given.get(option).compareTo(MemorySize.parse(least)) >= 0,
        option,
        "must be at least " + least);
    return given.get(option).getBytes();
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
