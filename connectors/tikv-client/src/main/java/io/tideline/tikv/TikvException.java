package io.tideline.tikv;

import org.jspecify.annotations.Nullable;

/** A failure to talk to the cluster. Unless it is {@link Permanent}, trying again may succeed. */
public class TikvException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public TikvException(String message) {
    super(message);
  }

  public TikvException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }

  /** A failure that a retry would repeat or, worse, hide. */
  public static class Permanent extends TikvException {
    private static final long serialVersionUID = 1L;

    public Permanent(String message) {
      super(message);
    }
  }
}
