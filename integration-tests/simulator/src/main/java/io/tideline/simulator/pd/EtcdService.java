package io.tideline.simulator.pd;

import com.google.protobuf.ByteString;
import io.grpc.Status;
import io.grpc.stub.StreamObserver;
import io.tideline.proto.Etcd;
import io.tideline.proto.KVGrpc;
import io.tideline.simulator.core.Calls;
import io.tideline.simulator.core.Simulation;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * The part of PD's own store that holds members' versions, import tasks and service safe points,
 * expired ones included; and the keys that clients write.
 */
public final class EtcdService extends KVGrpc.KVImplBase {
  private final Simulation simulation;
  private final PlacementDriver pd;

  public EtcdService(Simulation simulation, PlacementDriver pd) {
    this.simulation = simulation;
    this.pd = pd;
  }

  @Override
  public void range(Etcd.RangeRequest request, StreamObserver<Etcd.RangeResponse> out) {
    Calls.answer(simulation, out, () -> list(request));
  }

  @Override
  public void txn(Etcd.TxnRequest request, StreamObserver<Etcd.TxnResponse> out) {
    Calls.answer(
        simulation, out, () -> Etcd.TxnResponse.newBuilder().setSucceeded(write(request)).build());
  }

  /** An absent key has the revision zero. */
  private boolean write(Etcd.TxnRequest request) {
    requireUp();
    for (Etcd.Compare compare : request.getCompareList()) {
      Etcd.KeyValue stored =
          pd.written.getOrDefault(
              compare.getKey().toStringUtf8(), Etcd.KeyValue.getDefaultInstance());
      if (compare.getTarget() != Etcd.Compare.CompareTarget.MOD) {
        throw Status.UNIMPLEMENTED.asRuntimeException();
      }
      if (stored.getModRevision() != compare.getModRevision()) {
        return false;
      }
    }

    for (Etcd.RequestOp operation : request.getSuccessList()) {
      if (operation.hasRequestPut()) {
        Etcd.PutRequest put = operation.getRequestPut();
        pd.put(put.getKey().toStringUtf8(), put.getValue().toStringUtf8());
      } else {
        pd.written.remove(operation.getRequestDeleteRange().getKey().toStringUtf8());
      }
    }
    return true;
  }

  private void requireUp() {
    if (pd.isDown()) {
      throw Status.UNAVAILABLE.withDescription("PD is down").asRuntimeException();
    }
  }

  private Etcd.RangeResponse list(Etcd.RangeRequest request) {
    requireUp();
    NavigableMap<String, Etcd.KeyValue.Builder> stored = new TreeMap<>();
    for (SafePoints.Entry entry : pd.safePoints.stored()) {
      stored.put(
          "/pd/%d/gc/safe_point/service/%s".formatted(Simulation.CLUSTER_ID, entry.service()),
          valueOf(
                  "{\"service_id\":\"%s\",\"expired_at\":%d,\"safe_point\":%s}"
                      .formatted(
                          entry.service(),
                          entry.expiresAt(),
                          Long.toUnsignedString(entry.safePoint())))
              .setCreateRevision(entry.createRevision()));
    }
    for (int member = 0; member < pd.members.size(); member++) {
      stored.put(
          "/pd/%d/member/%d/binary_version"
              .formatted(Simulation.CLUSTER_ID, pd.members.get(member).getMemberId()),
          valueOf(pd.memberVersions.get(member)));
    }
    pd.importTasks.forEach(task -> stored.put("/tidb/brie/import/" + task, valueOf("")));
    Etcd.RangeResponse.Builder response = Etcd.RangeResponse.newBuilder();
    pd.written.forEach((key, value) -> stored.put(key, value.toBuilder()));
    String first = request.getKey().toStringUtf8();
    stored
        .subMap(
            first,
            request.getRangeEnd().isEmpty() ? first + '\0' : request.getRangeEnd().toStringUtf8())
        .forEach((key, value) -> response.addKvs(value.setKey(ByteString.copyFromUtf8(key))));
    return response.build();
  }

  private static Etcd.KeyValue.Builder valueOf(String text) {
    return Etcd.KeyValue.newBuilder().setValue(ByteString.copyFromUtf8(text));
  }
}
