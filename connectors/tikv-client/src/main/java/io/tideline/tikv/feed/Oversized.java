package io.tideline.tikv.feed;

import java.util.LinkedHashSet;
import java.util.Set;

/**
 * The last few transactions whose prewrites had no room. No region keeps theirs from then on, or
 * each new scan would fill the disk again and cost other transactions theirs. Only for the event
 * thread.
 */
final class Oversized {
  private static final int MOST = 64;

  private final Set<Long> startTimestamps = new LinkedHashSet<>();

  void add(long startTs) {
    if (startTimestamps.add(startTs) && startTimestamps.size() > MOST) {
      startTimestamps.remove(startTimestamps.iterator().next());
    }
  }

  boolean contains(long startTs) {
    return !startTimestamps.isEmpty() && startTimestamps.contains(startTs);
  }
}
