package io.tideline.simulator.feed;

import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.UnknownFieldSet;
import io.grpc.Status;
import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.StreamObserver;
import io.tideline.proto.Cdcpb;
import io.tideline.proto.Cdcpb.ChangeDataEvent;
import io.tideline.proto.Cdcpb.ChangeDataRequest;
import io.tideline.proto.Cdcpb.Event;
import io.tideline.proto.Errorpb;
import io.tideline.simulator.core.Simulation;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One client's stream to one store, and the subscriptions on it. */
final class FeedStream implements StreamObserver<ChangeDataRequest> {
  private static final Pattern SEMVER =
      Pattern.compile("(\\d{1,9})\\.(\\d{1,9})\\.(\\d{1,9})([-+].+)?");
  private static final int NOTIFY_TXN_STATUS = 10;
  private static final int KV_API = 11;
  private static final int FILTER_LOOP = 12;

  record Id(long request, long region) {}

  final int store;
  final boolean multiplexed;
  final Outbox outbox;
  final Map<Id, Subscription> subscriptions = new LinkedHashMap<>();

  private final FeedHub hub;
  private final ServerCallStreamObserver<ChangeDataEvent> out;
  private @Nullable String version;
  private boolean ended;

  FeedStream(
      FeedHub hub, int store, ServerCallStreamObserver<ChangeDataEvent> out, boolean multiplexed) {
    this.hub = hub;
    this.store = store;
    this.out = out;
    this.multiplexed = multiplexed;
    this.outbox = new Outbox(hub.simulation, out);
    out.setOnCancelHandler(() -> end(Status.CANCELLED));
    out.setOnReadyHandler(
        () -> {
          synchronized (hub.simulation) {
            outbox.drain();
          }
        });
  }

  @Override
  public void onNext(ChangeDataRequest request) {
    synchronized (hub.simulation) {
      if (ended) {
        return;
      }
      if (version == null) {
        version = request.getHeader().getTicdcVersion();
      }
      UnknownFieldSet fields = byNumber(request);
      if (fields.hasField(NOTIFY_TXN_STATUS)) {
        hub.simulation.violation("notify_txn_status was sent, on which TiKV panics");
        end(Status.UNAVAILABLE);
      } else if (request.hasDeregister()) {
        deregister(request);
      } else {
        register(request, fields);
      }
    }
  }

  @Override
  public void onError(Throwable cause) {
    end(Status.CANCELLED);
  }

  @Override
  public void onCompleted() {
    end(Status.OK);
  }

  /** Drops every subscription, and whatever was still to be sent. */
  void end(Status status) {
    synchronized (hub.simulation) {
      if (ended) {
        return;
      }
      ended = true;
      List.copyOf(subscriptions.values()).forEach(hub::remove);
      hub.streams.remove(this);
      outbox.discard();
      if (status.isOk()) {
        out.onCompleted();
      } else if (status.getCode() != Status.Code.CANCELLED) {
        out.onError(status.asRuntimeException());
      }
    }
  }

  void send(Id id, Event.Builder event) {
    outbox.send(
        ChangeDataEvent.newBuilder()
            .addEvents(event.setRegionId(id.region).setRequestId(id.request))
            .build());
  }

  void sendError(Id id, Cdcpb.Error error) {
    hub.simulation.count(FeedError.counter(error));
    send(id, Event.newBuilder().setError(error));
  }

  boolean versionAtLeast(int... wanted) {
    Matcher given = SEMVER.matcher(version == null ? "" : version);
    if (!given.matches()) {
      return false;
    }
    int[] parts = new int[3];
    Arrays.setAll(parts, i -> Integer.parseInt(given.group(i + 1)));
    return Arrays.compare(parts, wanted) >= 0;
  }

  private void register(ChangeDataRequest request, UnknownFieldSet fields) {
    Id id = new Id(request.getRequestId(), request.getRegionId());
    long clusterId = request.getHeader().getClusterId();
    Errorpb.Error refusal = hub.regions.refusal(store, id.region, request.getRegionEpoch());
    Cdcpb.Error.Builder error = Cdcpb.Error.newBuilder();
    if (versionAtLeast(5, 3, 0) && clusterId != Simulation.CLUSTER_ID) {
      var mismatch =
          Cdcpb.ClusterIdMismatch.newBuilder()
              .setCurrent(Simulation.CLUSTER_ID)
              .setRequest(clusterId);
      sendError(id, error.setClusterIdMismatch(mismatch).build());
    } else if (fields.hasField(KV_API)) {
      sendError(id, FeedError.COMPATIBILITY.forRegion(id.region));
    } else if (hub.busy.take()) {
      sendError(id, FeedError.SERVER_IS_BUSY.forRegion(id.region));
    } else if (subscriptions.containsKey(id)) {
      sendError(
          id,
          error
              .setDuplicateRequest(Cdcpb.DuplicateRequest.newBuilder().setRegionId(id.region))
              .build());
    } else if (refusal != null) {
      sendError(id, FeedError.of(refusal));
    } else {
      hub.add(new Subscription(hub, this, id, request, fields.hasField(FILTER_LOOP)));
    }
  }

  private void deregister(ChangeDataRequest request) {
    for (Subscription subscription : List.copyOf(subscriptions.values())) {
      Id id = subscription.id;
      if (id.request == request.getRequestId()
          && (request.getRegionId() == 0 || request.getRegionId() == id.region)) {
        subscription.fail(FeedError.REGION_NOT_FOUND.forRegion(id.region));
      }
    }
  }

  /** Shows the fields that the project's own message does not declare. */
  private static UnknownFieldSet byNumber(ChangeDataRequest request) {
    try {
      return UnknownFieldSet.parseFrom(request.toByteString());
    } catch (InvalidProtocolBufferException e) {
      throw new IllegalStateException(e);
    }
  }
}
