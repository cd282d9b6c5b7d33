package io.tideline.sql;

import java.util.Set;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.connector.source.lookup.LookupOptions;
import org.apache.flink.table.connector.source.lookup.cache.DefaultLookupCache;
import org.apache.flink.table.connector.source.lookup.cache.LookupCache;
import org.jspecify.annotations.Nullable;

/** Flink's standard options for a lookup join's cache. */
final class LookupCaching {
  static final Set<ConfigOption<?>> OPTIONS =
      Set.of(
          LookupOptions.CACHE_TYPE,
          LookupOptions.PARTIAL_CACHE_MAX_ROWS,
          LookupOptions.PARTIAL_CACHE_EXPIRE_AFTER_WRITE,
          LookupOptions.PARTIAL_CACHE_EXPIRE_AFTER_ACCESS,
          LookupOptions.PARTIAL_CACHE_CACHE_MISSING_KEY);

  private LookupCaching() {}

  static @Nullable LookupCache of(ReadableConfig given) {
    return switch (given.get(LookupOptions.CACHE_TYPE)) {
      case NONE -> null;
      case PARTIAL -> DefaultLookupCache.fromConfig(given);
      case FULL ->
          throw new ValidationException(
              "Option lookup.cache must be NONE or PARTIAL. To keep the whole table in Flink, join it without FOR SYSTEM_TIME.");
    };
  }
}
