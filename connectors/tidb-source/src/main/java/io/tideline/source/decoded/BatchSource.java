package io.tideline.source.decoded;

import io.tideline.source.settings.SourceSettings;
import io.tideline.source.split.FeedSplit;
import io.tideline.state.format.StoredFormat;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.core.io.SimpleVersionedSerializer;

/**
 * The tables' rows at one timestamp, for Flink's batch mode, which has no checkpoints. A task that
 * fails reads its regions again.
 */
final class BatchSource<T> implements Source<T, FeedSplit, Void> {
  private static final long serialVersionUID = 1L;

  private final SourceSettings settings;
  private final TableFormat.Factory<T> format;

  BatchSource(SourceSettings settings, TableFormat.Factory<T> format) {
    this.settings = settings;
    this.format = format;
  }

  @Override
  public Boundedness getBoundedness() {
    return Boundedness.BOUNDED;
  }

  @Override
  public SourceReader<T, FeedSplit> createReader(SourceReaderContext context) {
    return new BatchReader<>(
        context, settings, new RecordEmitter<>(format.create(), false, context.metricGroup()));
  }

  @Override
  public SplitEnumerator<FeedSplit, Void> createEnumerator(
      SplitEnumeratorContext<FeedSplit> context) {
    return new BatchEnumerator(context, settings);
  }

  @Override
  public SplitEnumerator<FeedSplit, Void> restoreEnumerator(
      SplitEnumeratorContext<FeedSplit> context, Void none) {
    throw new UnsupportedOperationException("Batch mode has no checkpoints to restore.");
  }

  @Override
  public SimpleVersionedSerializer<FeedSplit> getSplitSerializer() {
    return FeedSplit.FORMAT;
  }

  @Override
  public SimpleVersionedSerializer<Void> getEnumeratorCheckpointSerializer() {
    return new StoredFormat<Void>("batch enumerator state", (none, out) -> {});
  }
}
