package io.tideline.core;

import io.tideline.codec.CodecException;
import io.tideline.tikv.TikvException;
import io.tideline.tikv.feed.LateCommitException;
import org.apache.flink.runtime.execution.SuppressRestartsException;

/** Decides whether a failure restarts the job or ends it. */
public final class Failures {
  private Failures() {}

  /** Ends the job, where a restart would fail the same way or carry on past a loss. */
  public static RuntimeException permanent(String message) {
    return new SuppressRestartsException(new IllegalStateException(message));
  }

  public static RuntimeException permanent(String message, Throwable cause) {
    return new SuppressRestartsException(new IllegalStateException(message, cause));
  }

  /** Wraps a background thread's failure, to be thrown on one of Flink's. */
  public static RuntimeException forFlink(Throwable failure, Remedies remedies) {
    if (failure instanceof LateCommitException late) {
      return permanent(
          late.getMessage()
              + (late.isInCatalog()
                  ? " Once the restore has ended, " + remedies.startOver()
                  : " " + remedies.readAgain()));
    }
    return forFlink(failure);
  }

  /** The same for a failure that needs no remedy added. */
  public static RuntimeException forFlink(Throwable failure) {
    if (failure instanceof TikvException.Permanent || failure instanceof CodecException) {
      return new SuppressRestartsException(failure);
    }
    return failure instanceof RuntimeException unchecked
        ? unchecked
        : new IllegalStateException(failure);
  }
}
