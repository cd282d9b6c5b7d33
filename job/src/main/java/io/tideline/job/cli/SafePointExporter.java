package io.tideline.job.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.net.HostAndPort;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.tideline.job.cli.terminal.Exit;
import io.tideline.job.config.Flag;
import io.tideline.source.gc.FeedEntry;
import io.tideline.tikv.TikvException;
import io.tideline.tikv.pd.PdClient;
import io.tideline.tikv.pd.ServiceEntry;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.InetSocketAddress;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CountDownLatch;

/**
 * {@code safepoints --serve}. A job's metrics vanish alike when it fails and when its feed is
 * removed, and only PD can tell the two apart.
 */
final class SafePointExporter {
  private SafePointExporter() {}

  /** Runs until the process ends, or the thread is interrupted. */
  static void serve(Invocation invocation) throws InterruptedException {
    PdClient pd = invocation.cluster(invocation.given).pd();
    HttpServer server = listen(invocation.given.required(Flag.SERVE));
    server.createContext("/metrics", exchange -> answer(exchange, pd));
    server.start();
    invocation.terminal.progress("Serving /metrics on port " + server.getAddress().getPort());
    try {
      new CountDownLatch(1).await();
    } finally {
      server.stop(0);
    }
  }

  private static HttpServer listen(String address) {
    try {
      HostAndPort given = HostAndPort.fromString(address);
      return HttpServer.create(new InetSocketAddress(given.getHost(), given.getPort()), 0);
    } catch (IllegalArgumentException | IllegalStateException | IOException e) {
      throw Exit.BAD_INPUT.because(
          "--serve takes an address of this machine and a free port, such as 0.0.0.0:9250: %s."
              .formatted(e.getMessage()));
    }
  }

  private static void answer(HttpExchange exchange, PdClient pd) throws IOException {
    int status = HttpURLConnection.HTTP_OK;
    String text;
    try {
      text = metrics(pd.serviceEntries(), Instant.now());
    } catch (TikvException e) {
      status = HttpURLConnection.HTTP_UNAVAILABLE;
      text = e.getMessage() + "\n";
    }
    try (exchange) {
      exchange.getResponseHeaders().set("Content-Type", "text/plain; version=0.0.4; charset=utf-8");
      exchange.sendResponseHeaders(status, 0);
      exchange.getResponseBody().write(text.getBytes(UTF_8));
    }
  }

  /** Each feed has the label that Flink's reporter gives its job. */
  private static String metrics(List<ServiceEntry> entries, Instant now) {
    Map<String, Long> secondsLeft = new TreeMap<>();
    entries.stream()
        .flatMap(entry -> FeedEntry.of(entry).stream())
        .filter(entry -> entry.kind() != FeedEntry.Kind.KEPT)
        .forEach(
            entry ->
                secondsLeft.merge(
                    "Tideline_" + entry.feedId().replace('-', '_'),
                    entry.stored().expiresAt().getEpochSecond() - now.getEpochSecond(),
                    Math::max));
    StringBuilder text =
        new StringBuilder(
            "# TYPE tideline_feeds gauge\ntideline_feeds " + secondsLeft.size() + "\n");
    text.append("# TYPE tideline_restorable_seconds gauge\n");
    secondsLeft.forEach(
        (job, seconds) ->
            text.append("tideline_restorable_seconds{job_name=\"" + job + "\"} " + seconds + "\n"));
    return text.toString();
  }
}
