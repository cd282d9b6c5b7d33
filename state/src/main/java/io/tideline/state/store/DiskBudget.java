package io.tideline.state.store;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Knows which tenants have something on disk, and has the largest drop some when the disk is full.
 * {@link SpillFile} keeps the limit itself; the figures here are estimates. Thread-safe: a tenant
 * calls it with its own lock held, so it calls a tenant with none.
 */
final class DiskBudget {
  final long budget;
  private final Map<EventStore.Tenant, Long> bytesByTenant = new HashMap<>();
  private final AtomicLong rows = new AtomicLong();
  private final AtomicLong cuts = new AtomicLong();
  private final AtomicLong used = new AtomicLong();

  DiskBudget(long budget) {
    this.budget = budget;
  }

  long rows() {
    return rows.get();
  }

  long cuts() {
    return cuts.get();
  }

  long used() {
    return used.get();
  }

  /** A compaction rewrites the live rows, so it waits until they are few. For any thread. */
  long toleratedFileBytes() {
    long live = used();
    return live + Math.min(8 * live, budget / 4);
  }

  synchronized void charge(EventStore.Tenant tenant, long moreBytes, long moreRows) {
    if (moreBytes != 0) {
      bytesByTenant.merge(tenant, moreBytes, (had, more) -> had + more == 0 ? null : had + more);
    }
    used.addAndGet(moreBytes);
    rows.addAndGet(moreRows);
  }

  /**
   * Drops about a quarter of all that the store holds, so that the next cut is a while off. For the
   * I/O thread.
   */
  void shed(Map<EventStore.Tenant, Long> onHeap) {
    Map<EventStore.Tenant, Long> held = new HashMap<>(onHeap);
    synchronized (this) {
      bytesByTenant.forEach((tenant, bytes) -> held.merge(tenant, bytes, Long::sum));
    }
    List<Map.Entry<EventStore.Tenant, Long>> largestFirst = new ArrayList<>(held.entrySet());
    largestFirst.sort(Collections.reverseOrder(Map.Entry.comparingByValue()));
    long wanted = held.values().stream().mapToLong(Long::longValue).sum() / 4;
    for (Map.Entry<EventStore.Tenant, Long> next : largestFirst) {
      if (next.getKey().shed()) {
        cuts.incrementAndGet();
        wanted -= next.getValue() / 2;
      }
      if (wanted < 0) {
        return;
      }
    }
  }
}
