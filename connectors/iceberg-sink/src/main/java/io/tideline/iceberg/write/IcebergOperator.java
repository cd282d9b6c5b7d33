package io.tideline.iceberg.write;

import io.tideline.core.destination.Confirmation;
import io.tideline.core.destination.Feed;
import io.tideline.iceberg.config.IcebergSettings;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.TwoInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/** Runs a {@link Publisher} in Flink. Its second input comes from the {@link RangeOperator}. */
final class IcebergOperator extends AbstractStreamOperator<Confirmation>
    implements TwoInputStreamOperator<Arrival, Notice, Confirmation> {
  private static final long serialVersionUID = 1L;
  private final Feed feed;
  private final IcebergSettings settings;

  private transient Publisher publisher;
  private transient long lastCompleted;
  private transient long completedBefore;
  private transient boolean finished;

  @SuppressWarnings("NullAway.Init") // Flink calls open first.
  IcebergOperator(Feed feed, IcebergSettings settings) {
    this.feed = feed;
    this.settings = settings;
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // Flink fails the task if a timer throws.
  public void open() throws Exception {
    publisher = new Publisher(Subtask.of(this, feed, settings));
    publisher.restore();
    getProcessingTimeService()
        .scheduleWithFixedDelay(
            time -> publisher.startRounds(), Publisher.TICK_MILLIS, Publisher.TICK_MILLIS);
  }

  @Override
  public void processElement1(StreamRecord<Arrival> arrival) throws Exception {
    publisher.accept(arrival.getValue());
  }

  @Override
  public void processElement2(StreamRecord<Notice> notice) throws Exception {
    publisher.onNotice(notice.getValue());
  }

  @Override
  public void snapshotState(StateSnapshotContext context) throws Exception {
    publisher.onBarrier(context.getCheckpointId());
  }

  @Override
  public void notifyCheckpointComplete(long checkpointId) throws Exception {
    super.notifyCheckpointComplete(checkpointId);
    // Flink allows no record after the end of the data.
    if (!finished) {
      completedBefore = lastCompleted;
      lastCompleted = checkpointId;
      publisher.onCheckpointComplete(checkpointId);
      confirm(checkpointId);
    }
  }

  @Override
  public void finish() throws Exception {
    publisher.drain();
    // All subtasks must confirm one checkpoint, and another may end before it hears of the last.
    confirm(completedBefore);
    confirm(lastCompleted);
    finished = true;
  }

  @Override
  public void close() throws Exception {
    // Flink also closes an operator that it has not opened.
    if (publisher != null) {
      publisher.close();
    }
    super.close();
  }

  private void confirm(long checkpointId) {
    output.collect(
        new StreamRecord<>(
            Confirmation.of(
                checkpointId, getRuntimeContext().getTaskInfo(), publisher.publishedThrough())));
  }
}
