package io.tideline.tikv.pd;

import com.google.protobuf.ByteString;
import io.grpc.MethodDescriptor;
import io.grpc.stub.ClientCalls;
import io.tideline.proto.Etcd;
import io.tideline.proto.KVGrpc;
import io.tideline.proto.Pdpb;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The key-value store that PD serves on its client port. Calls block. Thread-safe. */
public final class PdStore {
  /**
   * @param revision changes with each write
   */
  public record Value(String text, long revision) {
    public static final Value ABSENT = new Value("", 0);
  }

  private final PdLeader leader;

  PdStore(PdLeader leader) {
    this.leader = leader;
  }

  public Value read(String key) {
    return range(Etcd.RangeRequest.newBuilder().setKey(ByteString.copyFromUtf8(key))).stream()
        .map(stored -> new Value(stored.getValue().toStringUtf8(), stored.getModRevision()))
        .findAny()
        .orElse(Value.ABSENT);
  }

  /**
   * Writes the key unless it has changed since it was read, and returns whether it did. A write
   * whose answer was lost is retried, and so can return false although it took effect.
   *
   * @param text null to delete the key
   */
  public boolean replace(String key, Value read, @Nullable String text) {
    ByteString name = ByteString.copyFromUtf8(key);
    Etcd.TxnRequest.Builder request = Etcd.TxnRequest.newBuilder();
    request
        .addCompareBuilder()
        .setKey(name)
        .setTarget(Etcd.Compare.CompareTarget.MOD)
        .setModRevision(read.revision);
    if (text == null) {
      request.addSuccessBuilder().getRequestDeleteRangeBuilder().setKey(name);
    } else {
      request
          .addSuccessBuilder()
          .getRequestPutBuilder()
          .setKey(name)
          .setValue(ByteString.copyFromUtf8(text));
    }
    return call(KVGrpc.getTxnMethod(), request.build()).getSucceeded();
  }

  /** Reads the keys under a path that ends in a slash. */
  List<Etcd.KeyValue> list(String directory) {
    return range(
        Etcd.RangeRequest.newBuilder()
            .setKey(ByteString.copyFromUtf8(directory))
            .setRangeEnd(ByteString.copyFromUtf8(directory.replaceFirst("/$", "0"))));
  }

  private List<Etcd.KeyValue> range(Etcd.RangeRequest.Builder request) {
    return call(KVGrpc.getRangeMethod(), request.build()).getKvsList();
  }

  private <Q, R> R call(MethodDescriptor<Q, R> method, Q request) {
    return leader.call(
        (pd, header) ->
            ClientCalls.blockingUnaryCall(pd.getChannel(), method, pd.getCallOptions(), request),
        response -> Pdpb.ResponseHeader.getDefaultInstance());
  }
}
