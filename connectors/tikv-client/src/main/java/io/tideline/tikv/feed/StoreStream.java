package io.tideline.tikv.feed;

import io.grpc.CallOptions;
import io.grpc.ClientCall;
import io.grpc.Metadata;
import io.grpc.Status;
import io.tideline.proto.Cdcpb;
import io.tideline.proto.Cdcpb.ChangeDataEvent;
import io.tideline.proto.Cdcpb.ChangeDataRequest;
import io.tideline.proto.ChangeDataGrpc;
import io.tideline.tikv.Memcomparable;
import io.tideline.tikv.TikvException;
import io.tideline.tikv.cluster.TikvCluster;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Executor;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One gRPC stream to one store, shared by many registrations. */
final class StoreStream {
  private static final Logger LOG = LoggerFactory.getLogger(StoreStream.class);

  /** TiKV gates its protocol features on this, and needs it in strict semver. */
  private static final String PROTOCOL_VERSION = "8.5.0";

  /** Scans are a resource of the store that all its clients share. */
  private static final int MAX_SCANS = 16;

  private static final int MESSAGES_IN_FLIGHT = 4;

  final String address;
  private final TikvCluster cluster;
  private final long storeId;
  private final FeedCounts counts;
  private final long clusterId;
  private final boolean withoutReplicated;
  private final ClientCall<ChangeDataRequest, ChangeDataEvent> call;
  private final Map<Registration.Id, Registration> sent = new HashMap<>();
  private final Set<Registration> scanning = new HashSet<>();
  private final Set<Registration> waiting = new LinkedHashSet<>();
  private boolean broken;

  StoreStream(
      TikvCluster cluster,
      RegionLocator.Leader store,
      boolean withoutReplicated,
      FeedCounts counts,
      Executor eventThread) {
    this.withoutReplicated = withoutReplicated;
    this.cluster = cluster;
    this.counts = counts;
    address = store.address();
    storeId = store.region().leader().getStoreId();
    clusterId = cluster.pd().clusterId();
    call =
        cluster.store(address).newCall(ChangeDataGrpc.getEventFeedV2Method(), CallOptions.DEFAULT);
    Metadata headers = new Metadata();
    headers.put(
        Metadata.Key.of("features", Metadata.ASCII_STRING_MARSHALLER), "stream-multiplexing");
    call.start(
        new ClientCall.Listener<>() {
          @Override
          public void onMessage(ChangeDataEvent message) {
            eventThread.execute(() -> dispatch(message));
          }

          @Override
          public void onClose(Status status, Metadata trailers) {
            eventThread.execute(() -> onBroken(status));
          }
        },
        headers);
    call.request(MESSAGES_IN_FLIGHT);
  }

  boolean broken() {
    return broken;
  }

  boolean isQueued(Registration registration) {
    return waiting.contains(registration);
  }

  void cancel() {
    call.cancel("The feed has ended.", null);
  }

  List<Registration> registrations() {
    return List.copyOf(sent.values());
  }

  void add(Registration registration) {
    waiting.add(registration);
    sendWaiting();
  }

  /**
   * Drops a registration that TiKV still serves. TiKV answers with an error for its id, which by
   * then matches no registration and is ignored.
   */
  void remove(Registration registration) {
    if (!waiting.remove(registration) && sent.containsKey(registration.id)) {
      call.sendMessage(
          requestFor(registration)
              .setDeregister(ChangeDataRequest.Deregister.getDefaultInstance())
              .build());
      forget(registration);
    }
  }

  private void forget(Registration registration) {
    sent.remove(registration.id);
    scanEnded(registration);
  }

  private void scanEnded(Registration registration) {
    if (scanning.remove(registration)) {
      sendWaiting();
    }
  }

  private void sendWaiting() {
    while (scanning.size() < MAX_SCANS && !waiting.isEmpty()) {
      Registration next = waiting.iterator().next();
      waiting.remove(next);
      scanning.add(next);
      sent.put(next.id, next);
      call.sendMessage(
          requestFor(next)
              .setRegionEpoch(next.region.epoch())
              .setCheckpointTs(next.part.resolvedTs)
              .setStartKey(Memcomparable.encode(next.part.range.start()))
              .setEndKey(Memcomparable.encode(next.part.range.end()))
              .setFilterLoop(withoutReplicated)
              .setExtraOp(ChangeDataRequest.ExtraOp.READ_OLD_VALUE)
              .setRegister(ChangeDataRequest.Register.getDefaultInstance())
              .build());
    }
  }

  private ChangeDataRequest.Builder requestFor(Registration registration) {
    return ChangeDataRequest.newBuilder()
        .setHeader(
            Cdcpb.Header.newBuilder().setClusterId(clusterId).setTicdcVersion(PROTOCOL_VERSION))
        .setRequestId(registration.id.requestId())
        .setRegionId(registration.id.regionId());
  }

  private void dispatch(ChangeDataEvent message) {
    long now = System.nanoTime();
    for (Cdcpb.Event event : message.getEventsList()) {
      Registration target =
          sent.get(new Registration.Id(event.getRequestId(), event.getRegionId()));
      if (target == null) {
        continue;
      }
      if (event.hasError()) {
        forget(target);
        target.subscription.onError(target, event.getError());
      } else if (event.hasResolvedTs()) {
        target.onResolved(event.getResolvedTs(), now);
      } else if (event.hasEntries()) {
        target.onRows(event.getEntries().getEntriesList());
        if (target.initialized()) {
          scanEnded(target);
        }
      }
    }
    Cdcpb.ResolvedTs resolved = message.getResolvedTs();
    for (int i = 0; i < resolved.getRegionsCount(); i++) {
      Registration target =
          sent.get(new Registration.Id(resolved.getRequestId(), resolved.getRegions(i)));
      if (target != null) {
        target.onResolved(resolved.getTs(), now);
      }
    }
    call.request(1);
  }

  private void onBroken(Status status) {
    if (status.getCode() == Status.Code.UNIMPLEMENTED) {
      throw new TikvException.Permanent(
          "The store at %s does not offer multiplexed change feeds. Upgrade TiKV to 7.5 or later."
              .formatted(address));
    }
    String reason = cluster.explain(status);
    LOG.warn("The feed from the store at {} ended; reconnecting. {}", address, reason);
    counts.count(FeedCounts.ErrorKind.STORE);
    // The store may come back as another version, as in a rolling upgrade. Forget it even if this
    // stream had no region, so that its version is checked again.
    cluster.pd().forgetStore(storeId);
    broken = true;
    waiting.addAll(sent.values());
    List<Registration> lost = List.copyOf(waiting);
    waiting.clear();
    sent.clear();
    scanning.clear();
    lost.forEach(registration -> registration.subscription.onStreamBroken(registration, reason));
  }
}
