package io.tideline.codec.catalog;

/** A commit did something that a feed cannot follow without losing rows. It must start over. */
public final class UnfollowableDdlException extends Exception {
  private static final long serialVersionUID = 1L;

  UnfollowableDdlException(String what) {
    super("cannot follow " + what);
  }
}
