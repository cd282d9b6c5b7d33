package io.tideline.iceberg.write;

import io.tideline.core.destination.Feed;
import io.tideline.core.destination.Settled;
import io.tideline.iceberg.config.IcebergSettings;
import java.nio.file.Path;
import java.util.List;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.TwoInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/** Runs a {@link RangeWriter} in Flink. A feed without cut tables only passes its progress on. */
final class RangeOperator extends AbstractStreamOperator<Notice>
    implements TwoInputStreamOperator<Arrival, Settled, Notice> {
  private static final long serialVersionUID = 1L;

  private final Feed feed;
  private final IcebergSettings settings;
  private transient ListState<byte[]> stored;
  private transient CutPoints cutPoints;
  private transient RangeWriter writer;

  @SuppressWarnings("NullAway.Init") // Flink calls initializeState and open first.
  RangeOperator(Feed feed, IcebergSettings settings) {
    this.feed = feed;
    this.settings = settings;
  }

  @Override
  public void initializeState(StateInitializationContext context) throws Exception {
    stored =
        context
            .getOperatorStateStore()
            .getUnionListState(
                new ListStateDescriptor<>("cut-points", BytePrimitiveArraySerializer.INSTANCE));
    cutPoints = new CutPoints(settings);
    for (byte[] ofSubtask : stored.get()) {
      cutPoints.restore(ofSubtask);
    }
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // Flink fails the task if a timer throws.
  public void open() throws Exception {
    Path scratch =
        getContainingTask().getEnvironment().getIOManager().getSpillingDirectories()[0].toPath();
    writer = new RangeWriter(Subtask.of(this, feed, settings), scratch, cutPoints, this::tell);
    writer.restore();
    tell(new Notice.Restored(getRuntimeContext().getTaskInfo().getNumberOfParallelSubtasks()));
    getProcessingTimeService()
        .scheduleWithFixedDelay(
            time -> writer.startRounds(), Publisher.TICK_MILLIS, Publisher.TICK_MILLIS);
  }

  @Override
  public void processElement1(StreamRecord<Arrival> arrival) throws Exception {
    writer.accept(arrival.getValue());
  }

  @Override
  public void processElement2(StreamRecord<Settled> settled) {
    cutPoints.onSettled(settled.getValue());
    if (getRuntimeContext().getTaskInfo().getIndexOfThisSubtask() == 0) {
      tell(new Notice.GlobalCheckpoint(settled.getValue().globalCheckpoint()));
    }
  }

  @Override
  public void snapshotState(StateSnapshotContext context) throws Exception {
    writer.onBarrier();
    stored.update(List.of(cutPoints.store()));
  }

  @Override
  public void finish() throws Exception {
    if (writer.hasWork()) {
      tell(new Notice.Draining());
      writer.drain();
    }
  }

  @Override
  public void close() throws Exception {
    // Flink also closes an operator that it has not opened.
    if (writer != null) {
      writer.close();
    }
    super.close();
  }

  private void tell(Notice notice) {
    output.collect(new StreamRecord<>(notice));
  }
}
