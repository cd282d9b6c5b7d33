package io.tideline.tikv.feed;

import java.util.HashMap;
import java.util.Map;

/**
 * Gives regions at the same attempt the same request id. TiKV sends a resolved ts message for each
 * id, with the lowest ts of each batch of its regions.
 */
final class RequestIds {
  /**
   * How many subscriptions get request ids of their own. With those a subscription is not held back
   * by another's lock, but costs TiKV a message a second. Any further ones share ids.
   */
  static final int MOST_UNSHARED = 1024;

  private final long group;
  private final Map<Long, Long> attemptsByRegion = new HashMap<>();

  RequestIds(int group) {
    this.group = group;
  }

  long next(long regionId) {
    return (group << 32) + attemptsByRegion.merge(regionId, 1L, Long::sum);
  }
}
