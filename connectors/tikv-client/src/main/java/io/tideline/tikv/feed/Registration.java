package io.tideline.tikv.feed;

import com.google.protobuf.ByteString;
import io.tideline.proto.Cdcpb;
import io.tideline.tikv.Tso;
import io.tideline.tikv.feed.FeedCounts.RegionState;
import io.tideline.tikv.pd.Region;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One attempt to follow one part of a subscription at one region's leader. */
final class Registration implements TxnMatcher.Outcome {
  /** How TiKV names it on a stream. Never reused, so a late message cannot hit a successor. */
  record Id(long requestId, long regionId) {}

  /**
   * Caps one call to the listener, since the end of a scan can match a whole transaction at once.
   */
  static final long HAND_OVER_BYTES = 1 << 20;

  private static final ByteString META_PREFIX = ByteString.copyFromUtf8("m");

  final Id id;
  final Subscription subscription;
  final Part part;
  final Region region;
  final StoreStream stream;

  long lastHeardNanos;
  long lastMovedNanos;

  private final PendingRows pending;
  private final TxnMatcher matcher;
  private List<CommittedWrite> writes = new ArrayList<>();
  private long writtenBytes;
  private @Nullable String doubt;

  Registration(
      long requestId,
      Subscription subscription,
      Part part,
      Region region,
      StoreStream stream,
      PendingRows pending) {
    this.pending = pending;
    matcher = new TxnMatcher(pending);
    this.id = new Id(requestId, region.id());
    this.subscription = subscription;
    this.part = part;
    this.region = region;
    this.stream = stream;
  }

  boolean initialized() {
    return matcher.initialized();
  }

  RegionState state() {
    if (initialized()) {
      return RegionState.LIVE;
    }
    return stream.isQueued(this) ? RegionState.QUEUED : RegionState.SCANNING;
  }

  /** The start ts of the oldest transaction with a write pending here, or the largest long. */
  long oldestLockTs() {
    return pending.oldestStartTs(part.resolvedTs);
  }

  /**
   * Drops the pending writes and vacates the part. Call it once the stream sends no more rows here.
   */
  void end() {
    pending.clear();
    part.registration = null;
  }

  String place() {
    return "region %d on store %d (%s)"
        .formatted(region.id(), region.leader().getStoreId(), stream.address);
  }

  void onRows(List<Cdcpb.Row> rows) {
    for (Cdcpb.Row row : rows) {
      if (row.getType() == Cdcpb.LogType.INITIALIZED) {
        matcher.accept(row, this);
        lastHeardNanos = System.nanoTime();
        lastMovedNanos = lastHeardNanos;
      } else if (part.range.contains(row.getKey())) {
        matcher.accept(row, this);
      }
    }
    if (doubt != null) {
      // A commit could not be matched with its values. A new scan from the resolved ts sends it
      // whole.
      subscription.restart(this, doubt);
    } else if (!writes.isEmpty()) {
      handOver();
    }
  }

  void onResolved(long ts, long nowNanos) {
    if (initialized()) {
      lastHeardNanos = nowNanos;
      part.failures = 0;
      part.trouble = null;
      if (subscription.advance(part, ts)) {
        lastMovedNanos = lastHeardNanos;
      }
    }
  }

  @Override
  public void committed(CommittedWrite write) {
    if (isWanted(write.commitTs())) {
      writes.add(write);
      writtenBytes += write.bytes();
      if (writtenBytes >= HAND_OVER_BYTES) {
        handOver();
      }
    }
  }

  @Override
  public void unmatched(long commitTs) {
    if (isWanted(commitTs)) {
      doubt = "a commit came without its values";
    }
  }

  @Override
  public void dropped() {
    doubt = "a transaction's prewrites did not fit event-store-disk";
  }

  @Override
  public void ambiguous() {
    doubt = "a key was rewritten during the scan";
  }

  /**
   * Passes the matched writes on. After a failed match they may be wrong, so they are dropped, and
   * the new scan brings them again.
   */
  private void handOver() {
    if (doubt == null) {
      subscription.gather(writes, writtenBytes);
    }
    writes = new ArrayList<>();
    writtenBytes = 0;
  }

  private boolean isWanted(long commitTs) {
    // A secondary key can be committed long after its transaction.
    if (commitTs <= subscription.startTs) {
      return false;
    }
    if (commitTs <= part.resolvedTs && part.range.start().startsWith(META_PREFIX)) {
      throw new LateCommitException(
          "TiDB's catalog was written at %s, after TiKV had declared everything up to %s sent. Most likely br restore point is running."
              .formatted(Tso.describe(commitTs), Tso.describe(part.resolvedTs)),
          true);
    }
    if (commitTs <= part.resolvedTs) {
      throw new LateCommitException(
          "Region %d sent a commit at %s after declaring everything up to %s sent, so that row may be missing downstream. Report this with the TiKV version."
              .formatted(region.id(), Tso.describe(commitTs), Tso.describe(part.resolvedTs)),
          false);
    }
    return true;
  }
}
