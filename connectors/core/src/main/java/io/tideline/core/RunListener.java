package io.tideline.core;

import java.io.IOException;
import java.io.Serializable;
import java.util.List;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.util.ExceptionUtils;

/** Hears how a job ends, for whoever started it: Flink forgets ended jobs. Calls may block. */
public interface RunListener extends Serializable {
  /** For a job that no one keeps a record of. */
  enum None implements RunListener {
    INSTANCE
  }

  /** Must not throw, or it would hide the cause. */
  default void onFailed(String cause) {}

  /**
   * The source has reached its target.
   *
   * @param begunTables the tables whose existing rows the feed no longer owes
   */
  default void onSourceFinished(List<String> begunTables) throws IOException {}

  /** What {@link #onSourceFinished} heard from the job that this one follows without its state. */
  default List<String> begunTables() throws IOException {
    return List.of();
  }

  /** Reports the failure if it ends the job, and returns it. */
  default <T extends Throwable> T noting(T failure) {
    ExceptionUtils.findThrowable(failure, SuppressRestartsException.class)
        .map(Throwable::getCause)
        .ifPresent(cause -> onFailed(String.valueOf(cause.getMessage())));
    return failure;
  }
}
