package io.tideline.job.coordinator;

import io.tideline.source.event.Progress;

/** Hears what the GC coordinator has established. Called on its task's thread, in this order. */
interface ProgressListener {
  /** The source's latest word, which nothing has confirmed yet. */
  default void onSeen(Progress progress) {}

  /** One subtask of the sink has reported. */
  default void onReport() {}

  default void onConfirmed(Confirmations.Confirmed confirmed) {}

  /** The feed's end is confirmed. May block. */
  default void onEnd(Progress last) throws Exception {}

  /**
   * @param ended whether the checkpoint follows {@link #onEnd}
   */
  default void onCheckpointComplete(long confirmedTs, boolean ended) {}

  /**
   * @param cutShort whether the job was admitted, and has not reached its end
   */
  default void onClose(long confirmedTs, boolean cutShort) {}
}
