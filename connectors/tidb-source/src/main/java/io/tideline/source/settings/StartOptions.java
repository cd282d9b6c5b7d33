package io.tideline.source.settings;

import io.tideline.core.settings.GoDuration;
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
 * @param byCommandLine if not, its arguments may be left over from an earlier start
 * @param refusalWithoutState why it may go on only from restored state
 */
public record StartOptions(
    Instant submittedAt,
    boolean overwrites,
    Duration stuckAfter,
    List<String> resnapshots,
    long resnapshotFrom,
    boolean byCommandLine,
    @Nullable String refusalWithoutState)
    implements Serializable {
  public static final String DEFAULT_STUCK_AFTER = "30m";

  public static StartOptions plain() {
    return new StartOptions(
        Instant.now(), false, GoDuration.parse(DEFAULT_STUCK_AFTER), List.of(), 0, false, null);
  }
}
