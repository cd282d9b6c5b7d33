package io.tideline.tikv.feed;

import java.util.concurrent.atomic.AtomicLongArray;

/** A change feed's counts, over all its subscriptions. Readable on any thread. */
public final class FeedCounts {
  /** In the order that a region passes through them. */
  public enum RegionState {
    /** Being looked up, or waiting to be tried again. A run of such regions counts as one. */
    LOCATING,
    QUEUED,
    SCANNING,
    LIVE
  }

  /** What ended a registration or kept one from being made. All of these are retried. */
  public enum ErrorKind {
    /** A split, a merge or a new leader. */
    REGION,
    BUSY,
    STORE,
    PD,
    /**
     * The client gave up a region that was silent, or whose commits and prewrites did not match.
     */
    RESUBSCRIBE
  }

  private final AtomicLongArray errors = new AtomicLongArray(ErrorKind.values().length);
  private volatile int[] regions = new int[RegionState.values().length];

  /** As of the last survey, a second or so ago. */
  @SuppressWarnings("EnumOrdinal")
  public int regions(RegionState state) {
    return regions[state.ordinal()];
  }

  @SuppressWarnings("EnumOrdinal")
  public long errors(ErrorKind kind) {
    return errors.get(kind.ordinal());
  }

  @SuppressWarnings("EnumOrdinal")
  void count(ErrorKind kind) {
    errors.incrementAndGet(kind.ordinal());
  }

  @SuppressWarnings("EnumOrdinal")
  void survey(Iterable<Subscription> subscriptions) {
    int[] counts = new int[regions.length];
    subscriptions.forEach(one -> one.survey(state -> counts[state.ordinal()]++));
    regions = counts;
  }
}
