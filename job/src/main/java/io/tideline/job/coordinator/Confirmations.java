package io.tideline.job.coordinator;

import io.tideline.source.event.Progress;
import java.util.HashSet;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The progress seen before barrier N takes effect once every committer has reported N. */
final class Confirmations {
  private record Waiting(Progress progress, Set<Integer> committers) {}

  private final NavigableMap<Long, Waiting> byCheckpoint = new TreeMap<>();

  void onBarrier(long checkpointId, Progress seen) {
    byCheckpoint.put(checkpointId, new Waiting(seen, new HashSet<>()));
  }

  /** Returns the progress that this report confirms. Reports from before a restore confirm none. */
  @Nullable Progress onCommitted(long checkpointId, int committer, int committers) {
    Waiting waiting = byCheckpoint.get(checkpointId);
    if (waiting == null) {
      return null;
    }
    waiting.committers.add(committer);
    if (waiting.committers.size() < committers) {
      return null;
    }
    byCheckpoint.headMap(checkpointId, true).clear();
    return waiting.progress;
  }
}
