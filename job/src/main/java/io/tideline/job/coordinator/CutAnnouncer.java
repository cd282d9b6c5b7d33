package io.tideline.job.coordinator;

import io.tideline.core.Failures;
import io.tideline.core.destination.DestinationControl;
import io.tideline.core.destination.DestinationException;
import io.tideline.source.event.Progress;
import io.tideline.tikv.Threads;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Has the destination mark each confirmed cut, on a thread of its own since it may be away. A feed
 * that can go no further fails here, once its last cut is marked.
 */
final class CutAnnouncer implements ProgressListener {
  private static final Logger LOG = LoggerFactory.getLogger(CutAnnouncer.class);

  private final String destination;
  private final DestinationControl control;
  private final long startTs;
  private final FeedHealth health;
  private final Consumer<RuntimeException> onFailure;
  private final ExecutorService thread = Threads.single("cuts");
  private final AtomicReference<Confirmations.@Nullable Confirmed> unsent = new AtomicReference<>();
  private boolean triedCleanUp;

  /**
   * @param startTs where this job begins
   */
  CutAnnouncer(
      String destination,
      DestinationControl control,
      long startTs,
      FeedHealth health,
      Consumer<RuntimeException> onFailure) {
    this.destination = destination;
    this.control = control;
    this.startTs = startTs;
    this.health = health;
    this.onFailure = onFailure;
  }

  @Override
  public void onConfirmed(Confirmations.Confirmed confirmed) {
    unsent.set(confirmed);
    thread.execute(this::markLatest);
  }

  @Override
  public void onEnd(Progress last) throws ExecutionException, InterruptedException {
    thread
        .submit(
            () -> {
              control.mark(
                  new DestinationControl.Cut(last.globalCheckpoint(), true, true, last.coverage()));
              return null;
            })
        .get();
  }

  @Override
  public void onClose(long confirmedTs, boolean cutShort) {
    Threads.stop(thread);
  }

  private void markLatest() {
    Confirmations.Confirmed confirmed = unsent.getAndSet(null);
    if (confirmed == null) {
      return;
    }
    String stopReason = confirmed.isWhole() ? confirmed.progress().stopReason() : null;
    boolean last = stopReason != null || (confirmed.isWhole() && confirmed.progress().finished());
    try {
      if (!triedCleanUp) {
        // Once is enough: what is missed here times out.
        triedCleanUp = true;
        control.cleanUpEarlierJobs();
      }
      control.mark(
          new DestinationControl.Cut(
              confirmed.ts(), confirmed.ts() > startTs, last, confirmed.progress().coverage()));
    } catch (SuppressRestartsException e) {
      onFailure.accept(e);
      return;
    } catch (DestinationException | RuntimeException e) {
      LOG.warn(
          "Progress could not be announced to {}; the next checkpoint tries again.",
          destination,
          e);
      health.onProblem(
          FeedHealth.Trouble.DESTINATION,
          "Progress could not be announced to %s; the TaskManager's log has the cause."
              .formatted(destination));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return;
    }
    if (stopReason != null) {
      onFailure.accept(Failures.permanent(stopReason));
    }
  }
}
