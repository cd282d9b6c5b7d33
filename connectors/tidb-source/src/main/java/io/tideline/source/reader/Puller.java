package io.tideline.source.reader;

import io.tideline.tikv.KeyRange;
import io.tideline.tikv.feed.FeedListener;
import java.util.function.Supplier;

/**
 * Subscribes to the changes of some keys of one table or partition that are committed above a ts.
 */
interface Puller {
  /**
   * @param holder says what holds the feed's resolved ts back, on any thread
   */
  record Pull(Runnable close, Supplier<String> holder) {
    static final Pull NOTHING = new Pull(() -> {}, () -> "it has no feed");
  }

  Pull pull(long physicalId, KeyRange keys, long startTs, FeedListener listener);

  /** Whether each half of a split update keeps both values, for the event filters. */
  default boolean keepsUpdatesWhole() {
    return false;
  }
}
