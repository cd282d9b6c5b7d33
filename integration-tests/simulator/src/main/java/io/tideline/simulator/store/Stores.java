package io.tideline.simulator.store;

import io.grpc.Status;
import io.tideline.simulator.core.Countdown;
import java.util.HashSet;
import java.util.Set;

/** The faults that the stores are under. */
public final class Stores {
  public final Set<Integer> down = new HashSet<>();
  public final Countdown busyReads = new Countdown();

  /** What a store expects a read to wait for a thread. */
  public int readWaitMillis;

  /** Scans that meet a lock and void their page, instead of reporting it in a pair. */
  public final Countdown voidedPages = new Countdown();

  /** The start ts of a writer whose prewrites are always under way; 0 if there is none. */
  public long prewritingSince;

  public void requireUp(int store) {
    if (down.contains(store)) {
      throw Status.UNAVAILABLE.withDescription("store " + store + " is down").asRuntimeException();
    }
  }
}
