package io.tideline.job.coordinator;

import io.tideline.job.journal.RunJournal;

/** Notes the coordinator's progress for the command line. */
final class JournalWriter implements ProgressListener {
  private final RunJournal journal;
  private boolean checkpointed;

  JournalWriter(RunJournal journal) {
    this.journal = journal;
  }

  @Override
  public void onCheckpointComplete(long confirmedTs, boolean ended) {
    if (!checkpointed) {
      journal.write(RunJournal.Kind.CHECKPOINTED, Long.toString(confirmedTs));
      checkpointed = true;
    }
    if (ended) {
      journal.write(RunJournal.Kind.FINISHED, Long.toString(confirmedTs));
    }
  }

  @Override
  public void onClose(long confirmedTs, boolean cutShort) {
    if (cutShort) {
      journal.tryWrite(RunJournal.Kind.CLOSED, Long.toString(confirmedTs));
    }
  }
}
