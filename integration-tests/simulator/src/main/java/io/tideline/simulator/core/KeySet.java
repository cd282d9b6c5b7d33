package io.tideline.simulator.core;

import java.util.List;

/** Keys that a fault or an observation is about: a table's rows, or the catalog. */
public interface KeySet {
  KeySet EVERYTHING = () -> List.of(KeyRange.ALL);

  /** The raw ranges as of now. */
  List<KeyRange> ranges();

  default boolean overlaps(KeyRange range) {
    return ranges().stream().anyMatch(range::overlaps);
  }
}
