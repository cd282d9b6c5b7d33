package io.tideline.tikv.feed;

import io.tideline.tikv.Tso;
import io.tideline.tikv.feed.FeedCounts.RegionState;
import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.function.Supplier;

/** Names the part that holds a subscription's resolved ts back, and why. It shows no key. */
final class Holders {
  /** TiKV gives a batch of regions the lowest resolved ts among them, so ties are the rule. */
  private static final Comparator<Part> MOST_TO_BLAME =
      Comparator.<Part>comparingLong(part -> part.resolvedTs)
          .thenComparing(Part::state)
          .thenComparingLong(
              part -> part.registration == null ? 0 : part.registration.oldestLockTs())
          .thenComparingLong(
              part -> part.registration == null ? 0 : part.registration.lastHeardNanos);

  /**
   * The text for a region with no trouble. It is a record, so that two surveys of the same region
   * give equal values.
   */
  private record Sound(Registration at) implements Supplier<String> {
    @Override
    public String get() {
      return at.place() + " is resolved up to " + Tso.describe(at.subscription.resolvedTs());
    }
  }

  private Holders() {}

  /** Any thread can have the text, which is made only if it is asked for. */
  static Supplier<String> describe(Collection<Part> parts, Duration stallLimit) {
    Part part = Collections.min(parts, MOST_TO_BLAME);
    Registration at = part.registration;
    String trouble = part.trouble;
    if (at == null) {
      return () -> trouble == null ? "its regions are being looked up in PD" : trouble;
    }
    RegionState state = part.state();
    if (state != RegionState.LIVE) {
      return () ->
          at.place()
              + (state == RegionState.QUEUED ? " waits for its scan" : " has not ended its scan")
              + (trouble == null ? "" : ", after " + trouble);
    }
    Duration silence = Duration.ofNanos(System.nanoTime() - at.lastHeardNanos);
    if (silence.compareTo(stallLimit) > 0) {
      return () -> "%s has been silent for %d s".formatted(at.place(), silence.toSeconds());
    }

    long lockTs = at.oldestLockTs();
    if (lockTs - 1 <= part.resolvedTs) {
      return () ->
          "%s has a lock with start ts %d, %d s old"
              .formatted(
                  at.place(),
                  lockTs,
                  Math.max(0, System.currentTimeMillis() - Tso.millis(lockTs)) / 1000);
    }
    return new Sound(at);
  }
}
