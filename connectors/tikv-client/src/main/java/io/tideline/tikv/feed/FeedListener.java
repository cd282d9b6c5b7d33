package io.tideline.tikv.feed;

import java.util.List;

/** Receives one subscription. Called on the feed's event thread; an exception ends the feed. */
public interface FeedListener {
  /**
   * Writes above the last resolved ts, in no order. After a region error some arrive again:
   * deduplicate on key and commit ts.
   */
  void onWrites(List<CommittedWrite> writes);

  /** Every commit at or below {@code ts} has been handed over. It only ever grows. */
  void onResolved(long ts);
}
