package io.tideline.bench.feed;

import java.util.NavigableMap;
import java.util.Objects;
import java.util.concurrent.ConcurrentSkipListMap;

/** When each row was committed. A transaction has the row of one number in every region. */
public final class Commits {
  /** A prime, so that a batch's commit order is a shuffle of its key order. */
  private static final long STRIDE = 100_000_007;

  /** The rows numbered from {@code from} and below {@code to}. */
  record Batch(int from, int to, long afterTs, long stride) {
    long commitTs(int number) {
      return afterTs + 2 * (1 + (number - from) * stride % (to - from));
    }

    long lastTs() {
      return afterTs + 2L * (to - from);
    }
  }

  private final NavigableMap<Integer, Batch> batches = new ConcurrentSkipListMap<>();

  /** How many rows each region has. */
  public int numbers() {
    return batches.isEmpty() ? 0 : batches.lastEntry().getValue().to;
  }

  public long commitTs(int number) {
    return Objects.requireNonNull(batches.floorEntry(number)).getValue().commitTs(number);
  }

  /**
   * @param inOrder whether they commit in the order of their numbers
   */
  Batch add(int rowsPerRegion, long afterTs, boolean inOrder) {
    Batch batch = new Batch(numbers(), numbers() + rowsPerRegion, afterTs, inOrder ? 1 : STRIDE);
    batches.put(batch.from, batch);
    return batch;
  }
}
