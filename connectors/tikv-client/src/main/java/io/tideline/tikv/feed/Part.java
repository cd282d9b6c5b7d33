package io.tideline.tikv.feed;

import io.tideline.tikv.KeyRange;

/** A piece of a subscription's key range, resolved as a whole, with or without a registration. */
final class Part {
  final KeyRange range;

  /** Tries since the range last worked; sets the pause before the next one. */
  int failures;

  /** Changed only by {@link Parts}. */
  long resolvedTs;

  Part(KeyRange range, long resolvedTs, int failures) {
    this.range = range;
    this.resolvedTs = resolvedTs;
    this.failures = failures;
  }
}
