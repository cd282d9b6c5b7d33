package io.tideline.codec.catalog;

/** A commit gives a second table the name that another has downstream. Other rules can mend it. */
public final class RoutingConflictException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  RoutingConflictException(String message) {
    super(message);
  }
}
