package io.tideline.core.settings;

/** A feed is refused. The message names the cause and the next step; there is no stack trace. */
public final class BadInputException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public BadInputException(String message) {
    super(message, null, /* enableSuppression= */ false, /* writableStackTrace= */ false);
  }
}
