package io.tideline.source.event;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * The global checkpoint: a completed Flink checkpoint holds every change up to it. It travels as a
 * record, since a drain sets Flink's watermark to the maximum.
 *
 * @param stopReason set if the feed can go no further, and must fail once Kafka has all before this
 * @param finished whether the feed has come to the end that it was given
 */
public record Progress(long globalCheckpoint, @Nullable String stopReason, boolean finished)
    implements FeedEvent, Serializable {
  public static Progress at(long globalCheckpoint) {
    return new Progress(globalCheckpoint, null, false);
  }

  /** No table has the empty name. */
  @Override
  public String key() {
    return "";
  }
}
