package io.tideline.source.reader;

import io.tideline.state.RawRow;
import io.tideline.state.store.TableLog;
import io.tideline.tikv.KeyRange;
import io.tideline.tikv.feed.CommittedWrite;
import io.tideline.tikv.feed.FeedListener;
import java.util.ArrayList;
import java.util.List;

/** Moves the rows of one table or partition into its name's log, on the feed's event thread. */
final class PartitionPuller implements FeedListener {
  private final long startTs;
  private final UniqueKeys keys;
  private final TableLog log;
  private final Runnable onAdvance;
  private volatile long resolvedTs;
  private volatile Puller.Pull pull = Puller.Pull.NOTHING;
  private volatile boolean keepsUpdatesWhole;
  private boolean closed;

  PartitionPuller(long startTs, UniqueKeys keys, TableLog log, Runnable onAdvance) {
    this.startTs = startTs;
    this.resolvedTs = startTs;
    this.keys = keys;
    this.log = log;
    this.onAdvance = onAdvance;
  }

  PartitionPuller open(Puller puller, long physicalId, KeyRange rows) {
    keepsUpdatesWhole = puller.keepsUpdatesWhole();
    pull = puller.pull(physicalId, rows, startTs, this);
    return this;
  }

  long resolvedTs() {
    return resolvedTs;
  }

  String holder() {
    return pull.holder().get();
  }

  /** No row is added once this returns. */
  synchronized void close() {
    closed = true;
    pull.close().run();
  }

  /**
   * An update of a unique key becomes a delete and an insert. The log sorts a transaction's deletes
   * first and its inserts last, so a replay cannot collide.
   */
  @Override
  public synchronized void onWrites(List<CommittedWrite> writes) {
    if (closed) {
      return;
    }
    List<RawRow> rows = new ArrayList<>(writes.size());
    for (CommittedWrite write : writes) {
      byte[] value = write.value();
      byte[] old = write.oldValue();
      if (value != null && old != null && keys.columns().differ(write.key(), old, value)) {
        rows.addAll(
            keepsUpdatesWhole
                ? RawRow.splitWhole(write.commitTs(), write.startTs(), write.key(), value, old)
                : RawRow.split(write.commitTs(), write.startTs(), write.key(), value, old));
      } else {
        rows.add(RawRow.of(write.commitTs(), write.startTs(), write.key(), value, old));
      }
    }
    boolean first = log.isEmpty();
    log.add(rows);
    if (first) {
      onAdvance.run();
    }
  }

  @Override
  public void onResolved(long ts) {
    resolvedTs = ts;
    if (ts >= log.ceiling()) {
      // The log is out of disk and drops all later rows, so pulling them would be wasted.
      pull.close().run();
    }
    onAdvance.run();
  }
}
