package io.tideline.simulator.mvcc;

import com.google.protobuf.ByteString;
import io.tideline.proto.Kvrpcpb.LockInfo;
import io.tideline.proto.Kvrpcpb.Op;

/** A lock on one key. */
public record Lock(
    ByteString key, Committer owner, Mutation mutation, long minCommitTs, long generation) {
  public long startTs() {
    return owner.startTs();
  }

  public boolean isPrimary() {
    return key.equals(owner.primary());
  }

  public boolean isPessimistic() {
    return mutation.op() == Op.PESSIMISTIC_LOCK;
  }

  public boolean isAsync() {
    return owner.isAsync() && !isPessimistic() && (isPrimary() || !owner.fallsBack());
  }

  public LockInfo info() {
    LockInfo.Builder info =
        LockInfo.newBuilder()
            .setKey(key)
            .setPrimaryLock(owner.primary())
            .setLockVersion(startTs())
            .setLockTtl(owner.ttlMillis(key))
            .setTxnSize(owner.size())
            .setLockType(mutation.op())
            .setLockForUpdateTs(owner.forUpdateTs())
            .setUseAsyncCommit(isAsync())
            .setMinCommitTs(minCommitTs);
    if (isAsync() && isPrimary()) {
      info.addAllSecondaries(owner.secondaries());
    }
    return info.build();
  }
}
