package io.tideline.core.rules;

/** The settings cannot be applied to a table. The message names it and the next step. */
public final class UnfitTableException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public UnfitTableException(String message) {
    super(message);
  }
}
