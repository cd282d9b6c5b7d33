package io.tideline.source.decoded;

import io.tideline.source.event.SnapshotBatch;
import io.tideline.source.reader.SnapshotReader;
import io.tideline.source.settings.ScanRate;
import io.tideline.source.settings.SourceSettings;
import io.tideline.source.split.FeedSplit;
import io.tideline.source.split.SnapshotShare;
import io.tideline.tikv.cluster.TikvCluster;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.core.io.InputStatus;
import org.jspecify.annotations.Nullable;

/** Reads one region after another, and asks for the next. Runs on the task thread. */
final class BatchReader<T> implements SourceReader<T, FeedSplit> {
  private final SourceReaderContext context;
  private final SourceSettings settings;
  private final RecordEmitter<T> emitter;
  private final TikvCluster cluster;
  private final SnapshotReader regions;
  private volatile CompletableFuture<Void> available = new CompletableFuture<>();
  private volatile @Nullable Throwable failure;
  private boolean reading;
  private boolean ended;

  BatchReader(SourceReaderContext context, SourceSettings settings, RecordEmitter<T> emitter) {
    this.context = context;
    this.settings = settings;
    this.emitter = emitter;
    cluster = settings.connect();
    regions =
        new SnapshotReader(
            cluster,
            ScanRate.upTo(settings.limits().snapshotBytesPerSecond())
                .sharedBy(context.currentParallelism()),
            context.metricGroup(),
            this::signal,
            cause -> {
              failure = cause;
              signal();
            });
  }

  @Override
  public void start() {
    context.sendSplitRequest();
  }

  @Override
  public InputStatus pollNext(ReaderOutput<T> output) throws Exception {
    // A signal from here on completes the new future, and one from before has left its work.
    if (available.isDone()) {
      available = new CompletableFuture<>();
    }
    Throwable cause = failure;
    if (cause != null) {
      throw settings.reported(cause);
    }
    SnapshotBatch batch = regions.poll();
    if (batch != null) {
      emitter.emit(batch, output);
    }
    if (reading && regions.isIdle()) {
      reading = false;
      context.sendSplitRequest();
    }
    if (regions.hasFetched()) {
      return InputStatus.MORE_AVAILABLE;
    }
    return ended ? InputStatus.END_OF_INPUT : InputStatus.NOTHING_AVAILABLE;
  }

  @Override
  public CompletableFuture<Void> isAvailable() {
    return available;
  }

  @Override
  public void addSplits(List<FeedSplit> splits) {
    splits.forEach(split -> regions.add((SnapshotShare) split));
    reading = true;
    signal();
  }

  /** The enumerator says so only in answer to a request, when this reader has nothing left. */
  @Override
  public void notifyNoMoreSplits() {
    ended = true;
    signal();
  }

  @Override
  public List<FeedSplit> snapshotState(long checkpointId) {
    return List.copyOf(regions.splits());
  }

  @Override
  public void close() {
    regions.close();
    cluster.close();
  }

  private void signal() {
    available.complete(null);
  }
}
