package io.tideline.harness.flink;

/** Flink refused a request or failed an operation; the message has the server's own text. */
public final class FlinkRestException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  FlinkRestException(String message) {
    super(message);
  }
}
