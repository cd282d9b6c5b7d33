package io.tideline.iceberg.backlog;

import io.tideline.core.destination.Confirmation;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.state.ListState;

/**
 * What a table has heard from its key ranges. The parts are in keyed state; the rest the ranges say
 * again after a restore. Belongs to the task thread.
 */
public final class RangeLedger {
  private record Unwritten(long floor, long awaitedTs) {}

  private final String table;
  private final Backlog.Store store;
  private final List<Part> parts = new ArrayList<>();
  private final Map<String, Unwritten> byRange = new HashMap<>();

  /** Restores what the store has under the table's name. */
  public RangeLedger(String table, Backlog.Store store) throws Exception {
    this.table = table;
    this.store = store;
    for (byte[] stored : stored().get()) {
      parts.add(Part.FORMAT.unpack(stored));
    }
  }

  public boolean isEmpty() {
    return parts.isEmpty() && byRange.isEmpty();
  }

  /**
   * @param floor and {@code awaitedTs} as in {@link RangeWork}, for this range
   */
  public void note(String range, long floor, long awaitedTs) {
    if (floor == Confirmation.EVERYTHING) {
      byRange.remove(range);
    } else {
      byRange.put(range, new Unwritten(floor, awaitedTs));
    }
  }

  public void add(Part part) throws Exception {
    parts.add(part);
    stored().add(Part.FORMAT.pack(part));
  }

  public void remove(List<Part> published) throws Exception {
    parts.removeAll(published);
    stored().clear();
    for (Part part : parts) {
      stored().add(Part.FORMAT.pack(part));
    }
  }

  public RangeWork work() {
    if (isEmpty()) {
      return RangeWork.NONE;
    }
    Unwritten slowest =
        byRange.values().stream()
            .min(Comparator.comparingLong(Unwritten::floor))
            .orElse(new Unwritten(Confirmation.EVERYTHING, 0));
    return new RangeWork(List.copyOf(parts), slowest.floor, slowest.awaitedTs);
  }

  private ListState<byte[]> stored() {
    store.select().accept(table);
    return store.parts();
  }
}
