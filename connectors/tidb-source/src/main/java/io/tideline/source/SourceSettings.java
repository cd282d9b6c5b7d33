package io.tideline.source;

import io.tideline.codec.filter.TableSelection;
import io.tideline.tikv.TikvCluster;
import java.io.Serializable;
import java.time.Duration;
import java.util.List;

/**
 * What a feed reads, fixed when its job graph is built.
 *
 * @param epoch PD's time at this submission, which tells it from others of the same feed
 * @param clusterId counts only when no state is restored
 * @param eventStoreBytes the heap that each reader may fill with rows before it spills
 * @param snapshotBytesPerSecond what all readers together may scan from one store
 */
public record SourceSettings(
    String feedId,
    long epoch,
    List<String> pdAddresses,
    long clusterId,
    Extent extent,
    TableSelection tables,
    Duration gcTtl,
    Duration gcRetention,
    long eventStoreBytes,
    long snapshotBytesPerSecond)
    implements Serializable {
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  public TikvCluster connect() {
    return new TikvCluster(pdAddresses, PATIENCE);
  }
}
