package io.tideline.job.coordinator;

import io.tideline.core.destination.Confirmation;
import io.tideline.core.destination.DestinationControl;
import io.tideline.job.coordinator.FeedHealth.Trouble;
import io.tideline.job.journal.RunJournal;
import io.tideline.source.event.Progress;
import io.tideline.source.gc.SafePointKeeper;
import io.tideline.source.gc.SafePointKeeper.Held;
import io.tideline.source.lifecycle.Lifecycle;
import io.tideline.source.settings.SourceSettings;
import io.tideline.tikv.Tso;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.function.ToLongFunction;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.TwoInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.jspecify.annotations.Nullable;

/**
 * Joins the global checkpoint with the destination's confirmations. Only a position that a
 * completed checkpoint stores and that the destination has confirmed moves the safe point, or
 * reaches the {@link ProgressListener}s.
 *
 * @param <R> the destination's kind of report
 */
public final class GcCoordinator<R> extends AbstractStreamOperator<Void>
    implements TwoInputStreamOperator<Progress, R, Void> {
  private static final long serialVersionUID = 1L;

  private final SourceSettings settings;
  private final RunJournal journal;
  private final String destination;
  private final Confirmation.Reader<R> reader;
  private final DestinationControl.Factory controls;

  private transient ListState<byte[]> stored;
  private transient Confirmations confirmations;
  private transient SafePointKeeper keeper;
  private transient DestinationControl control;
  private transient List<ProgressListener> listeners;

  /** Null until the enumerator has admitted this job. Before that, PD is left alone. */
  private transient @Nullable Progress seen;

  private transient long restorable;
  private transient boolean checkpointed;
  private transient boolean endConfirmed;
  private transient boolean ended;
  private transient volatile long confirmed;

  @SuppressWarnings("NullAway.Init") // Flink calls initializeState first.
  public GcCoordinator(
      SourceSettings settings,
      RunJournal journal,
      String destination,
      Confirmation.Reader<R> reader,
      DestinationControl.Factory controls) {
    this.settings = settings;
    this.journal = journal;
    this.destination = destination;
    this.reader = reader;
    this.controls = controls;
  }

  @Override
  public void initializeState(StateInitializationContext context) throws Exception {
    stored =
        context
            .getOperatorStateStore()
            .getListState(
                new ListStateDescriptor<>("positions", BytePrimitiveArraySerializer.INSTANCE));
    long first = settings.range().firstPosition();
    CoordinatorState state = new CoordinatorState(first, first);
    for (byte[] restored : stored.get()) {
      state = CoordinatorState.FORMAT.unpack(restored);
    }
    confirmed = state.confirmed();
    restorable = state.restorable();
    checkpointed = context.isRestored();
    confirmations = new Confirmations();
    boolean retried = getRuntimeContext().getTaskInfo().getAttemptNumber() > 0;
    // The first confirmation repeats the restored position, which is no progress.
    FeedHealth health =
        new FeedHealth(
            destination,
            restorable,
            retried,
            Lifecycle.stallLimit(checkpointInterval()),
            InstantSource.system(),
            getMetricGroup());
    keeper =
        new SafePointKeeper(settings, problem -> health.onProblem(Trouble.PD, problem), this::fail);
    control = controls.open();
    listeners =
        List.of(
            health,
            new LoadGauges(getMetricGroup()),
            new DestinationWatch(control, checkpointInterval(), health),
            new CutAnnouncer(destination, control, confirmed, health, this::fail),
            new JournalWriter(journal));
  }

  /** The web UI shows no metrics of the enumerator, so the feed's own are here. */
  @Override
  public void open() {
    MetricGroup metrics = getMetricGroup();
    metrics.gauge("checkpointTs", () -> confirmed);
    metrics.gauge("checkpointLagMillis", () -> ageMillis(confirmed));
    metrics.gauge("safePointTs", () -> ofHeld(Held::safePoint));
    metrics.gauge("safePointAgeMillis", () -> ofHeld(held -> ageMillis(held.safePoint())));
    metrics.gauge("restorableUntilMillis", () -> ofHeld(held -> held.until().toEpochMilli()));
    metrics.gauge(
        "restorableForMillis",
        () -> ofHeld(held -> held.until().toEpochMilli() - System.currentTimeMillis()));
  }

  @Override
  public void processElement1(StreamRecord<Progress> record) {
    Progress progress = record.getValue();
    listeners.forEach(listener -> listener.onSeen(progress));
    if (seen == null) {
      moveSafePoint(progress);
    }
    seen = progress;
  }

  @Override
  public void processElement2(StreamRecord<R> record) {
    Confirmation report = reader.read(record.getValue());
    if (report == null) {
      return;
    }
    listeners.forEach(ProgressListener::onReport);
    Confirmations.Confirmed next = confirmations.onReport(report);
    if (next != null) {
      confirmed = next.ts();
      restorable = next.progress().globalCheckpoint();
      endConfirmed = next.isWhole() && next.progress().finished();
      checkpointed = true;
      moveSafePoint(next.progress());
      listeners.forEach(listener -> listener.onConfirmed(next));
    }
  }

  @Override
  public void snapshotState(StateSnapshotContext context) throws Exception {
    if (seen != null) {
      confirmations.onBarrier(context.getCheckpointId(), seen);
    }
    long position = seen == null ? restorable : seen.globalCheckpoint();
    stored.update(List.of(CoordinatorState.FORMAT.pack(new CoordinatorState(confirmed, position))));
  }

  /** Flink also calls this for a stop with drain, after which the feed may go on. */
  @Override
  public void finish() throws Exception {
    if (seen == null || !seen.finished()) {
      return;
    }
    if (!endConfirmed) {
      throw new IllegalStateException(
          "The source has ended, but no commit has confirmed that yet. The restart will.");
    }
    for (ProgressListener listener : listeners) {
      listener.onEnd(seen);
    }
    ended = true;
  }

  @Override
  public void notifyCheckpointComplete(long checkpointId) throws Exception {
    super.notifyCheckpointComplete(checkpointId);
    if (seen == null) {
      return;
    }
    listeners.forEach(listener -> listener.onCheckpointComplete(confirmed, ended));
    if (ended) {
      keeper.release();
    } else if (!checkpointed) {
      // The destination may be slow to confirm, and this checkpoint can be restored already.
      checkpointed = true;
      moveSafePoint(seen);
    }
  }

  @Override
  public void close() throws Exception {
    // Flink also closes an operator whose state could not be restored, which has none of these.
    if (listeners != null) {
      keeper.close();
      listeners.forEach(listener -> listener.onClose(confirmed, seen != null && !ended));
      control.close();
    }
    super.close();
  }

  private void moveSafePoint(Progress progress) {
    keeper.moveTo(
        new SafePointKeeper.Target(
            confirmed, restorable, checkpointed, progress.report().movedAt()));
  }

  private Duration checkpointInterval() {
    return getContainingTask()
        .getJobConfiguration()
        .getOptional(CheckpointingOptions.CHECKPOINTING_INTERVAL)
        .orElse(Duration.ZERO);
  }

  /** Zero until PD has accepted an entry. */
  private long ofHeld(ToLongFunction<Held> value) {
    Held held = keeper.held();
    return held == null ? 0 : value.applyAsLong(held);
  }

  private static long ageMillis(long ts) {
    return System.currentTimeMillis() - Tso.millis(ts);
  }

  private void fail(RuntimeException failure) {
    getContainingTask().getEnvironment().failExternally(settings.listener().noting(failure));
  }
}
