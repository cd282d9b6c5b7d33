package io.tideline.source;

import io.tideline.codec.filter.TableSelection;
import io.tideline.source.lifecycle.FeedSafePoints;
import io.tideline.tikv.ClusterAccess;
import io.tideline.tikv.TikvCluster;
import io.tideline.tikv.pd.PdClient;
import java.io.Serializable;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * What a feed reads, fixed when its job graph is built.
 *
 * @param epoch PD's time at this submission, which tells it from others of the same feed
 * @param clusterId counts only when no state is restored; {@link #UNKNOWN_CLUSTER} if PD was down
 * @param eventStoreBytes the heap that each reader may fill with rows before it spills
 * @param eventStoreDiskBytes what each may spill
 * @param snapshotBytesPerSecond what all readers together may scan from one store
 */
public record SourceSettings(
    String feedId,
    long epoch,
    ClusterAccess access,
    long clusterId,
    ReadRange extent,
    TableSelection tables,
    Duration gcTtl,
    Duration gcRetention,
    long eventStoreBytes,
    long eventStoreDiskBytes,
    long snapshotBytesPerSecond,
    StartOptions launch)
    implements Serializable {
  public static final long UNKNOWN_CLUSTER = 0;

  public static final long DEFAULT_EVENT_STORE_DISK_BYTES = 8L << 30;

  private static final Duration PATIENCE = Duration.ofSeconds(30);

  /** The same, but a job that turns out to have no state ends with this message, if any. */
  public SourceSettings refusedWithoutState(@Nullable String refusal) {
    return new SourceSettings(
        feedId,
        epoch,
        access,
        clusterId,
        extent,
        tables,
        gcTtl,
        gcRetention,
        eventStoreBytes,
        eventStoreDiskBytes,
        snapshotBytesPerSecond,
        new StartOptions(
            launch.submittedAt(),
            launch.overwrites(),
            launch.stuckAfter(),
            launch.resnapshots(),
            launch.resnapshotFrom(),
            launch.journal(),
            refusal));
  }

  public TikvCluster connect() {
    return new TikvCluster(access, PATIENCE);
  }

  public FeedSafePoints safePoints(PdClient pd) {
    return new FeedSafePoints(pd, feedId, epoch);
  }
}
