package io.tideline.tikv.rpc;

import io.grpc.ConnectivityState;
import io.grpc.ManagedChannel;
import io.grpc.Status;
import io.grpc.netty.shaded.io.grpc.netty.NettyChannelBuilder;
import io.grpc.netty.shaded.io.netty.channel.EventLoopGroup;
import io.grpc.netty.shaded.io.netty.channel.nio.NioEventLoopGroup;
import io.grpc.netty.shaded.io.netty.channel.socket.nio.NioSocketChannel;
import io.tideline.tikv.AccessNames;
import io.tideline.tikv.ClusterAccess;
import io.tideline.tikv.Threads;
import io.tideline.tikv.TikvException;
import io.tideline.tikv.tls.CallFailures;
import io.tideline.tikv.tls.Credentials;
import io.tideline.tikv.tls.Rotation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** One gRPC connection per server. Thread-safe. */
public final class Channels implements AutoCloseable {
  /** TiKV never splits a live event, and one can be far above gRPC's default of 4 MiB. */
  private static final int MAX_MESSAGE_BYTES = 256 << 20;

  // gRPC's shared event loop would outlive the job's class loader.
  private final EventLoopGroup network = new NioEventLoopGroup(1, Threads.named("network"));
  private final Map<String, ManagedChannel> byAddress = new HashMap<>();
  private final List<ManagedChannel> retired = new ArrayList<>();
  private final Map<String, Long> losses = new ConcurrentHashMap<>();
  private final Map<String, String> hostMapping;
  private final AccessNames names;
  private final @Nullable Rotation rotation;
  private volatile @Nullable Credentials credentials;
  private boolean closed;

  /** The TLS files are read at the first call, not here. */
  public Channels(ClusterAccess access) {
    hostMapping = access.hostMapping();
    names = access.names();
    rotation = access.tls() == null ? null : new Rotation(access.tls(), names);
  }

  /** Returns the channel to {@code host:port}. Its callbacks must not block. */
  public synchronized ManagedChannel to(String address) {
    if (closed) {
      throw new TikvException("The client is closed.");
    }
    if (rotation != null) {
      use(rotation.current());
    }
    ManagedChannel channel = byAddress.computeIfAbsent(address, this::open);
    if (channel.getState(false) == ConnectivityState.TRANSIENT_FAILURE) {
      // Callers pace their retries; gRPC's own backoff grows to two minutes.
      channel.resetConnectBackoff();
    }
    return channel;
  }

  /** How often a connection to this address has ended. After each, another server may be there. */
  public long losses(String address) {
    return losses.getOrDefault(address, 0L);
  }

  /** Why a call failed, and what to do if a certificate may be the cause. */
  public String explain(Status status) {
    return CallFailures.explain(status, credentials, names);
  }

  @Override
  public synchronized void close() {
    closed = true;
    byAddress.values().forEach(ManagedChannel::shutdownNow);
    retired.forEach(ManagedChannel::shutdownNow);
    network.shutdownGracefully(50, 2_000, TimeUnit.MILLISECONDS).awaitUninterruptibly(3_000);
  }

  /** Running calls and feeds keep their connections: TLS checks certificates only at the start. */
  private void use(Credentials current) {
    if (!current.equals(credentials)) {
      credentials = current;
      retired.removeIf(ManagedChannel::isTerminated);
      byAddress.values().forEach(channel -> retired.add(channel.shutdown()));
      byAddress.clear();
    }
  }

  private ManagedChannel open(String address) {
    NettyChannelBuilder builder =
        NettyChannelBuilder.forTarget("dns:///" + mapped(address))
            // A certificate names the server as its own network knows it.
            .overrideAuthority(address)
            .eventLoopGroup(network)
            .channelType(NioSocketChannel.class)
            .directExecutor()
            .disableRetry()
            .disableServiceConfigLookUp()
            .maxInboundMessageSize(MAX_MESSAGE_BYTES)
            .keepAliveTime(10, TimeUnit.SECONDS)
            .keepAliveTimeout(10, TimeUnit.SECONDS);
    Credentials tls = credentials;
    ManagedChannel channel =
        (tls == null ? builder.usePlaintext() : builder.sslContext(tls.context())).build();
    countLosses(address, channel);
    return channel;
  }

  private String mapped(String address) {
    int port = address.lastIndexOf(':');
    String host = port < 0 ? null : hostMapping.get(address.substring(0, port));
    return host == null ? address : host + address.substring(port);
  }

  private void countLosses(String address, ManagedChannel channel) {
    ConnectivityState state = channel.getState(false);
    if (state != ConnectivityState.SHUTDOWN) {
      channel.notifyWhenStateChanged(
          state,
          () -> {
            if (state == ConnectivityState.READY) {
              losses.merge(address, 1L, Long::sum);
            }
            countLosses(address, channel);
          });
    }
  }
}
