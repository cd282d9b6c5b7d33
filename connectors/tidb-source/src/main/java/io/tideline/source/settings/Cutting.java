package io.tideline.source.settings;

import io.tideline.core.destination.RangeUse;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * Whether large tables are cut into key ranges, which several readers pull.
 *
 * @param leastRegions a table with fewer stays whole; {@link #NEVER} for all
 * @param refusal why the destination takes no ranges; null if it does
 * @param keyGroups Flink's maximum parallelism; not above zero if that is the default
 */
public record Cutting(long leastRegions, @Nullable String refusal, RangeUse use, int keyGroups)
    implements Serializable {
  public static final long NEVER = Long.MAX_VALUE;
  public static final Cutting OFF = new Cutting(NEVER, null, RangeUse.APART, 0);

  public boolean isOn() {
    return leastRegions != NEVER && refusal == null;
  }

  /** Whether the last range, which takes all the rows of an ascending key, is dealt to shards. */
  public boolean hasShards() {
    return use != RangeUse.APART;
  }

  public boolean isJoined() {
    return use == RangeUse.JOINED_FROM_SHARDS;
  }
}
