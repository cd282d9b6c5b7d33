package io.tideline.source.enumerator;

import io.tideline.source.event.Progress;
import io.tideline.source.gc.SafePointKeeper;
import io.tideline.source.settings.SourceSettings;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Consumer;

/**
 * Moves the safe point as checkpoints complete, in a job that has no GC coordinator because its
 * sink is not Tideline's.
 */
final class OwnSafePoint implements AutoCloseable {
  private final SafePointKeeper keeper;
  private final NavigableMap<Long, Progress> byCheckpoint = new TreeMap<>();
  private boolean released;

  OwnSafePoint(SourceSettings settings, Consumer<? super RuntimeException> onFailure) {
    // The keeper logs its problems, and no one shows the enumerator's metrics.
    keeper = new SafePointKeeper(settings, problem -> {}, onFailure);
  }

  void onAdmitted(Progress first, boolean restored) {
    keeper.moveTo(targetOf(first, restored));
  }

  void onCheckpoint(long id, Progress stored) {
    byCheckpoint.put(id, stored);
  }

  void onComplete(long id) {
    Progress stored = byCheckpoint.get(id);
    byCheckpoint.headMap(id, true).clear();
    if (stored == null || released) {
      return;
    }
    if (stored.finished()) {
      // The job may end right after this checkpoint, so the release blocks the coordinator thread
      // instead of running in the background.
      keeper.release();
      released = true;
    } else {
      keeper.moveTo(targetOf(stored, true));
    }
  }

  @Override
  public void close() {
    keeper.close();
  }

  private static SafePointKeeper.Target targetOf(Progress progress, boolean checkpointed) {
    long position = progress.globalCheckpoint();
    return new SafePointKeeper.Target(
        position, position, checkpointed, progress.report().movedAt());
  }
}
