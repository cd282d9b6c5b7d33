package io.tideline.job.coordinator;

import io.tideline.core.destination.Confirmation;
import io.tideline.source.event.Progress;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The progress seen before barrier N takes effect once every subtask of the sink has confirmed N.
 */
final class Confirmations {
  /**
   * @param progress what the checkpoint stores
   * @param ts the destination has every change up to here
   */
  record Confirmed(Progress progress, long ts) {
    /** Whether the destination has all that the checkpoint counts as sent. */
    boolean isWhole() {
      return ts == progress.globalCheckpoint();
    }
  }

  private record Waiting(Progress progress, Map<Integer, Long> throughBySubtask) {}

  private final NavigableMap<Long, Waiting> byCheckpoint = new TreeMap<>();

  void onBarrier(long checkpointId, Progress seen) {
    byCheckpoint.put(checkpointId, new Waiting(seen, new HashMap<>()));
  }

  /** Returns what this report confirms. Reports from before a restore confirm nothing. */
  @Nullable Confirmed onReport(Confirmation report) {
    Waiting waiting = byCheckpoint.get(report.checkpointId());
    if (waiting == null) {
      return null;
    }
    waiting.throughBySubtask.put(report.subtask(), report.through());
    if (waiting.throughBySubtask.size() < report.subtasks()) {
      return null;
    }
    long through = Collections.min(waiting.throughBySubtask.values());
    Confirmed confirmed =
        new Confirmed(waiting.progress, Math.min(through, waiting.progress.globalCheckpoint()));
    // One that is confirmed in part stays, since a subtask may report it again.
    byCheckpoint.headMap(report.checkpointId(), confirmed.isWhole()).clear();
    return confirmed;
  }
}
