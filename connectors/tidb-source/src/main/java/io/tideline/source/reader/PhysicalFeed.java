package io.tideline.source.reader;

import io.tideline.state.RawRow;
import io.tideline.state.store.EventStore;
import io.tideline.tikv.feed.CommittedWrite;
import io.tideline.tikv.feed.FeedListener;
import java.util.List;

/** Moves the rows of one table or partition into its name's log, on the feed's event thread. */
final class PhysicalFeed implements FeedListener {
  private final EventStore.TableLog log;
  private final Runnable onAdvance;
  private volatile long resolvedTs;
  private Runnable unsubscribe = () -> {};
  private boolean closed;

  private PhysicalFeed(long startTs, EventStore.TableLog log, Runnable onAdvance) {
    this.resolvedTs = startTs;
    this.log = log;
    this.onAdvance = onAdvance;
  }

  static PhysicalFeed open(
      Puller puller, long physicalId, long startTs, EventStore.TableLog log, Runnable onAdvance) {
    PhysicalFeed feed = new PhysicalFeed(startTs, log, onAdvance);
    feed.unsubscribe = puller.pull(physicalId, startTs, feed);
    return feed;
  }

  long resolvedTs() {
    return resolvedTs;
  }

  /** No row is added once this returns. */
  synchronized void close() {
    closed = true;
    unsubscribe.run();
  }

  @Override
  public synchronized void onWrites(List<CommittedWrite> writes) {
    if (!closed) {
      log.add(
          writes.stream()
              .map(w -> RawRow.of(w.commitTs(), w.startTs(), w.key(), w.value(), w.oldValue()))
              .toList());
    }
  }

  @Override
  public void onResolved(long ts) {
    resolvedTs = ts;
    onAdvance.run();
  }
}
