package io.tideline.source.reader;

import io.tideline.source.split.DdlBarrier;
import io.tideline.source.split.Handover;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The barriers that completed checkpoints are known to hold, for the names of all readers. The
 * global checkpoint covers every barrier at or below it.
 */
final class DdlBarriers {
  private static final Logger LOG = LoggerFactory.getLogger(DdlBarriers.class);
  private final Map<String, DdlBarrier> reached = new HashMap<>();
  private final Set<Handover> handovers = new HashSet<>();
  private long globalCheckpoint;

  long globalCheckpoint() {
    return globalCheckpoint;
  }

  void onGlobalCheckpoint(long ts) {
    if (ts < globalCheckpoint) {
      LOG.warn("The global checkpoint {} is stale; this reader stays at {}.", ts, globalCheckpoint);
      return;
    }
    globalCheckpoint = ts;
    reached.values().removeIf(barrier -> barrier.ts() <= ts);
    handovers.removeIf(handed -> handed.ts() <= ts);
  }

  void add(DdlBarrier barrier) {
    reached.merge(barrier.name(), barrier, (known, next) -> known.covers(next) ? known : next);
  }

  void add(Handover handed) {
    handovers.add(handed);
  }

  /** Those of a statement come no later than the barriers that it waits for. */
  Set<Handover> handovers() {
    return handovers;
  }

  @Nullable DdlBarrier firstMissing(List<DdlBarrier> wanted) {
    return wanted.stream().filter(one -> !covers(one)).findFirst().orElse(null);
  }

  private boolean covers(DdlBarrier wanted) {
    DdlBarrier known = reached.get(wanted.name());
    return wanted.ts() <= globalCheckpoint || (known != null && known.covers(wanted));
  }
}
