package io.tideline.source;

import io.tideline.source.lifecycle.Lifecycle;
import io.tideline.source.lifecycle.RunJournal;
import java.io.Serializable;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How one submission of a feed is to begin, and when it is to give up.
 *
 * @param submittedAt by the local clock; time without progress counts from here at the earliest
 * @param overwrites whether it may start without state under an id that is live
 * @param stuckAfter how long errors may go on without progress
 * @param resnapshots the names whose rows are to be sent anew
 * @param resnapshotFrom PD's time, just after which they are read
 * @param refusalWithoutState why it may go on only from restored state
 */
public record StartOptions(
    Instant submittedAt,
    boolean overwrites,
    Duration stuckAfter,
    List<String> resnapshots,
    long resnapshotFrom,
    RunJournal journal,
    @Nullable String refusalWithoutState)
    implements Serializable {

  public static StartOptions plain() {
    return new StartOptions(
        Instant.now(), false, Lifecycle.DEFAULT_STUCK_AFTER, List.of(), 0, RunJournal.NONE, null);
  }

  /** If not, its arguments may be left over from an earlier start. */
  public boolean byCommandLine() {
    return journal.directory() != null;
  }
}
