package io.tideline.tikv.feed;

import static org.assertj.core.api.Assertions.assertThat;

import io.grpc.Server;
import io.grpc.Status;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import io.grpc.stub.StreamObserver;
import io.tideline.proto.Cdcpb;
import io.tideline.proto.Cdcpb.ChangeDataEvent;
import io.tideline.proto.Cdcpb.ChangeDataRequest;
import io.tideline.proto.ChangeDataGrpc;
import io.tideline.proto.Metapb;
import io.tideline.proto.PDGrpc;
import io.tideline.proto.Pdpb;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** One region on one server, whose feed says what the test tells it to, right or wrong. */
final class ScriptedCluster implements AutoCloseable {
  volatile long clusterId = 42;

  private final BlockingQueue<ChangeDataRequest> requests = new LinkedBlockingQueue<>();
  private final Server server;
  private volatile StreamObserver<ChangeDataEvent> stream;

  ScriptedCluster() throws IOException {
    InetAddress loopback = InetAddress.getByAddress(new byte[] {127, 0, 0, 1});
    server =
        NettyServerBuilder.forAddress(new InetSocketAddress(loopback, 0))
            .addService(new Pd())
            .addService(new Feed())
            .build()
            .start();
  }

  String address() {
    return "127.0.0.1:" + server.getPort();
  }

  ChangeDataRequest nextRequest() throws InterruptedException {
    ChangeDataRequest request = requests.poll(30, TimeUnit.SECONDS);
    assertThat(request).as("a request of the client").isNotNull();
    return request;
  }

  void send(ChangeDataRequest to, Cdcpb.Row... rows) {
    send(
        to,
        Cdcpb.Event.newBuilder()
            .setEntries(Cdcpb.Entries.newBuilder().addAllEntries(List.of(rows))));
  }

  void fail(ChangeDataRequest to, Cdcpb.Error.Builder error) {
    send(to, Cdcpb.Event.newBuilder().setError(error));
  }

  void resolve(ChangeDataRequest to, long ts) {
    Cdcpb.ResolvedTs.Builder resolved =
        Cdcpb.ResolvedTs.newBuilder()
            .setRequestId(to.getRequestId())
            .addRegions(to.getRegionId())
            .setTs(ts);
    stream.onNext(ChangeDataEvent.newBuilder().setResolvedTs(resolved).build());
  }

  void endStream() {
    stream.onCompleted();
  }

  @Override
  public void close() {
    server.shutdownNow();
  }

  private void send(ChangeDataRequest to, Cdcpb.Event.Builder event) {
    event.setRequestId(to.getRequestId()).setRegionId(to.getRegionId());
    stream.onNext(ChangeDataEvent.newBuilder().addEvents(event).build());
  }

  private static <T> void answer(StreamObserver<T> out, T response) {
    out.onNext(response);
    out.onCompleted();
  }

  private static <T> StreamObserver<T> onEach(Consumer<T> consumer) {
    return new StreamObserver<>() {
      @Override
      public void onNext(T request) {
        consumer.accept(request);
      }

      @Override
      public void onError(Throwable cause) {}

      @Override
      public void onCompleted() {}
    };
  }

  private final class Feed extends ChangeDataGrpc.ChangeDataImplBase {
    @Override
    public StreamObserver<ChangeDataRequest> eventFeedV2(StreamObserver<ChangeDataEvent> out) {
      stream = out;
      return onEach(requests::add);
    }
  }

  private final class Pd extends PDGrpc.PDImplBase {
    @Override
    public void getMembers(
        Pdpb.GetMembersRequest request, StreamObserver<Pdpb.GetMembersResponse> out) {
      answer(
          out,
          Pdpb.GetMembersResponse.newBuilder()
              .setHeader(Pdpb.ResponseHeader.newBuilder().setClusterId(clusterId))
              .setLeader(Pdpb.Member.newBuilder().addClientUrls("http://" + address()))
              .build());
    }

    @Override
    public void getStore(Pdpb.GetStoreRequest request, StreamObserver<Pdpb.GetStoreResponse> out) {
      Metapb.Store.Builder store = Metapb.Store.newBuilder().setId(1).setAddress(address());
      answer(out, Pdpb.GetStoreResponse.newBuilder().setStore(store).build());
    }

    @Override
    public void scanRegions(
        Pdpb.ScanRegionsRequest request, StreamObserver<Pdpb.ScanRegionsResponse> out) {
      if (request.getHeader().getClusterId() != clusterId) {
        out.onError(Status.FAILED_PRECONDITION.asException());
        return;
      }
      Pdpb.Region.Builder region =
          Pdpb.Region.newBuilder()
              .setRegion(Metapb.Region.newBuilder().setId(7))
              .setLeader(Metapb.Peer.newBuilder().setId(8).setStoreId(1));
      answer(out, Pdpb.ScanRegionsResponse.newBuilder().addRegions(region).build());
    }
  }
}
