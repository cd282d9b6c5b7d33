package io.tideline.iceberg.write;

import io.tideline.core.destination.Confirmation;
import io.tideline.core.destination.DestinationException;
import io.tideline.core.destination.Feed;
import io.tideline.iceberg.backlog.Backlog;
import io.tideline.iceberg.config.IcebergSettings;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.runtime.state.VoidNamespace;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.TwoInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/** Runs a {@link Publisher} in Flink. Its second input is the global checkpoint. */
final class IcebergOperator extends AbstractStreamOperator<Confirmation>
    implements TwoInputStreamOperator<Arrival, Long, Confirmation> {
  private static final long serialVersionUID = 1L;
  private static final long TICK_MILLIS = 100;

  /** Eight threads with three buffers each then take at most half of a slot's heap. */
  private static final int SHARES_OF_HEAP = 48;

  private static final long LEAST_MEMORY = 2 << 20;
  private static final long MOST_MEMORY = 64 << 20;

  private final Feed feed;
  private final IcebergSettings settings;

  private transient Publisher publisher;
  private transient long lastCompleted;
  private transient boolean finished;

  @SuppressWarnings("NullAway.Init") // Flink calls open first.
  IcebergOperator(Feed feed, IcebergSettings settings) {
    this.feed = feed;
    this.settings = settings;
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // Flink fails the task if a timer throws.
  public void open() throws Exception {
    ClassLoader job = getUserCodeClassloader();
    getRuntimeContext()
        .registerUserCodeClassLoaderReleaseHookIfAbsent("iceberg", () -> Leftovers.release(job));
    Backlog.Store store = Backlog.Store.of(getKeyedStateStore(), this::setCurrentKey);
    List<String> names;
    try (Stream<String> keys =
        this.<String>getKeyedStateBackend().getKeys(Backlog.Store.EXTENT, VoidNamespace.INSTANCE)) {
      names = keys.toList();
    }
    int slots =
        getContainingTask()
            .getEnvironment()
            .getTaskManagerInfo()
            .getConfiguration()
            .get(TaskManagerOptions.NUM_TASK_SLOTS);
    long share = Runtime.getRuntime().maxMemory() / slots / SHARES_OF_HEAP;
    try {
      publisher =
          new Publisher(
              feed,
              settings,
              store,
              getContainingTask()
                  .getMailboxExecutorFactory()
                  .createExecutor(getOperatorConfig().getChainIndex()),
              Math.max(LEAST_MEMORY, Math.min(share, MOST_MEMORY)),
              getMetricGroup());
    } catch (DestinationException e) {
      throw feed.listener().noting(e.forFlink());
    }
    publisher.restore(names);
    getProcessingTimeService()
        .scheduleWithFixedDelay(time -> publisher.startRounds(), TICK_MILLIS, TICK_MILLIS);
  }

  @Override
  public void processElement1(StreamRecord<Arrival> arrival) throws Exception {
    publisher.accept(arrival.getValue());
  }

  @Override
  public void processElement2(StreamRecord<Long> globalCheckpoint) {
    publisher.onGlobalCheckpoint(globalCheckpoint.getValue());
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
      lastCompleted = checkpointId;
      publisher.onCheckpointComplete(checkpointId);
      confirm();
    }
  }

  @Override
  public void finish() throws Exception {
    publisher.drain();
    confirm();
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

  private void confirm() {
    output.collect(
        new StreamRecord<>(
            Confirmation.of(
                lastCompleted, getRuntimeContext().getTaskInfo(), publisher.publishedThrough())));
  }
}
