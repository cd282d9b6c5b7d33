package io.tideline.storage.publish;

import io.tideline.state.Position;
import java.nio.ByteBuffer;

/** Tells which rows an earlier job has published, given the last position that it did. */
public final class Replays {
  private Replays() {}

  /**
   * Existing rows come in no order, so they count as published only once their load has ended.
   *
   * @param existing whether the position is an existing row's
   */
  public static boolean covers(Position published, Position position, boolean existing) {
    return existing ? published.commitTs() >= position.commitTs() : !position.isAfter(published);
  }

  /** Ahead of every change of a commit, and behind the rows that existed then. */
  static Position startOf(long commitTs) {
    return Position.fromBytes(ByteBuffer.allocate(2 * Long.BYTES).putLong(commitTs).array());
  }
}
