package io.tideline.source.event;

import io.tideline.core.destination.Coverage;
import java.io.Serializable;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * The global checkpoint: a completed Flink checkpoint holds every change up to it. It travels as a
 * record, since a drain sets Flink's watermark to the maximum.
 *
 * @param stopReason set if the feed can go no further, and must fail once the destination has all
 *     before this
 * @param finished whether the feed has come to the end that it was given
 */
public record Progress(
    long globalCheckpoint,
    @Nullable String stopReason,
    boolean finished,
    Coverage coverage,
    Report report)
    implements FeedEvent, Serializable {
  /**
   * What the enumerator has to show, having no metrics in the web UI.
   *
   * @param movedAt when the feed's slowest position last moved
   * @param resnapshots how many of the requested ones are sent
   * @param problem what holds the schema feed back
   */
  public record Report(
      Instant movedAt, int resnapshots, @Nullable String problem, LoadProgress load)
      implements Serializable {}

  /** No table has the empty name. */
  @Override
  public String key() {
    return "";
  }
}
