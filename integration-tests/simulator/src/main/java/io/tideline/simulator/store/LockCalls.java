package io.tideline.simulator.store;

import com.google.protobuf.ByteString;
import io.tideline.proto.Kvrpcpb;
import io.tideline.proto.Kvrpcpb.Action;
import io.tideline.proto.Kvrpcpb.CheckSecondaryLocksResponse;
import io.tideline.proto.Kvrpcpb.CheckTxnStatusRequest;
import io.tideline.proto.Kvrpcpb.CheckTxnStatusResponse;
import io.tideline.proto.Kvrpcpb.KeyError;
import io.tideline.proto.Kvrpcpb.ScanLockResponse;
import io.tideline.simulator.core.KeyRange;
import io.tideline.simulator.core.Oracle;
import io.tideline.simulator.core.Sent;
import io.tideline.simulator.core.Simulation;
import io.tideline.simulator.mvcc.Lock;
import io.tideline.simulator.mvcc.MvccStore;
import java.util.List;
import java.util.OptionalLong;

/** The calls that find and resolve locks. Like TiKV they obey; a wrong order is a violation. */
record LockCalls(Simulation simulation, MvccStore mvcc, Stores stores) {
  ScanLockResponse scan(Kvrpcpb.ScanLockRequest request, KeyRange region) {
    simulation.checkNotFuture("KvScanLock", request.getMaxVersion());
    ScanLockResponse.Builder response = ScanLockResponse.newBuilder();
    if (stores.prewritingSince != 0 && stores.prewritingSince <= request.getMaxVersion()) {
      simulation.count(Sent.LOCK_SCAN_REFUSED);
      var inMemory = Kvrpcpb.LockInfo.newBuilder().setLockVersion(stores.prewritingSince);
      return response.setError(KeyError.newBuilder().setLocked(inMemory)).build();
    }
    mvcc.locks(region.intersect(new KeyRange(request.getStartKey(), request.getEndKey()))).stream()
        .filter(lock -> Long.compareUnsigned(lock.startTs(), request.getMaxVersion()) <= 0)
        .limit(request.getLimit() > 0 ? request.getLimit() : Long.MAX_VALUE)
        .forEach(lock -> response.addLocks(lock.info()));
    return response.build();
  }

  CheckTxnStatusResponse checkStatus(CheckTxnStatusRequest request) {
    simulation.checkNotFuture("KvCheckTxnStatus", request.getCurrentTs());
    simulation.checkNotFuture("KvCheckTxnStatus", request.getCallerStartTs());
    Lock lock = mvcc.lock(request.getPrimaryKey(), request.getLockTs());
    return (lock == null ? statusWithoutLock(request) : statusOf(lock, request)).build();
  }

  CheckSecondaryLocksResponse checkSecondaries(Kvrpcpb.CheckSecondaryLocksRequest request) {
    CheckSecondaryLocksResponse.Builder response = CheckSecondaryLocksResponse.newBuilder();
    long startTs = request.getStartVersion();
    for (ByteString key : request.getKeysList()) {
      Lock lock = mvcc.lock(key, startTs);
      if (lock == null || lock.isPessimistic()) {
        OptionalLong outcome = mvcc.outcome(key, startTs);
        if (outcome.isEmpty()) {
          rollBackUnwritten(key, startTs);
        }
        return response.clearLocks().setCommitTs(outcome.orElse(0)).build();
      }
      response.addLocks(lock.info());
    }
    return response.build();
  }

  Kvrpcpb.ResolveLockResponse resolve(Kvrpcpb.ResolveLockRequest request, KeyRange region) {
    List<ByteString> keys =
        request.getKeysCount() > 0
            ? request.getKeysList()
            : mvcc.locks(region).stream().map(Lock::key).toList();
    for (ByteString key : keys) {
      Lock lock = mvcc.lock(key, request.getStartVersion());
      if (lock != null) {
        resolve(lock, request.getCommitVersion());
      }
    }
    return Kvrpcpb.ResolveLockResponse.getDefaultInstance();
  }

  private CheckTxnStatusResponse.Builder statusOf(Lock lock, CheckTxnStatusRequest request) {
    CheckTxnStatusResponse.Builder response = CheckTxnStatusResponse.newBuilder();
    Kvrpcpb.LockInfo info = lock.info();
    if (request.getVerifyIsPrimary() && !lock.isPrimary()) {
      return response.setError(
          KeyError.newBuilder()
              .setPrimaryMismatch(Kvrpcpb.PrimaryMismatch.newBuilder().setLockInfo(info)));
    }
    if (!lock.isAsync() || request.getForceSyncCommit()) {
      if (Oracle.millis(lock.startTs()) + info.getLockTtl()
          < Oracle.millis(request.getCurrentTs())) {
        if (lock.isPessimistic() && request.getResolvingPessimisticLock()) {
          checkNotRunning(lock.startTs());
          mvcc.unlock(lock);
          return response.setAction(Action.TTL_EXPIRE_PESSIMISTIC_ROLLBACK);
        }
        resolve(lock, 0);
        return response.setAction(Action.TTL_EXPIRE_ROLLBACK);
      }
      long caller = request.getCallerStartTs();
      if (caller != 0 && lock.minCommitTs() != 0) {
        response.setAction(Action.MIN_COMMIT_TS_PUSHED);
        if (caller >= lock.minCommitTs()) {
          long pushed = Math.max(caller + 1, request.getCurrentTs());
          mvcc.rewriteLock(lock, pushed, false);
          info = info.toBuilder().setMinCommitTs(pushed).build();
        }
      }
    }
    return response.setLockTtl(info.getLockTtl()).setLockInfo(info);
  }

  private CheckTxnStatusResponse.Builder statusWithoutLock(CheckTxnStatusRequest request) {
    CheckTxnStatusResponse.Builder response = CheckTxnStatusResponse.newBuilder();
    OptionalLong outcome = mvcc.outcome(request.getPrimaryKey(), request.getLockTs());
    if (outcome.isPresent()) {
      return response.setCommitVersion(outcome.getAsLong());
    }
    if (!request.getRollbackIfNotExist()) {
      var missing =
          Kvrpcpb.TxnNotFound.newBuilder()
              .setStartTs(request.getLockTs())
              .setPrimaryKey(request.getPrimaryKey());
      return response.setError(KeyError.newBuilder().setTxnNotFound(missing));
    }
    if (request.getResolvingPessimisticLock()) {
      return response.setAction(Action.LOCK_NOT_EXIST_DO_NOTHING);
    }
    rollBackUnwritten(request.getPrimaryKey(), request.getLockTs());
    return response.setAction(Action.LOCK_NOT_EXIST_ROLLBACK);
  }

  private void resolve(Lock lock, long commitTs) {
    long decided = lock.owner().commitTs();
    if (commitTs != decided) {
      simulation.violation(
          "a lock of transaction "
              + lock.startTs()
              + " was resolved with commit ts "
              + commitTs
              + " instead of "
              + decided);
    } else if (commitTs == 0) {
      checkNotRunning(lock.startTs());
    }
    simulation.count(Sent.LOCK_RESOLVED);
    mvcc.resolve(lock, commitTs);
  }

  private void rollBackUnwritten(ByteString key, long startTs) {
    checkNotRunning(startTs);
    mvcc.rollBack(key, startTs);
  }

  private void checkNotRunning(long startTs) {
    if (mvcc.kill(startTs)) {
      simulation.violation("the live transaction " + startTs + " was rolled back");
    }
  }
}
