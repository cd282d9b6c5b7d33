package io.tideline.mysql.write;

import io.tideline.core.delivery.ChangeBatch;
import io.tideline.core.destination.Confirmation;
import io.tideline.core.destination.Feed;
import io.tideline.mysql.config.MysqlSettings;
import io.tideline.mysql.jdbc.Errors;
import io.tideline.mysql.progress.Stamp;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.runtime.state.KeyGroupRange;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.runtime.state.VoidNamespace;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.BoundedOneInput;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.jspecify.annotations.Nullable;

/** Runs a {@link TargetWriter} in Flink. It is keyed as the table operator before it is. */
final class MysqlOperator extends AbstractStreamOperator<Confirmation>
    implements OneInputStreamOperator<ChangeBatch, Confirmation>, BoundedOneInput {
  private static final long serialVersionUID = 1L;
  private static final long PUMP_MILLIS = 25;
  private static final Duration LEAST_HOLD_PATIENCE = Duration.ofMinutes(2);

  private interface Step {
    void run() throws Exception;
  }

  private final Feed feed;
  private final MysqlSettings settings;
  private transient ListState<byte[]> stamps;
  private transient TargetWriter writer;

  /** By checkpoint, the commit ts up to which the target has all that it counts as sent. */
  private transient NavigableMap<Long, Long> through;

  private transient @Nullable Stamp stamp;
  private transient long lastCompleted;
  private transient boolean finished;

  @SuppressWarnings("NullAway.Init") // Flink calls initializeState and open first.
  MysqlOperator(Feed feed, MysqlSettings settings) {
    this.feed = feed;
    this.settings = settings;
  }

  @Override
  public void initializeState(StateInitializationContext context) throws Exception {
    stamps =
        context
            .getOperatorStateStore()
            .getUnionListState(
                new ListStateDescriptor<>("stamps", BytePrimitiveArraySerializer.INSTANCE));
    for (byte[] stored : stamps.get()) {
      Stamp next = Stamp.FORMAT.unpack(stored);
      stamp = stamp == null || next.count() > stamp.count() ? next : stamp;
    }
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // Flink fails the task if a timer throws.
  public void open() throws Exception {
    TaskInfo task = getRuntimeContext().getTaskInfo();
    int groupCount = task.getMaxNumberOfParallelSubtasks();
    KeyGroupRange groups =
        KeyGroupRangeAssignment.computeKeyGroupRangeForOperatorIndex(
            groupCount, task.getNumberOfParallelSubtasks(), task.getIndexOfThisSubtask());
    MapState<Long, byte[]> backlogs = getRuntimeContext().getMapState(Backlog.STATE);
    List<String> backlogged;
    try (Stream<String> names =
        this.<String>getKeyedStateBackend()
            .getKeys(Backlog.STATE.getName(), VoidNamespace.INSTANCE)) {
      backlogged = names.toList();
    }
    // A cut takes three checkpoints to be confirmed.
    Duration interval =
        getContainingTask()
            .getJobConfiguration()
            .getOptional(CheckpointingOptions.CHECKPOINTING_INTERVAL)
            .orElse(Duration.ZERO);
    through = new TreeMap<>();
    writer =
        new TargetWriter(
            feed,
            settings,
            task.getNumberOfParallelSubtasks(),
            LEAST_HOLD_PATIENCE.plus(interval.multipliedBy(5)),
            name ->
                new Backlog(
                    () -> {
                      setCurrentKey(name);
                      return backlogs;
                    }),
            getMetricGroup());
    reporting(
        () ->
            writer.start(
                groups,
                name -> groups.contains(KeyGroupRangeAssignment.assignToKeyGroup(name, groupCount)),
                stamp,
                backlogged));
    getProcessingTimeService()
        .scheduleWithFixedDelay(
            time -> reporting(() -> writer.pump(false)), PUMP_MILLIS, PUMP_MILLIS);
  }

  @Override
  public void processElement(StreamRecord<ChangeBatch> batch) throws Exception {
    reporting(() -> writer.accept(batch.getValue()));
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpointId) throws Exception {
    reporting(
        () -> {
          through.put(checkpointId, writer.flush());
          stamp = writer.stamp();
        });
  }

  @Override
  public void snapshotState(StateSnapshotContext context) throws Exception {
    stamps.update(List.of(Stamp.FORMAT.pack(Objects.requireNonNull(stamp))));
  }

  @Override
  public void notifyCheckpointComplete(long checkpointId) throws Exception {
    super.notifyCheckpointComplete(checkpointId);
    Long ts = through.get(checkpointId);
    through.headMap(checkpointId, true).clear();
    // Flink allows no record after the end of the data.
    if (ts != null && !finished) {
      lastCompleted = checkpointId;
      confirm(ts);
    }
  }

  @Override
  public void endInput() throws Exception {
    reporting(writer::drain);
    confirm(Confirmation.EVERYTHING);
  }

  @Override
  public void finish() {
    finished = true;
  }

  @Override
  public void close() throws Exception {
    // Flink also closes an operator that it has not opened.
    if (writer != null) {
      writer.close();
    }
    super.close();
  }

  private void confirm(long ts) {
    output.collect(
        new StreamRecord<>(Confirmation.of(lastCompleted, getRuntimeContext().getTaskInfo(), ts)));
  }

  private void reporting(Step step) throws Exception {
    try {
      step.run();
    } catch (SQLException e) {
      throw Errors.explained(settings.access(), e).forFlink();
    } catch (RuntimeException e) {
      throw feed.listener().noting(e);
    }
  }
}
