package io.tideline.tikv.kv;

import com.google.protobuf.ByteString;
import io.tideline.proto.Kvrpcpb;
import io.tideline.proto.Kvrpcpb.LockInfo;
import io.tideline.proto.Kvrpcpb.ScanLockResponse;
import io.tideline.tikv.KeyRange;
import io.tideline.tikv.TikvException;
import io.tideline.tikv.cluster.TikvCluster;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Finishes the work of dead writers, whose locks would stall feeds and scans. Calls block. */
public final class LockResolver {
  private static final int PAGE = 1024;

  private final TikvCluster cluster;
  private final RegionCaller regions;
  private final TxnStatusChecker transactions;

  public LockResolver(TikvCluster cluster) {
    this.cluster = cluster;
    this.regions = new RegionCaller(cluster);
    this.transactions = new TxnStatusChecker(cluster.pd(), regions);
  }

  /** Clears the range of the locks of ended or expired transactions. Live ones are left alone. */
  public void resolveAbandoned(KeyRange range) {
    KeyRange rest = range;
    long now = cluster.pd().timestamp();
    while (!rest.isEmpty()) {
      RegionCaller.Reply<ScanLockResponse> page = settledLocks(rest, now);
      List<LockInfo> locks = page.response().getLocksList();
      Set<Long> seen = new HashSet<>();
      for (LockInfo lock : locks) {
        boolean holdsFeedBack =
            lock.getLockType() == Kvrpcpb.Op.PUT || lock.getLockType() == Kvrpcpb.Op.DEL;
        if (holdsFeedBack && seen.add(lock.getLockVersion())) {
          resolve(lock, 0);
        }
      }
      ByteString next =
          locks.size() < PAGE
              ? rest.intersect(page.region()).end()
              : KeyRange.successor(locks.get(PAGE - 1).getKey());
      if (next.isEmpty()) {
        // The end of the last region.
        return;
      }
      rest = rest.from(next);
    }
  }

  /** If the lock's transaction has ended, applies that to all its locks in the same region. */
  TxnStatus resolve(LockInfo lock, long readTs) {
    TxnStatus status = transactions.check(lock, readTs);
    if (status instanceof TxnStatus.Ended ended) {
      finish(lock.getKey(), lock.getLockVersion(), ended.commitTs());
      if (lock.getUseAsyncCommit()) {
        finish(lock.getPrimaryLock(), lock.getLockVersion(), ended.commitTs());
      }
    }
    return status;
  }

  /**
   * TiKV fails the whole scan while a prewrite at or below its version is being written, which in a
   * busy region is most of the time. That writer is alive, so look below it.
   */
  private RegionCaller.Reply<ScanLockResponse> settledLocks(KeyRange range, long now) {
    long maxVersion = now;
    while (true) {
      RegionCaller.Reply<ScanLockResponse> page = scanLocks(range, maxVersion);
      if (!page.response().hasError()) {
        return page;
      }
      long inFlight = page.response().getError().getLocked().getLockVersion();
      if (inFlight <= 0 || inFlight > maxVersion) {
        throw new TikvException("TiKV could not list the locks of a region.");
      }
      maxVersion = inFlight - 1;
    }
  }

  private RegionCaller.Reply<ScanLockResponse> scanLocks(KeyRange range, long maxVersion) {
    return regions.call(
        range.start(),
        (store, context, region) ->
            store.kvScanLock(
                Kvrpcpb.ScanLockRequest.newBuilder()
                    .setContext(context)
                    .setMaxVersion(maxVersion)
                    .setStartKey(range.start())
                    .setEndKey(range.intersect(region).end())
                    .setLimit(PAGE)
                    .build()),
        ScanLockResponse::hasRegionError);
  }

  private void finish(ByteString keyInRegion, long startTs, long commitTs) {
    Kvrpcpb.ResolveLockRequest.Builder request =
        Kvrpcpb.ResolveLockRequest.newBuilder().setStartVersion(startTs).setCommitVersion(commitTs);
    Kvrpcpb.ResolveLockResponse response =
        regions
            .call(
                keyInRegion,
                (store, context, region) ->
                    store.kvResolveLock(request.setContext(context).build()),
                Kvrpcpb.ResolveLockResponse::hasRegionError)
            .response();
    if (response.hasError()) {
      throw new TikvException("TiKV could not resolve the locks of transaction " + startTs + ".");
    }
  }
}
