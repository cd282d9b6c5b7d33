package io.tideline.tikv.kv;

import com.google.protobuf.ByteString;
import io.tideline.tikv.KeyRange;
import io.tideline.tikv.cluster.TikvCluster;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads single keys, as TiDB's own point reads do. Calls block; not thread-safe. */
public final class PointReader {
  private final TikvCluster cluster;
  private final RegionCaller regions;

  public PointReader(TikvCluster cluster) {
    this.cluster = cluster;
    regions = new RegionCaller(cluster, new RegionCache());
  }

  /** The value at a version that GC has not reached; null if there is none. */
  public byte @Nullable [] get(byte[] key, long version) {
    ByteString start = ByteString.copyFrom(key);
    List<SnapshotScanner.Pair> pairs =
        new SnapshotScanner(cluster, version, regions)
            .page(new KeyRange(start, KeyRange.successor(start)), 1)
            .pairs();
    return pairs.isEmpty() ? null : pairs.get(0).value();
  }
}
