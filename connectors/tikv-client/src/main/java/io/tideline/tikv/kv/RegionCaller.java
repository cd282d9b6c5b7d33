package io.tideline.tikv.kv;

import com.google.protobuf.ByteString;
import io.grpc.StatusRuntimeException;
import io.tideline.proto.Kvrpcpb;
import io.tideline.proto.TikvGrpc;
import io.tideline.tikv.Backoff;
import io.tideline.tikv.KeyRange;
import io.tideline.tikv.TikvException;
import io.tideline.tikv.cluster.TikvCluster;
import io.tideline.tikv.pd.Region;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Sends a unary call to the leader of a key's region, through splits, merges and moves. */
final class RegionCaller {
  private static final long CALL_SECONDS = 30;

  /** Builds and sends the request anew at each try, since the region's range may have changed. */
  interface Call<R> {
    R send(TikvGrpc.TikvBlockingStub store, Kvrpcpb.Context.Builder context, KeyRange region);
  }

  /**
   * @param busy whether a store has turned a scan away for being busy, before it was served
   */
  record Reply<R>(R response, KeyRange region, long storeId, boolean busy) {}

  private final TikvCluster cluster;
  private final @Nullable RegionCache cache;

  RegionCaller(TikvCluster cluster) {
    this(cluster, null);
  }

  /**
   * @param cache for point reads, which come back to the same regions and must not wait behind
   *     scans
   */
  RegionCaller(TikvCluster cluster, @Nullable RegionCache cache) {
    this.cluster = cluster;
    this.cache = cache;
  }

  <R> Reply<R> call(ByteString key, Call<R> call, Predicate<R> hasRegionError) {
    Backoff backoff = cluster.backoff();
    String problem = "PD lists no leader for the region";
    do {
      for (Region region : locate(key)) {
        if (cache != null) {
          cache.remove(region);
        }
        long storeId = region.leader().getStoreId();
        String address = cluster.pd().storeAddress(storeId);
        try {
          R response = call.send(stub(address), contextOf(region), region.range());
          if (!hasRegionError.test(response)) {
            if (cache != null) {
              cache.add(region);
            }
            return new Reply<>(response, region.range(), storeId, false);
          }
          problem = "the store at " + address + " refuses region " + region.id();
        } catch (StatusRuntimeException e) {
          cluster.pd().forgetStore(storeId);
          problem = "the store at " + address + " fails with " + cluster.explain(e.getStatus());
        }
      }
    } while (backoff.pause());
    throw new TikvException(
        "TiKV cannot be read: " + problem + ". Check that the stores are up and reachable.");
  }

  /**
   * Scans the part of a range in its first region. All but point reads go at low priority and past
   * the block cache.
   */
  Reply<Kvrpcpb.ScanResponse> scan(KeyRange range, Consumer<Kvrpcpb.ScanRequest.Builder> details) {
    return scan(range, 0, details);
  }

  /**
   * @param busyMillis a longer wait for a thread makes the store refuse, once; zero for no limit
   */
  Reply<Kvrpcpb.ScanResponse> scan(
      KeyRange range, int busyMillis, Consumer<Kvrpcpb.ScanRequest.Builder> details) {
    AtomicBoolean busy = new AtomicBoolean();
    Reply<Kvrpcpb.ScanResponse> reply =
        call(
            range.start(),
            (store, context, region) -> {
              Kvrpcpb.ScanRequest.Builder request =
                  Kvrpcpb.ScanRequest.newBuilder()
                      .setContext(
                          cache != null
                              ? context
                              : context.setPriority(Kvrpcpb.CommandPri.LOW).setNotFillCache(true))
                      .setStartKey(range.start())
                      .setEndKey(range.intersect(region).end());
              details.accept(request);
              request.getContextBuilder().setBusyThresholdMs(busy.get() ? 0 : busyMillis);
              Kvrpcpb.ScanResponse response = store.kvScan(request.build());
              busy.compareAndSet(false, response.getRegionError().hasServerIsBusy());
              return response;
            },
            Kvrpcpb.ScanResponse::hasRegionError);
    return new Reply<>(reply.response, reply.region, reply.storeId, busy.get());
  }

  /** Empty while PD knows no leader. */
  private List<Region> locate(ByteString key) {
    Region known = cache == null ? null : cache.find(key);
    return known != null
        ? List.of(known)
        : cluster.pd().regions(new KeyRange(key, KeyRange.successor(key)), 1);
  }

  private TikvGrpc.TikvBlockingStub stub(String address) {
    return TikvGrpc.newBlockingStub(cluster.store(address))
        .withDeadlineAfter(CALL_SECONDS, TimeUnit.SECONDS);
  }

  private Kvrpcpb.Context.Builder contextOf(Region region) {
    return Kvrpcpb.Context.newBuilder()
        .setClusterId(cluster.pd().clusterId())
        .setRegionId(region.id())
        .setRegionEpoch(region.epoch())
        .setPeer(region.leader());
  }
}
