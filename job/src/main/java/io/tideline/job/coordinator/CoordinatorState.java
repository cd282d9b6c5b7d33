package io.tideline.job.coordinator;

import io.tideline.state.format.StoredFormat;

/**
 * The two positions that the safe point depends on.
 *
 * @param confirmed the destination has every change up to here
 * @param restorable no restore of the latest checkpoint starts below here
 */
record CoordinatorState(long confirmed, long restorable) {
  static final StoredFormat<CoordinatorState> FORMAT =
      new StoredFormat<>(
          "GC coordinator state",
          (state, out) -> {
            out.writeLong(state.confirmed);
            out.writeLong(state.restorable);
          },
          in -> new CoordinatorState(in.readLong(), in.readLong()));
}
