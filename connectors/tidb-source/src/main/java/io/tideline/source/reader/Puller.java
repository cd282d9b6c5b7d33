package io.tideline.source.reader;

import io.tideline.tikv.feed.FeedListener;

/** Opens the feed of one physical table. */
interface Puller {
  /** Returns what closes it. */
  Runnable pull(long physicalId, long startTs, FeedListener listener);
}
