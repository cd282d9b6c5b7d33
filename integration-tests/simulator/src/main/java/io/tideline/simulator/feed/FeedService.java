package io.tideline.simulator.feed;

import io.grpc.Context;
import io.grpc.Contexts;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import io.grpc.ServerInterceptors;
import io.grpc.ServerServiceDefinition;
import io.grpc.Status;
import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.StreamObserver;
import io.tideline.proto.Cdcpb.ChangeDataEvent;
import io.tideline.proto.Cdcpb.ChangeDataRequest;
import io.tideline.proto.ChangeDataGrpc;
import io.tideline.simulator.store.Stores;
import java.util.Arrays;

/** One store's {@code cdcpb.ChangeData} service. */
public final class FeedService extends ChangeDataGrpc.ChangeDataImplBase {
  private static final Metadata.Key<String> FEATURES_HEADER =
      Metadata.Key.of("features", Metadata.ASCII_STRING_MARSHALLER);
  private static final Context.Key<String> FEATURES = Context.key("features");

  private final FeedHub hub;
  private final Stores stores;
  private final int store;

  private FeedService(FeedHub hub, Stores stores, int store) {
    this.hub = hub;
    this.stores = stores;
    this.store = store;
  }

  public static ServerServiceDefinition of(FeedHub hub, Stores stores, int store) {
    return ServerInterceptors.intercept(
        new FeedService(hub, stores, store),
        new ServerInterceptor() {
          @Override
          public <Q, R> ServerCall.Listener<Q> interceptCall(
              ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
            return Contexts.interceptCall(
                Context.current().withValue(FEATURES, headers.get(FEATURES_HEADER)),
                call,
                headers,
                next);
          }
        });
  }

  @Override
  public StreamObserver<ChangeDataRequest> eventFeed(StreamObserver<ChangeDataEvent> out) {
    return open(out, false, true);
  }

  @Override
  public StreamObserver<ChangeDataRequest> eventFeedV2(StreamObserver<ChangeDataEvent> out) {
    String features = FEATURES.get();
    boolean known =
        features == null
            || Arrays.stream(features.split(",", -1))
                .allMatch(name -> name.trim().equals("stream-multiplexing"));
    return open(out, features != null, known && hub.settings.offersV2());
  }

  private FeedStream open(
      StreamObserver<ChangeDataEvent> out, boolean multiplexed, boolean implemented) {
    synchronized (hub.simulation) {
      FeedStream stream =
          new FeedStream(hub, store, (ServerCallStreamObserver<ChangeDataEvent>) out, multiplexed);
      hub.streams.add(stream);
      if (stores.down.contains(store)) {
        stream.end(Status.UNAVAILABLE.withDescription("store " + store + " is down"));
      } else if (!implemented) {
        stream.end(Status.UNIMPLEMENTED);
      }
      return stream;
    }
  }
}
