package io.tideline.simulator;

import com.google.protobuf.ByteString;
import io.grpc.CallOptions;
import io.grpc.ManagedChannel;
import io.grpc.netty.shaded.io.grpc.netty.NettyChannelBuilder;
import io.grpc.stub.ClientCalls;
import io.tideline.proto.Cdcpb;
import io.tideline.proto.Kvrpcpb;
import io.tideline.proto.PDGrpc;
import io.tideline.proto.Pdpb;
import io.tideline.proto.TikvGrpc;
import io.tideline.simulator.core.KeyRange;
import io.tideline.simulator.core.Simulation;
import io.tideline.simulator.encoding.Memcomparable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Speaks to a cluster through bare stubs, with no retries and no judgement of its own. */
final class Wire implements AutoCloseable {
  private static final Pdpb.RequestHeader HEADER =
      Pdpb.RequestHeader.newBuilder().setClusterId(Simulation.CLUSTER_ID).build();

  private final Map<String, ManagedChannel> channels = new HashMap<>();
  private final List<String> members;

  Wire(SimulatedCluster cluster) {
    members = List.of(cluster.pdAddresses().split(",", -1));
  }

  PDGrpc.PDBlockingStub pd() {
    return member(members.size() - 1);
  }

  PDGrpc.PDBlockingStub member(int index) {
    return PDGrpc.newBlockingStub(channel(members.get(index)));
  }

  Pdpb.Timestamp tso(int count) {
    Pdpb.TsoRequest request =
        Pdpb.TsoRequest.newBuilder().setHeader(HEADER).setCount(count).build();
    return ClientCalls.blockingUnaryCall(
            pd().getChannel(), PDGrpc.getTsoMethod(), CallOptions.DEFAULT, request)
        .getTimestamp();
  }

  List<Pdpb.Region> regions(KeyRange range) {
    return pd().scanRegions(
            Pdpb.ScanRegionsRequest.newBuilder()
                .setHeader(HEADER)
                .setStartKey(Memcomparable.encode(range.start()))
                .setEndKey(Memcomparable.encode(range.end()))
                .build())
        .getRegionsList();
  }

  /** Every pair of a range, region by region. */
  List<Kvrpcpb.KvPair> scan(KeyRange range, long version) {
    List<Kvrpcpb.KvPair> pairs = new ArrayList<>();
    ByteString from = range.start();
    for (Pdpb.Region region : regions(range)) {
      pairs.addAll(page(region, new KeyRange(from, range.end()), version, 10_000).getPairsList());
      from = Memcomparable.decode(region.getRegion().getEndKey()).orElse(ByteString.EMPTY);
    }
    return pairs;
  }

  Kvrpcpb.ScanResponse page(Pdpb.Region region, KeyRange range, long version, int limit) {
    return store(region)
        .kvScan(
            Kvrpcpb.ScanRequest.newBuilder()
                .setContext(context(region))
                .setStartKey(range.start())
                .setEndKey(range.end())
                .setVersion(version)
                .setLimit(limit)
                .build());
  }

  TikvGrpc.TikvBlockingStub store(Pdpb.Region region) {
    return TikvGrpc.newBlockingStub(leader(region));
  }

  static Kvrpcpb.Context context(Pdpb.Region region) {
    return Kvrpcpb.Context.newBuilder()
        .setRegionId(region.getRegion().getId())
        .setRegionEpoch(region.getRegion().getRegionEpoch())
        .setPeer(region.getLeader())
        .build();
  }

  /** A stream to the leader of a range's first region. Null features are left out. */
  WireFeed open(KeyRange range, String features) {
    Pdpb.Region region = regions(range).get(0);
    return new WireFeed(leader(region), region.getRegion(), range, features);
  }

  WireFeed open(KeyRange range) {
    return open(range, WireFeed.MULTIPLEXING);
  }

  /** What a new subscription's scans send. */
  List<Cdcpb.Row> changesAfter(KeyRange range, long checkpointTs) {
    List<Cdcpb.Row> rows = new ArrayList<>();
    for (Pdpb.Region region : regions(range)) {
      WireFeed feed =
          new WireFeed(leader(region), region.getRegion(), range, WireFeed.MULTIPLEXING);
      feed.send(feed.request(checkpointTs));
      rows.addAll(feed.scanRows());
      feed.halfClose();
    }
    return rows;
  }

  @Override
  public void close() {
    channels.values().forEach(ManagedChannel::shutdownNow);
  }

  private ManagedChannel leader(Pdpb.Region region) {
    Pdpb.GetStoreRequest.Builder request =
        Pdpb.GetStoreRequest.newBuilder()
            .setHeader(HEADER)
            .setStoreId(region.getLeader().getStoreId());
    return channel(pd().getStore(request.build()).getStore().getAddress());
  }

  private ManagedChannel channel(String address) {
    return channels.computeIfAbsent(
        address,
        target -> NettyChannelBuilder.forTarget("dns:///" + target).usePlaintext().build());
  }
}
