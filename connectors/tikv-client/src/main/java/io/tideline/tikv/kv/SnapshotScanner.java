package io.tideline.tikv.kv;

import com.google.protobuf.ByteString;
import io.tideline.proto.Kvrpcpb;
import io.tideline.proto.Kvrpcpb.ScanResponse;
import io.tideline.tikv.Backoff;
import io.tideline.tikv.KeyRange;
import io.tideline.tikv.TikvCluster;
import io.tideline.tikv.TikvException;
import io.tideline.tikv.Tso;
import java.util.HashSet;
import java.util.Set;
import java.util.function.BiConsumer;

/**
 * Reads what was committed at or below one version. The caller must hold GC back: TiKV serves a
 * collected version without an error. Calls block; not thread-safe.
 */
public final class SnapshotScanner {
  private static final int PAGE = 256;

  private final TikvCluster cluster;
  private final RegionCaller regions;
  private final LockResolver locks;
  private final long version;
  private final Set<Long> committingLater = new HashSet<>();

  public SnapshotScanner(TikvCluster cluster, long version) {
    this.cluster = cluster;
    this.regions = new RegionCaller(cluster);
    this.locks = new LockResolver(cluster);
    this.version = version;
  }

  /** Hands over each key and value of a bounded range once, in key order. */
  public void scan(KeyRange range, BiConsumer<byte[], byte[]> consumer) {
    KeyRange rest = range.requireBounded();
    Backoff backoff = cluster.backoff();
    while (!rest.isEmpty()) {
      RegionCaller.Reply<ScanResponse> page = read(rest);
      ScanResponse response = page.response();
      Kvrpcpb.KeyError obstacle = response.hasError() ? response.getError() : null;
      for (int i = 0; obstacle == null && i < response.getPairsCount(); i++) {
        Kvrpcpb.KvPair pair = response.getPairs(i);
        if (pair.hasError()) {
          obstacle = pair.getError();
        } else {
          consumer.accept(pair.getKey().toByteArray(), pair.getValue().toByteArray());
          rest = rest.from(KeyRange.successor(pair.getKey()));
          backoff = cluster.backoff();
        }
      }
      if (obstacle != null) {
        getPast(obstacle, backoff);
      } else if (response.getPairsCount() < PAGE) {
        ByteString regionEnd = rest.intersect(page.region()).end();
        rest = rest.from(regionEnd);
      }
    }
  }

  private RegionCaller.Reply<ScanResponse> read(KeyRange range) {
    return regions.call(
        range.start(),
        (store, context, region) ->
            store.kvScan(
                Kvrpcpb.ScanRequest.newBuilder()
                    .setContext(
                        context
                            .setPriority(Kvrpcpb.CommandPri.LOW)
                            .setNotFillCache(true)
                            .addAllResolvedLocks(committingLater))
                    .setStartKey(range.start())
                    .setEndKey(range.intersect(region).end())
                    .setVersion(version)
                    .setLimit(PAGE)
                    .build()),
        ScanResponse::hasRegionError);
  }

  private void getPast(Kvrpcpb.KeyError obstacle, Backoff backoff) {
    if (!obstacle.hasLocked()) {
      throw new TikvException("TiKV refused a read at " + Tso.describe(version) + ".");
    }
    long startTs = obstacle.getLocked().getLockVersion();
    if (locks.resolve(obstacle.getLocked(), version) instanceof TxnStatus.Running running) {
      if (running.pushed()) {
        committingLater.add(startTs);
      } else if (!backoff.pause()) {
        throw new TikvException(
            "A read is blocked by running transaction %s. It can go on once that ends."
                .formatted(Tso.describe(startTs)));
      }
    }
  }
}
