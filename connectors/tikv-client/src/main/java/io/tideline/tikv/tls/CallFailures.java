package io.tideline.tikv.tls;

import io.grpc.Status;
import io.grpc.netty.shaded.io.netty.handler.codec.http2.Http2Exception;
import io.grpc.netty.shaded.io.netty.handler.ssl.NotSslRecordException;
import io.tideline.tikv.AccessNames;
import java.io.IOException;
import java.net.ConnectException;
import java.net.NoRouteToHostException;
import java.net.UnknownHostException;
import java.util.Objects;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** Says why a call to a server failed, and which certificate to look at if it may be one. */
public final class CallFailures {

  private CallFailures() {}

  /**
   * @param tls null for a plain connection
   */
  public static String explain(Status status, @Nullable Credentials tls, AccessNames names) {
    Throwable cause = status.getCause();
    String detail =
        status.getCode() + ": " + (cause == null ? status.getDescription() : cause.getMessage());
    if (tls == null) {
      return hungUp(status) ? detail + "; if it requires TLS, give " + names.tlsFiles() : detail;
    }
    String noTls = "if it has no TLS, leave out " + names.tlsFiles();
    Throwable refusal = find(cause, ServerTrust.Refusal.class);
    if (refusal != null) {
      return String.valueOf(refusal.getMessage());
    }
    if (find(cause, NotSslRecordException.class) != null) {
      return "it does not answer in TLS; " + noTls;
    }
    Throwable handshake = find(cause, SSLException.class);
    if (status.getCode() == Status.Code.UNAUTHENTICATED
        || (handshake != null && String.valueOf(handshake.getMessage()).contains("fatal alert"))) {
      return "it refused the client certificate (%s); %s".formatted(detail, tls.refusedAdvice());
    }
    return hungUp(status)
        ? "it closed the connection (%s); if that repeats, %s; %s"
            .formatted(detail, tls.refusedAdvice(), noTls)
        : detail;
  }

  /** Whether the server took the connection and then broke it off. */
  private static boolean hungUp(Status status) {
    Throwable cause = status.getCause();
    if (cause == null) {
      // gRPC has no type for a connection that just ends.
      String text = Objects.requireNonNullElse(status.getDescription(), "");
      return text.startsWith("Network closed") || text.startsWith("Connection closed");
    }
    boolean neverConnected =
        find(cause, ConnectException.class) != null
            || find(cause, UnknownHostException.class) != null
            || find(cause, NoRouteToHostException.class) != null;
    return !neverConnected
        && (find(cause, IOException.class) != null || find(cause, Http2Exception.class) != null);
  }

  private static @Nullable Throwable find(@Nullable Throwable first, Class<?> type) {
    Throwable link = first;
    while (link != null && !type.isInstance(link)) {
      link = link.getCause();
    }
    return link;
  }
}
