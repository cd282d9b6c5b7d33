package io.tideline.simulator.store;

import com.google.protobuf.ByteString;
import io.grpc.Status;
import io.grpc.stub.StreamObserver;
import io.tideline.proto.Errorpb;
import io.tideline.proto.Kvrpcpb;
import io.tideline.proto.Kvrpcpb.CheckSecondaryLocksResponse;
import io.tideline.proto.Kvrpcpb.CheckTxnStatusResponse;
import io.tideline.proto.Kvrpcpb.Context;
import io.tideline.proto.Kvrpcpb.GetResponse;
import io.tideline.proto.Kvrpcpb.MvccGetByKeyResponse;
import io.tideline.proto.Kvrpcpb.ResolveLockResponse;
import io.tideline.proto.Kvrpcpb.ScanLockResponse;
import io.tideline.proto.Kvrpcpb.ScanResponse;
import io.tideline.proto.TikvGrpc;
import io.tideline.simulator.core.Calls;
import io.tideline.simulator.core.KeyRange;
import io.tideline.simulator.core.Sent;
import io.tideline.simulator.core.Simulation;
import io.tideline.simulator.mvcc.MvccStore;
import io.tideline.simulator.region.Region;
import io.tideline.simulator.region.Regions;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One store's {@code tikvpb.Tikv} service: checks the region, then hands the call on. */
public final class KvService extends TikvGrpc.TikvImplBase {
  private final Simulation simulation;
  private final MvccStore mvcc;
  private final Regions regions;
  private final Stores stores;
  private final int store;
  private final Reads reads;
  private final LockCalls locks;

  public KvService(
      Simulation simulation, MvccStore mvcc, Regions regions, Stores stores, int store) {
    this.simulation = simulation;
    this.mvcc = mvcc;
    this.regions = regions;
    this.stores = stores;
    this.store = store;
    this.reads = new Reads(simulation, mvcc, stores);
    this.locks = new LockCalls(simulation, mvcc, stores);
  }

  @Override
  public void kvGet(Kvrpcpb.GetRequest request, StreamObserver<GetResponse> out) {
    serve(
        request.getContext(),
        List.of(request.getKey()),
        out,
        error -> GetResponse.newBuilder().setRegionError(error).build(),
        region -> reads.get(request));
  }

  @Override
  public void kvScan(Kvrpcpb.ScanRequest request, StreamObserver<ScanResponse> out) {
    if (request.getContext().getPriority() != Kvrpcpb.CommandPri.LOW
        || !request.getContext().getNotFillCache()) {
      synchronized (simulation) {
        simulation.count(Sent.COSTLY_SCAN_PAGE);
      }
    }
    serve(
        request.getContext(),
        startOf(request.getStartKey()),
        out,
        error -> ScanResponse.newBuilder().setRegionError(error).build(),
        region -> reads.scan(request, region));
  }

  @Override
  public void kvScanLock(Kvrpcpb.ScanLockRequest request, StreamObserver<ScanLockResponse> out) {
    serve(
        request.getContext(),
        startOf(request.getStartKey()),
        out,
        error -> ScanLockResponse.newBuilder().setRegionError(error).build(),
        region -> locks.scan(request, region));
  }

  @Override
  public void kvCheckTxnStatus(
      Kvrpcpb.CheckTxnStatusRequest request, StreamObserver<CheckTxnStatusResponse> out) {
    serve(
        request.getContext(),
        List.of(request.getPrimaryKey()),
        out,
        error -> CheckTxnStatusResponse.newBuilder().setRegionError(error).build(),
        region -> locks.checkStatus(request));
  }

  @Override
  public void kvCheckSecondaryLocks(
      Kvrpcpb.CheckSecondaryLocksRequest request, StreamObserver<CheckSecondaryLocksResponse> out) {
    serve(
        request.getContext(),
        request.getKeysList(),
        out,
        error -> CheckSecondaryLocksResponse.newBuilder().setRegionError(error).build(),
        region -> locks.checkSecondaries(request));
  }

  @Override
  public void kvResolveLock(
      Kvrpcpb.ResolveLockRequest request, StreamObserver<ResolveLockResponse> out) {
    serve(
        request.getContext(),
        request.getKeysList(),
        out,
        error -> ResolveLockResponse.newBuilder().setRegionError(error).build(),
        region -> locks.resolve(request, region));
  }

  @Override
  public void mvccGetByKey(
      Kvrpcpb.MvccGetByKeyRequest request, StreamObserver<MvccGetByKeyResponse> out) {
    serve(
        request.getContext(),
        List.of(request.getKey()),
        out,
        error -> MvccGetByKeyResponse.newBuilder().setRegionError(error).build(),
        region -> reads.versions(request.getKey()));
  }

  private <T> void serve(
      Context context,
      List<ByteString> keys,
      StreamObserver<T> out,
      Function<Errorpb.Error, T> refuse,
      Function<KeyRange, T> handler) {
    Calls.answer(
        simulation,
        out,
        () -> {
          stores.requireUp(store);
          if (context.getClusterId() != 0 && context.getClusterId() != Simulation.CLUSTER_ID) {
            throw Status.INVALID_ARGUMENT
                .withDescription("cluster id mismatch")
                .asRuntimeException();
          }
          Errorpb.Error error = refusal(context, keys);
          if (error != null) {
            simulation.count(Sent.READ_REGION_ERROR);
            return refuse.apply(error);
          }
          T response = handler.apply(regions.byId(context.getRegionId()).range());
          mvcc.publish();
          return response;
        });
  }

  private Errorpb.@Nullable Error refusal(Context context, List<ByteString> keys) {
    int threshold = context.getBusyThresholdMs();
    if (stores.busyReads.take() || (threshold > 0 && stores.readWaitMillis > threshold)) {
      return Regions.busy();
    }
    if (context.getPeer().getStoreId() != store) {
      return Regions.storeNotMatch(context.getPeer().getStoreId(), store);
    }
    Errorpb.Error error = regions.refusal(store, context.getRegionId(), context.getRegionEpoch());
    if (error != null) {
      return error;
    }
    Region region = regions.byId(context.getRegionId());
    return keys.stream()
        .filter(key -> !region.range().contains(key))
        .findFirst()
        .map(key -> Regions.keyNotIn(region, key))
        .orElse(null);
  }

  /** An empty start means the region's own. */
  private static List<ByteString> startOf(ByteString key) {
    return key.isEmpty() ? List.of() : List.of(key);
  }
}
