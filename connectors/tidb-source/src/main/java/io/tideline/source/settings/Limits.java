package io.tideline.source.settings;

import io.tideline.core.settings.GoDuration;
import java.io.Serializable;
import java.time.Duration;
import org.apache.flink.configuration.MemorySize;

/**
 * How long a feed may hold GC back, and what it may use.
 *
 * @param eventStoreBytes the heap that each reader may fill with rows before it spills
 * @param eventStoreDiskBytes what each may spill
 * @param snapshotBytesPerSecond the most that all readers together scan from one store
 * @param snapshotSlice how long existing rows are read at one timestamp
 * @param tableMetrics whether each table has metrics of its own
 */
public record Limits(
    Duration gcTtl,
    Duration gcRetention,
    long eventStoreBytes,
    long eventStoreDiskBytes,
    long snapshotBytesPerSecond,
    Duration snapshotSlice,
    boolean tableMetrics)
    implements Serializable {
  public static final String GC_TTL = "gc-ttl";
  public static final String GC_RETENTION = "gc-retention";
  public static final String EVENT_STORE_MEMORY = "event-store-memory";
  public static final String EVENT_STORE_DISK = "event-store-disk";
  public static final String SNAPSHOT_RATE = "snapshot-rate";
  public static final String SNAPSHOT_SLICE = "snapshot-slice";
  public static final String TABLE_METRICS = "table-metrics";

  /** One entry point's spelling of the values. Every spelling takes the fallbacks given here. */
  public interface Reader {
    Duration duration(String key, String fallback);

    long bytes(String key, String fallback);

    default boolean isSet(String key) {
      return false;
    }

    RuntimeException tooSmall(String key, String least);
  }

  /** What a feed has if nothing is set. */
  public static final Limits DEFAULTS =
      read(
          new Reader() {
            @Override
            public Duration duration(String key, String fallback) {
              return GoDuration.parse(fallback);
            }

            @Override
            public long bytes(String key, String fallback) {
              return MemorySize.parseBytes(fallback);
            }

            @Override
            public RuntimeException tooSmall(String key, String least) {
              return new IllegalStateException("The default of " + key + " is below " + least);
            }
          });

  public static Limits read(Reader given) {
    return new Limits(
        // A shorter one could run out between two renewals.
        duration(given, GC_TTL, "24h", "1m"),
        duration(given, GC_RETENTION, "10m", "0s"),
        bytes(given, EVENT_STORE_MEMORY, "64mb", "0b"),
        bytes(given, EVENT_STORE_DISK, "8gb", "1mb"),
        bytes(given, SNAPSHOT_RATE, "256mb", "1kb"),
        duration(given, SNAPSHOT_SLICE, "5m", "100ms"),
        given.isSet(TABLE_METRICS));
  }

  public static Duration duration(Reader given, String key, String fallback, String least) {
    Duration duration = given.duration(key, fallback);
    if (duration.compareTo(GoDuration.parse(least)) < 0) {
      throw given.tooSmall(key, least);
    }
    return duration;
  }

  private static long bytes(Reader given, String key, String fallback, String least) {
    long bytes = given.bytes(key, fallback);
    if (bytes < MemorySize.parseBytes(least)) {
      throw given.tooSmall(key, least);
    }
    return bytes;
  }
}
