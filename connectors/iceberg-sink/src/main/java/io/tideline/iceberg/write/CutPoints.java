package io.tideline.iceberg.write;

import io.tideline.core.destination.Settled;
import io.tideline.iceberg.config.IcebergSettings;
import io.tideline.state.format.Fields;
import io.tideline.state.format.StoredFormat;
import io.tideline.tikv.Tso;
import java.io.DataInput;
import java.io.IOException;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;

/**
 * The timestamps at which every key range ends a part. They follow from the source's progress,
 * which all subtasks see in one order, and so are the same in each.
 */
final class CutPoints {
  private final IcebergSettings settings;

  private final NavigableSet<Long> points = new TreeSet<>();

  private long settledTs;

  CutPoints(IcebergSettings settings) {
    this.settings = settings;
  }

  /** One for each syncpoint, and one in each commit interval. */
  void onSettled(Settled next) {
    if (next.ts() < settledTs) {
      return;
    }
    IcebergSettings.Syncpoints syncpoints = settings.syncpoints();
    if (syncpoints != null && settledTs > 0) {
      long after = Math.max(settledTs, Tso.minus(next.ts(), syncpoints.retention()));
      for (long ts = syncpoints.after(after); ts <= next.ts(); ts = syncpoints.after(ts)) {
        points.add(ts);
      }
    }
    long interval = Math.max(1, settings.commitInterval().toMillis());
    if (next.isLast() || Tso.millis(next.ts()) / interval > Tso.millis(settledTs) / interval) {
      points.add(next.ts());
    }
    settledTs = next.ts();
  }

  boolean hasAbove(long ts) {
    return points.higher(ts) != null;
  }

  NavigableSet<Long> copy() {
    return new TreeSet<>(points);
  }

  void forgetUpTo(long ts) {
    points.headSet(ts, true).clear();
  }

  byte[] store() throws IOException {
    return Stored.FORMAT.pack(new Stored(settledTs, List.copyOf(points)));
  }

  /** Takes each subtask's, since its ranges may now be here. */
  void restore(byte[] bytes) throws IOException {
    Stored stored = Stored.FORMAT.unpack(bytes);
    settledTs = Math.max(settledTs, stored.settledTs);
    points.addAll(stored.points);
  }

  record Stored(long settledTs, List<Long> points) {
    static final StoredFormat<Stored> FORMAT =
        new StoredFormat<>(
            "cut points of Iceberg's key ranges",
            (stored, out) -> {
              out.writeLong(stored.settledTs);
              Fields.writeList(stored.points, (ts, target) -> target.writeLong(ts), out);
            },
            in -> new Stored(in.readLong(), Fields.readList(DataInput::readLong, in)));
  }
}
