package io.tideline.job.coordinator;

import io.tideline.kafka.canal.CanalJsonFormat;
import io.tideline.kafka.delivery.KafkaTarget;
import io.tideline.source.SourceSettings;
import io.tideline.source.event.Progress;
import io.tideline.tikv.Tso;
import java.util.List;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.connector.kafka.sink.KafkaCommittable;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.connector.sink2.CommittableMessage;
import org.apache.flink.streaming.api.connector.sink2.CommittableSummary;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.TwoInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * Joins the global checkpoint with the committers' reports. Only a position that a completed
 * checkpoint stores and that Kafka has committed moves the safe point or becomes a watermark.
 */
public final class GcCoordinator extends AbstractStreamOperator<Void>
    implements TwoInputStreamOperator<Progress, CommittableMessage<KafkaCommittable>, Void> {
  private static final long serialVersionUID = 1L;

  private final SourceSettings settings;
  private final KafkaTarget kafka;
  private final CanalJsonFormat format;

  private transient ListState<byte[]> stored;
  private transient Confirmations confirmations;
  private transient SafePointKeeper keeper;
  private transient KafkaAnnouncer announcer;
  private transient Progress seen;
  private transient @Nullable CoordinatorState restoredState;
  private transient boolean enumeratorStarted;
  private transient boolean endConfirmed;
  private transient boolean ended;
  private transient volatile long confirmed;

  @SuppressWarnings("NullAway.Init") // Flink calls initializeState first.
  public GcCoordinator(SourceSettings settings, KafkaTarget kafka, CanalJsonFormat format) {
    this.settings = settings;
    this.kafka = kafka;
    this.format = format;
  }

  @Override
  public void initializeState(StateInitializationContext context) throws Exception {
    stored =
        context
            .getOperatorStateStore()
            .getListState(
                new ListStateDescriptor<>("positions", BytePrimitiveArraySerializer.INSTANCE));
    long first = settings.extent().firstPosition();
    CoordinatorState state = new CoordinatorState(first, first);
    for (byte[] restored : stored.get()) {
      state = CoordinatorState.FORMAT.unpack(restored);
    }
    confirmed = state.confirmed();
    seen = Progress.at(state.restorable());
    confirmations = new Confirmations();
    restoredState = context.isRestored() ? state : null;
    keeper =
        new SafePointKeeper(settings, new SafePointKeeper.Target(state, false, false), this::fail);
    announcer = new KafkaAnnouncer(kafka, format, confirmed, this::fail);
  }

  @Override
  public void open() {
    keeper.start();
    // The web UI shows no metrics of the enumerator, so the feed's own are here.
    getMetricGroup().gauge("checkpointTs", () -> confirmed);
    getMetricGroup()
        .gauge("checkpointLagMillis", () -> System.currentTimeMillis() - Tso.millis(confirmed));
    getMetricGroup().gauge("safePointTs", keeper::safePoint);
  }

  @Override
  public void processElement1(StreamRecord<Progress> record) {
    seen = record.getValue();
    enumeratorStarted = true;
    if (restoredState != null) {
      // Only now has the enumerator checked that the state is this feed's and this cluster's.
      keeper.moveTo(new SafePointKeeper.Target(restoredState, true, true));
      restoredState = null;
    }
  }

  @Override
  public void processElement2(StreamRecord<CommittableMessage<KafkaCommittable>> record) {
    if (record.getValue() instanceof CommittableSummary<?> report) {
      Progress progress =
          confirmations.onCommitted(
              report.getCheckpointId(), report.getSubtaskId(), report.getNumberOfSubtasks());
      if (progress != null) {
        confirmed = progress.globalCheckpoint();
        endConfirmed = progress.finished();
        restoredState = null;
        keeper.moveTo(
            new SafePointKeeper.Target(
                new CoordinatorState(confirmed, confirmed), true, enumeratorStarted));
        announcer.announce(progress);
      }
    }
  }

  @Override
  public void snapshotState(StateSnapshotContext context) throws Exception {
    confirmations.onBarrier(context.getCheckpointId(), seen);
    stored.update(
        List.of(
            CoordinatorState.FORMAT.pack(
                new CoordinatorState(confirmed, seen.globalCheckpoint()))));
  }

  /** Flink also calls this for a stop with drain, after which the feed may go on. */
  @Override
  public void finish() throws Exception {
    if (!seen.finished()) {
      return;
    }
    if (!endConfirmed) {
      throw new IllegalStateException(
          "The source has ended, but no commit has confirmed that yet. The restart will.");
    }
    announcer.announceAndWait(seen);
    ended = true;
  }

  @Override
  public void notifyCheckpointComplete(long checkpointId) throws Exception {
    super.notifyCheckpointComplete(checkpointId);
    if (ended) {
      keeper.release();
    }
  }

  @Override
  public void close() throws Exception {
    IOUtils.closeAll(keeper, announcer, super::close);
  }

  private void fail(RuntimeException failure) {
    getContainingTask().getEnvironment().failExternally(failure);
  }
}
