package io.tideline.source.enumerator;

import io.tideline.source.settings.ScanRate;
import io.tideline.source.split.SnapshotShare;
import io.tideline.source.transport.Messages;
import io.tideline.tikv.KeyRange;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Deals ranges out to the readers in turn, and divides the rate among those that have some. */
final class Shares {
  private static final int RANGES_PER_MESSAGE = 2048;

  private final Readers readers;

  /** How many running slices each reader has a share of. A reader with none is absent. */
  private final Map<Integer, Integer> slicesHeld = new HashMap<>();

  private long rate;
  private @Nullable ScanRate announced;
  private int nextReader;

  Shares(Readers readers, long rate) {
    this.readers = readers;
    this.rate = rate;
  }

  double baseRate() {
    return ScanRate.upTo(rate).base();
  }

  void setRate(long bytesPerSecond) {
    rate = bytesPerSecond;
    announceRate();
  }

  /**
   * @param restored whether an earlier attempt may have begun the ranges
   */
  void deal(RunningSlice slice, List<KeyRange> ranges, boolean restored) {
    Map<Integer, List<KeyRange>> hands = new HashMap<>();
    for (KeyRange range : ranges) {
      nextReader = (nextReader + 1) % readers.count();
      hands.computeIfAbsent(nextReader, unused -> new ArrayList<>()).add(range);
    }
    hands.forEach(
        (subtask, hand) -> {
          if (slice.held.merge(subtask, hand.size(), Integer::sum) == hand.size()) {
            slicesHeld.merge(subtask, 1, Integer::sum);
          }
        });
    announceRate();
    hands.forEach(
        (subtask, hand) -> {
          for (int from = 0; from < hand.size(); from += RANGES_PER_MESSAGE) {
            List<KeyRange> piece =
                List.copyOf(hand.subList(from, Math.min(hand.size(), from + RANGES_PER_MESSAGE)));
            SnapshotShare share = new SnapshotShare(slice.id, slice.table, piece, slice.again);
            readers.send(
                subtask,
                restored ? new Messages.Splits(List.of(share)) : new Messages.Dealt(share));
          }
        });
  }

  /** A reader has no more ranges of one slice. */
  void onShareDone(int subtask) {
    slicesHeld.computeIfPresent(subtask, (unused, held) -> held == 1 ? null : held - 1);
    announceRate();
  }

  private void announceRate() {
    ScanRate share = ScanRate.upTo(rate).sharedBy(Math.max(1, slicesHeld.size()));
    if (!slicesHeld.isEmpty() && !share.equals(announced)) {
      announced = share;
      readers.sendToAll(new Messages.Rate(share));
    }
  }
}
