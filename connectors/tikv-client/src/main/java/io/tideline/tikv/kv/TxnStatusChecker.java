package io.tideline.tikv.kv;

import com.google.protobuf.ByteString;
import io.tideline.proto.Kvrpcpb;
import io.tideline.proto.Kvrpcpb.CheckSecondaryLocksResponse;
import io.tideline.proto.Kvrpcpb.CheckTxnStatusResponse;
import io.tideline.proto.Kvrpcpb.LockInfo;
import io.tideline.tikv.KeyRange;
import io.tideline.tikv.TikvException;
import io.tideline.tikv.Tso;
import io.tideline.tikv.pd.PdClient;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Learns a transaction's fate from its primary key. It ends only those whose TTL has run out. */
final class TxnStatusChecker {
  private final PdClient pd;
  private final RegionCaller regions;

  TxnStatusChecker(PdClient pd, RegionCaller regions) {
    this.pd = pd;
    this.regions = regions;
  }

  /**
   * @param readTs the version of the reader that met the lock, or zero
   */
  TxnStatus check(LockInfo lock, long readTs) {
    long now = pd.timestamp();
    Kvrpcpb.CheckTxnStatusRequest.Builder request =
        Kvrpcpb.CheckTxnStatusRequest.newBuilder()
            .setPrimaryKey(lock.getPrimaryLock())
            .setLockTs(lock.getLockVersion())
            .setCallerStartTs(readTs)
            .setCurrentTs(now)
            .setVerifyIsPrimary(true)
            // Until the lock expires, a missing primary may be a prewrite that is still on its way.
            .setRollbackIfNotExist(expired(lock, now));
    CheckTxnStatusResponse response = askPrimary(request);
    LockInfo primary = response.getLockInfo();
    if (primary.getUseAsyncCommit() && expired(primary, now)) {
      TxnStatus status = askSecondaries(primary);
      if (status != null) {
        return status;
      }
      response = askPrimary(request.setForceSyncCommit(true));
    }
    if (response.hasError() || response.hasLockInfo() || response.getLockTtl() > 0) {
      return new TxnStatus.Running(response.getAction() == Kvrpcpb.Action.MIN_COMMIT_TS_PUSHED);
    }
    return new TxnStatus.Ended(response.getCommitVersion());
  }

  private CheckTxnStatusResponse askPrimary(Kvrpcpb.CheckTxnStatusRequest.Builder request) {
    return regions
        .call(
            request.getPrimaryKey(),
            (store, context, region) -> store.kvCheckTxnStatus(request.setContext(context).build()),
            CheckTxnStatusResponse::hasRegionError)
        .response();
  }

  /**
   * An async commit has committed exactly if all of its keys were prewritten. Returns null if the
   * writer fell back to two phases, where the primary alone decides.
   */
  private @Nullable TxnStatus askSecondaries(LockInfo primary) {
    long commitTs = primary.getMinCommitTs();
    boolean fellBack = false;
    List<ByteString> unchecked = primary.getSecondariesList();
    while (!unchecked.isEmpty()) {
      List<ByteString> keys = unchecked;
      RegionCaller.Reply<CheckSecondaryLocksResponse> reply =
          regions.call(
              keys.get(0),
              (store, context, region) ->
                  store.kvCheckSecondaryLocks(
                      Kvrpcpb.CheckSecondaryLocksRequest.newBuilder()
                          .setContext(context)
                          .setStartVersion(primary.getLockVersion())
                          .addAllKeys(keys.stream().filter(region::contains).toList())
                          .build()),
              CheckSecondaryLocksResponse::hasRegionError);
      CheckSecondaryLocksResponse response = reply.response();
      if (response.hasError()) {
        throw new TikvException(
            "TiKV could not check the locks of transaction " + primary.getLockVersion() + ".");
      }
      KeyRange checked = reply.region();
      unchecked = keys.stream().filter(key -> !checked.contains(key)).toList();
      if (response.getLocksCount() < keys.size() - unchecked.size()) {
        return new TxnStatus.Ended(response.getCommitTs());
      }
      for (LockInfo secondary : response.getLocksList()) {
        fellBack |= !secondary.getUseAsyncCommit();
        commitTs = Math.max(commitTs, secondary.getMinCommitTs());
      }
    }
    return fellBack ? null : new TxnStatus.Ended(commitTs);
  }

  private static boolean expired(LockInfo lock, long now) {
    return Tso.millis(now) - Tso.millis(lock.getLockVersion()) > lock.getLockTtl();
  }
}
