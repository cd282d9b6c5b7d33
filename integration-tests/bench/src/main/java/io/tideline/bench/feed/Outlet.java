package io.tideline.bench.feed;

import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.StreamObserver;
import io.tideline.proto.Cdcpb;
import io.tideline.proto.Cdcpb.ChangeDataEvent;
import io.tideline.proto.Cdcpb.ChangeDataRequest;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.BiPredicate;

/** One client's feed stream. It looks after the idle regions itself. */
final class Outlet implements StreamObserver<ChangeDataRequest> {
  private static final Cdcpb.Entries INITIALIZED =
      Cdcpb.Entries.newBuilder()
          .addEntries(Cdcpb.Row.newBuilder().setType(Cdcpb.LogType.INITIALIZED))
          .build();

  private final ServerCallStreamObserver<ChangeDataEvent> out;
  private final BiPredicate<Outlet, ChangeDataRequest> takesAsBusy;
  private final Map<Long, Set<Long>> idleByRequest = new HashMap<>();
  private boolean ended;

  Outlet(StreamObserver<ChangeDataEvent> out, BiPredicate<Outlet, ChangeDataRequest> takesAsBusy) {
    this.out = (ServerCallStreamObserver<ChangeDataEvent>) out;
    this.takesAsBusy = takesAsBusy;
    this.out.setOnCancelHandler(this::onCompleted);
    this.out.setOnReadyHandler(this::wake);
  }

  @Override
  public synchronized void onNext(ChangeDataRequest request) {
    if (request.hasDeregister()) {
      idle(request).remove(request.getRegionId());
      return;
    }
    send(request, Cdcpb.Event.newBuilder().setEntries(INITIALIZED));
    if (!takesAsBusy.test(this, request)) {
      idle(request).add(request.getRegionId());
    }
  }

  @Override
  public void onError(Throwable cause) {
    onCompleted();
  }

  @Override
  public synchronized void onCompleted() {
    ended = true;
    notifyAll();
  }

  synchronized void awaitRoom() throws InterruptedException {
    while (!ended && !out.isReady()) {
      wait();
    }
  }

  void send(ChangeDataRequest to, Cdcpb.Event.Builder event) {
    send(ChangeDataEvent.newBuilder().addEvents(addressed(to, event)));
  }

  static Cdcpb.Event.Builder addressed(ChangeDataRequest to, Cdcpb.Event.Builder event) {
    return event.setRegionId(to.getRegionId()).setRequestId(to.getRequestId());
  }

  /** As TiKV does, in a message for each request id. */
  synchronized void resolveIdle(long ts) {
    idleByRequest.forEach((request, regions) -> resolve(request, regions, ts));
  }

  void resolve(long request, Set<Long> regions, long ts) {
    send(
        ChangeDataEvent.newBuilder()
            .setResolvedTs(
                Cdcpb.ResolvedTs.newBuilder()
                    .setRequestId(request)
                    .addAllRegions(regions)
                    .setTs(ts)));
  }

  private Set<Long> idle(ChangeDataRequest request) {
    return idleByRequest.computeIfAbsent(request.getRequestId(), id -> new LinkedHashSet<>());
  }

  synchronized void send(ChangeDataEvent.Builder message) {
    if (!ended) {
      out.onNext(message.build());
    }
  }

  private synchronized void wake() {
    notifyAll();
  }
}
