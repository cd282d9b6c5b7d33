package io.tideline.mysql.progress;

import io.tideline.state.format.StoredFormat;

/**
 * What a checkpoint knows of the target. The target counts checkpoints after their rows, so one
 * that shows a lower count has lost rows, as a restored backup or a lagging replica has.
 *
 * @param origin as in {@link FeedRow}
 */
public record Stamp(long origin, long count) {
  public static final StoredFormat<Stamp> FORMAT =
      new StoredFormat<>(
          "stamp of the MySQL target",
          (stamp, out) -> {
            out.writeLong(stamp.origin);
            out.writeLong(stamp.count);
          },
          in -> new Stamp(in.readLong(), in.readLong()));
}
