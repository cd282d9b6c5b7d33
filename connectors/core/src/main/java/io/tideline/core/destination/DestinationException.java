package io.tideline.core.destination;

import io.tideline.core.Failures;

/**
 * A destination cannot take a feed as it is set up. The message names the cause and the next step.
 */
public final class DestinationException extends Exception {
  private static final long serialVersionUID = 1L;

  private final boolean permanent;

  public DestinationException(String message, boolean permanent) {
    super(message);
    this.permanent = permanent;
  }

  /** False for an outage or bad credentials, which may be mended behind a running job. */
  public boolean isPermanent() {
    return permanent;
  }

  /** What to throw in a running job. */
  public RuntimeException forFlink() {
    String message = String.valueOf(getMessage());
    return permanent
        ? Failures.permanent(message + " Then resume the feed.")
        : new IllegalStateException(message);
  }
}
