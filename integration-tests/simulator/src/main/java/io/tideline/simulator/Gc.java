package io.tideline.simulator;

import io.tideline.simulator.core.Hold;
import io.tideline.simulator.core.Oracle;
import io.tideline.simulator.pd.SafePoints;
import java.time.Duration;
import java.util.Map;
import java.util.TreeMap;

/** TiDB's GC worker, which runs only when told to, and PD's service safe points. */
public final class Gc {
  private static final Duration EAGER_INTERVAL = Duration.ofMillis(25);

  private final Parts parts;

  Gc(Parts parts) {
    this.parts = parts;
  }

  /** Collects as far as services and running transactions allow. Returns the safe point. */
  public long collect() {
    return collect(Duration.ZERO);
  }

  public long collect(Duration lifeTime) {
    synchronized (parts.simulation) {
      long safePoint = decide(lifeTime);
      parts.mvcc.collect(safePoint);
      parts.tidb.destroyDroppedTables(safePoint);
      return parts.mvcc.safePoint();
    }
  }

  /**
   * Only the first half of a round: gc_worker's entry moves, so PD ignores older service safe
   * points, but GetGCSafePoint does not show it yet. Returns the ts decided on.
   */
  public long decide(Duration lifeTime) {
    synchronized (parts.simulation) {
      long candidate =
          parts.simulation.oracle().next() - (lifeTime.toMillis() << Oracle.LOGICAL_BITS);
      candidate = Math.min(candidate, parts.mvcc.oldestRunning().orElse(Long.MAX_VALUE) - 1);
      return Math.min(
          candidate,
          parts
              .pd
              .safePoints
              .update(SafePoints.GC_WORKER, SafePoints.FOREVER, candidate)
              .safePoint());
    }
  }

  /** Collects every 25 ms. Start it once the client has a safe point, or it can never set one. */
  public Hold runEagerly() {
    return runEagerly(Duration.ZERO);
  }

  public Hold runEagerly(Duration lifeTime) {
    return parts.simulation.every(EAGER_INTERVAL, () -> collect(lifeTime));
  }

  /** What GetGCSafePoint answers; 0 before the first collection. */
  public long safePoint() {
    synchronized (parts.simulation) {
      return parts.mvcc.safePoint();
    }
  }

  /** Collects again and again until services allow a safe point above a ts. */
  public void collectPast(long ts) {
    parts.simulation.await("service safe points above " + ts, () -> collect() > ts);
  }

  /** The unexpired service safe points by id, without gc_worker's. */
  public Map<String, Long> servicePoints() {
    synchronized (parts.simulation) {
      Map<String, Long> points = new TreeMap<>();
      parts.pd.safePoints.services().forEach((id, entry) -> points.put(id, entry.safePoint()));
      return points;
    }
  }

  /** How long a service safe point has left, in whole seconds. */
  public Duration timeToLive(String service) {
    synchronized (parts.simulation) {
      SafePoints.Entry entry = parts.pd.safePoints.services().get(service);
      return entry == null
          ? Duration.ZERO
          : Duration.ofSeconds(entry.expiresAt() - parts.pd.safePoints.nowSeconds());
    }
  }

  /** Acts as another service, or as an operator: a TTL of zero deletes the entry. */
  public void setServicePoint(String service, long ts, Duration ttl) {
    synchronized (parts.simulation) {
      parts.pd.safePoints.update(service, ttl.toSeconds(), ts);
    }
  }

  /** Acts as an operator who deletes the entry at the worst time: just before its next write. */
  public void deleteBeforeNextWrite(String service) {
    synchronized (parts.simulation) {
      parts.pd.safePoints.deleteBeforeNextWrite(service);
    }
  }
}
