package io.tideline.tikv;

import io.grpc.ConnectivityState;
import io.grpc.ManagedChannel;
import io.grpc.netty.shaded.io.grpc.netty.NettyChannelBuilder;
import io.grpc.netty.shaded.io.netty.channel.EventLoopGroup;
import io.grpc.netty.shaded.io.netty.channel.nio.NioEventLoopGroup;
import io.grpc.netty.shaded.io.netty.channel.socket.nio.NioSocketChannel;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** One gRPC connection per server. Thread-safe. */
public final class Channels implements AutoCloseable {
  /** TiKV never splits a live event, and one can be far above gRPC's default of 4 MiB. */
  private static final int MAX_MESSAGE_BYTES = 256 << 20;

  // gRPC's shared event loop would outlive the job's class loader.
  private final EventLoopGroup network = new NioEventLoopGroup(1, Threads.named("network"));
  private final Map<String, ManagedChannel> byAddress = new HashMap<>();
  private boolean closed;

  /** Returns the channel to {@code host:port}. Its callbacks must not block. */
  public synchronized ManagedChannel to(String address) {
    if (closed) {
      throw new TikvException("The client is closed.");
    }
    ManagedChannel channel = byAddress.computeIfAbsent(address, this::open);
    if (channel.getState(false) == ConnectivityState.TRANSIENT_FAILURE) {
      // Callers pace their retries; gRPC's own backoff grows to two minutes.
      channel.resetConnectBackoff();
    }
    return channel;
  }

  private ManagedChannel open(String address) {
    return NettyChannelBuilder.forTarget("dns:///" + address)
        .eventLoopGroup(network)
        .channelType(NioSocketChannel.class)
        .directExecutor()
        .usePlaintext()
        .disableRetry()
        .disableServiceConfigLookUp()
        .maxInboundMessageSize(MAX_MESSAGE_BYTES)
        .keepAliveTime(10, TimeUnit.SECONDS)
        .keepAliveTimeout(10, TimeUnit.SECONDS)
        .build();
  }

  @Override
  public synchronized void close() {
    closed = true;
    byAddress.values().forEach(ManagedChannel::shutdownNow);
    network.shutdownGracefully(50, 2_000, TimeUnit.MILLISECONDS).awaitUninterruptibly(3_000);
  }
}
