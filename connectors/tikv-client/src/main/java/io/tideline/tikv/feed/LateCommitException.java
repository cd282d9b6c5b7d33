package io.tideline.tikv.feed;

import io.tideline.tikv.TikvException;

/** TiKV sent a commit after it had declared everything up to a later timestamp sent. */
public final class LateCommitException extends TikvException.Permanent {
  private static final long serialVersionUID = 1L;

  private final boolean inCatalog;

  LateCommitException(String message, boolean inCatalog) {
    super(message);
    this.inCatalog = inCatalog;
  }

  /** Whether it wrote to TiDB's catalog, as a point-in-time restore does. */
  public boolean isInCatalog() {
    return inCatalog;
  }
}
