package io.tideline.core.destination;

import java.io.Serializable;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * What the GC coordinator asks of a destination, beside the rows. Calls may block. {@link #problem}
 * has a thread of its own, the others share one, and any thread may close it.
 */
public interface DestinationControl extends AutoCloseable {
  /** Must not connect: the job may yet be refused. */
  interface Factory extends Serializable {
    DestinationControl open();
  }

  /**
   * A timestamp up to which the destination has every change.
   *
   * @param isNew false while the feed stands where this job began, and may still owe existing rows
   * @param last whether the feed goes no further
   * @param coverage whether the tables have all their existing rows too
   */
  record Cut(long ts, boolean isNew, boolean last, Coverage coverage) {}

  /** Called once, when this job's first checkpoint is confirmed. */
  default void cleanUpEarlierJobs() throws DestinationException, InterruptedException {}

  /** Shows a cut to the destination's readers. The same one may come again. */
  default void mark(Cut cut) throws DestinationException, InterruptedException {}

  /**
   * Asked while a confirmation is overdue. Null if the destination answers within about so long.
   */
  default @Nullable String problem(Duration patience) throws InterruptedException {
    return null;
  }

  @Override
  default void close() {}
}
