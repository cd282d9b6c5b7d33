package io.tideline.source.decoded;

import io.tideline.codec.catalog.SchemaChange;
import io.tideline.core.Failures;
import io.tideline.source.event.FeedEvent;
import io.tideline.source.event.Progress;
import io.tideline.source.split.FeedSplit;
import io.tideline.source.split.ScheduledChange;
import io.tideline.source.transport.Messages;
import io.tideline.tikv.Tso;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.runtime.execution.CancelTaskException;
import org.apache.flink.util.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/** The job's reader, with its batches decoded on their way out. Runs on the task thread. */
final class DecodedReader<T> implements SourceReader<T, FeedSplit> {
  private final SourceReaderContext context;
  private final SourceReader<FeedEvent, FeedSplit> raw;
  private final RecordEmitter<T> emitter;
  private final boolean watermarks;
  private final SourceGauges gauges;
  private @Nullable Progress first;
  private @Nullable Progress unsent;

  DecodedReader(
      SourceReaderContext context,
      SourceReader<FeedEvent, FeedSplit> raw,
      RecordEmitter<T> emitter,
      boolean watermarks) {
    this.context = context;
    this.raw = raw;
    this.emitter = emitter;
    this.watermarks = watermarks;
    gauges = new SourceGauges(context.metricGroup());
  }

  @Override
  public InputStatus pollNext(ReaderOutput<T> output) throws Exception {
    try {
      return poll(output);
    } catch (RuntimeException e) {
      if (ExceptionUtils.findThrowable(e, CancelTaskException.class).isEmpty()) {
        context.sendSourceEventToCoordinator(ReaderFailed.of(e));
      }
      throw e;
    }
  }

  private InputStatus poll(ReaderOutput<T> output) throws Exception {
    if (unsent != null) {
      announce(unsent, output);
      unsent = null;
    }
    Polled polled = new Polled(output);
    InputStatus status = raw.pollNext(polled);
    for (FeedEvent event = polled.next(); event != null; event = polled.next()) {
      emitter.emit(event, output);
    }
    return status;
  }

  @Override
  public void handleSourceEvents(SourceEvent event) {
    if (event instanceof Messages.Changes changed) {
      List<ScheduledChange> changes =
          changed.changes().stream().map(DecodedReader::withMovedRows).toList();
      changes.forEach(next -> emitter.expect(next.change()));
      raw.handleSourceEvents(new Messages.Changes(changes));
      return;
    }
    if (event instanceof Messages.Start start) {
      first = start.progress();
      onProgress(first);
    } else if (event instanceof Messages.GlobalCheckpoint stored) {
      onProgress(stored.progress());
    }
    raw.handleSourceEvents(event);
  }

  private void onProgress(Progress progress) {
    unsent = progress;
    gauges.onProgress(progress);
  }

  /**
   * A slice pins the global checkpoint. So waiting for it to move once, and for each table's last
   * slice, keeps the watermark from passing existing rows, whatever time they are given.
   */
  private void announce(Progress progress, ReaderOutput<T> output) {
    if (progress.stopReason() != null) {
      throw Failures.permanent(progress.stopReason());
    }
    if (watermarks
        && first != null
        && progress.globalCheckpoint() > first.globalCheckpoint()
        && progress.coverage().isWholeAt(progress.globalCheckpoint())) {
      // Later commits can fall in the same millisecond.
      output.emitWatermark(new Watermark(Tso.millis(progress.globalCheckpoint()) - 1));
    }
  }

  /** Nothing downstream can move rows between names, so those that move are read again. */
  private static ScheduledChange withMovedRows(ScheduledChange scheduled) {
    SchemaChange change = scheduled.change();
    if (!change.joint() || change.definition() == null) {
      return scheduled;
    }
    return new ScheduledChange(
        new SchemaChange(
            change.name(), change.commitTs(), change.definition(), change.ddl(), true, true),
        scheduled.after());
  }

  @Override
  public void start() {
    raw.start();
  }

  @Override
  public List<FeedSplit> snapshotState(long checkpointId) {
    return raw.snapshotState(checkpointId);
  }

  @Override
  public void notifyCheckpointComplete(long checkpointId) throws Exception {
    raw.notifyCheckpointComplete(checkpointId);
  }

  @Override
  public void notifyCheckpointAborted(long checkpointId) throws Exception {
    raw.notifyCheckpointAborted(checkpointId);
  }

  @Override
  public CompletableFuture<Void> isAvailable() {
    return raw.isAvailable();
  }

  @Override
  public void addSplits(List<FeedSplit> splits) {
    raw.addSplits(splits);
  }

  @Override
  public void notifyNoMoreSplits() {
    raw.notifyNoMoreSplits();
  }

  @Override
  public void close() throws Exception {
    raw.close();
  }
}
