package io.tideline.simulator;

import io.grpc.Server;
import io.grpc.ServerServiceDefinition;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** The cluster's gRPC servers, each on a free loopback port. */
final class Servers {
  private final List<Server> servers = new ArrayList<>();

  /** Returns the new server's {@code host:port}. */
  String start(ServerServiceDefinition... services) {
    try {
      InetAddress loopback = InetAddress.getByAddress(new byte[] {127, 0, 0, 1});
      Server server =
          NettyServerBuilder.forAddress(new InetSocketAddress(loopback, 0))
              .addServices(List.of(services))
              .permitKeepAliveTime(0, TimeUnit.SECONDS)
              .permitKeepAliveWithoutCalls(true)
              .build()
              .start();
      servers.add(server);
      return loopback.getHostAddress() + ":" + server.getPort();
    } catch (IOException e) {
      stop();
      throw new UncheckedIOException("Cannot listen on a loopback port", e);
    }
  }

  void stop() {
    servers.forEach(Server::shutdownNow);
    try {
      for (Server server : servers) {
        server.awaitTermination(10, TimeUnit.SECONDS);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
