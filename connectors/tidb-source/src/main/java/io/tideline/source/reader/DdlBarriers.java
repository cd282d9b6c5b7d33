package io.tideline.source.reader;

import io.tideline.source.split.DdlBarrier;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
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
  }

  void add(DdlBarrier barrier) {
    reached.merge(barrier.name(), barrier, (known, next) -> known.covers(next) ? known : next);
  }

  @Nullable DdlBarrier firstMissing(List<DdlBarrier> wanted) {
    return wanted.stream().filter(one -> !covers(one)).findFirst().orElse(null);
  }

  private boolean covers(DdlBarrier wanted) {
    DdlBarrier known = reached.get(wanted.name());
    return wanted.ts() <= globalCheckpoint || (known != null && known.covers(wanted));
  }
}
