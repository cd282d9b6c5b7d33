package io.tideline.simulator.pd;

import io.grpc.Status;
import io.tideline.simulator.core.Oracle;
import io.tideline.simulator.core.Sent;
import io.tideline.simulator.core.Simulation;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** PD's service safe points. */
public final class SafePoints {
  public static final String GC_WORKER = "gc_worker";
  public static final long FOREVER = Long.MAX_VALUE;

  /**
   * One service's entry, which expires at a time in Unix seconds.
   *
   * @param createRevision stays until the entry is deleted
   */
  public record Entry(String service, long safePoint, long expiresAt, long createRevision) {}

  private final Simulation simulation;
  private final Map<String, Entry> entries = new TreeMap<>();
  private final Set<String> deletedBeforeNextWrite = new HashSet<>();
  private long revision;

  public SafePoints(Simulation simulation) {
    this.simulation = simulation;
  }

  /** UpdateServiceGCSafePoint. Returns the lowest entry, whether or not anything was stored. */
  public Entry update(String service, long ttlSeconds, long safePoint) {
    if (deletedBeforeNextWrite.remove(service) || ttlSeconds <= 0) {
      refuseIf(service.equals(GC_WORKER), "cannot remove service safe point of gc_worker");
      entries.remove(service);
    }
    long now = nowSeconds();
    Entry lowest = lowest(now);
    if (ttlSeconds <= 0) {
      return lowest;
    }
    if (Long.compareUnsigned(safePoint, lowest.safePoint) < 0) {
      simulation.count(Sent.SAFE_POINT_IGNORED);
      return lowest;
    }
    long expiresAt = ttlSeconds >= FOREVER - now ? FOREVER : now + ttlSeconds;
    refuseIf(service.isEmpty(), "service id of service safepoint cannot be empty");
    refuseIf(
        service.equals(GC_WORKER) && expiresAt != FOREVER,
        "TTL of gc_worker's service safe point must be infinity");
    Entry before = entries.get(service);
    long created = before == null ? ++revision : before.createRevision;
    entries.put(service, new Entry(service, safePoint, expiresAt, created));
    return lowest(now);
  }

  public void deleteBeforeNextWrite(String service) {
    deletedBeforeNextWrite.add(service);
  }

  /** The entries that have not expired, other than gc_worker's. Purges nothing. */
  public Map<String, Entry> services() {
    long now = nowSeconds();
    Map<String, Entry> live = new TreeMap<>(entries);
    live.values().removeIf(entry -> entry.expiresAt < now || entry.service.equals(GC_WORKER));
    return live;
  }

  List<Entry> stored() {
    return List.copyOf(entries.values());
  }

  public long nowSeconds() {
    return Oracle.millis(simulation.oracle().next()) / 1000;
  }

  private Entry lowest(long now) {
    entries.values().removeIf(entry -> entry.expiresAt < now);
    Entry lowest =
        entries.values().stream()
            .min(Comparator.comparing(Entry::safePoint, Long::compareUnsigned))
            .orElse(new Entry(GC_WORKER, 0, FOREVER, 0));
    entries.putIfAbsent(GC_WORKER, new Entry(GC_WORKER, lowest.safePoint, FOREVER, 0));
    return lowest;
  }

  private static void refuseIf(boolean refused, String message) {
    if (refused) {
      throw Status.UNKNOWN.withDescription(message).asRuntimeException();
    }
  }
}
