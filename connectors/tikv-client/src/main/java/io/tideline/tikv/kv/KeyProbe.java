package io.tideline.tikv.kv;

import com.google.protobuf.ByteString;
import io.tideline.proto.Kvrpcpb;
import io.tideline.proto.Kvrpcpb.MvccGetByKeyResponse;
import io.tideline.proto.Kvrpcpb.ScanResponse;
import io.tideline.tikv.KeyRange;
import io.tideline.tikv.TikvException;
import io.tideline.tikv.cluster.TikvCluster;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Looks at single keys as they are now. It needs no safe point and waits for no lock. */
public final class KeyProbe {
  /** The largest unsigned version. */
  private static final long NEWEST = -1;

  private final RegionCaller regions;

  public KeyProbe(TikvCluster cluster) {
    regions = new RegionCaller(cluster);
  }

  /** The first committed key above the start of a bounded range. Blocks. */
  public @Nullable ByteString firstKey(KeyRange range) {
    KeyRange rest = range.requireBounded().from(KeyRange.successor(range.start()));
    while (!rest.isEmpty()) {
      RegionCaller.Reply<ScanResponse> reply = scanOne(rest);
      ScanResponse response = reply.response();
      if (response.hasError()
          || response.getPairsList().stream().anyMatch(Kvrpcpb.KvPair::hasError)) {
        throw new TikvException("TiKV refused to show the first key of a range.");
      }
      if (response.getPairsCount() > 0) {
        return response.getPairs(0).getKey();
      }
      rest = rest.from(rest.intersect(reply.region()).end());
    }
    return null;
  }

  /**
   * The ts of the key's newest ingested version. No transaction commits at its own start ts, but
   * TiKV's importer writes its values so. TiKV reads all of the key's versions for this. Blocks.
   */
  public OptionalLong ingestedAt(ByteString key) {
    MvccGetByKeyResponse response =
        regions
            .call(
                key,
                (store, context, region) ->
                    store.mvccGetByKey(
                        Kvrpcpb.MvccGetByKeyRequest.newBuilder()
                            .setContext(context)
                            .setKey(key)
                            .build()),
                MvccGetByKeyResponse::hasRegionError)
            .response();
    if (!response.getError().isEmpty()) {
      throw new TikvException("TiKV refused to list the versions of a key.");
    }
    return response.getInfo().getWritesList().stream()
        .filter(write -> write.getType() == Kvrpcpb.Op.PUT)
        .filter(write -> write.getStartTs() == write.getCommitTs())
        .mapToLong(Kvrpcpb.MvccWrite::getCommitTs)
        .max();
  }

  private RegionCaller.Reply<ScanResponse> scanOne(KeyRange range) {
    return regions.scan(
        range,
        request ->
            request
                .setVersion(NEWEST)
                .setKeyOnly(true)
                .setLimit(1)
                .getContextBuilder()
                .setIsolationLevel(Kvrpcpb.IsolationLevel.RC));
  }
}
