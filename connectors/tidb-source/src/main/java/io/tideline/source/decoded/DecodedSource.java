package io.tideline.source.decoded;

import io.tideline.source.TidbSource;
import io.tideline.source.enumerator.EnumeratorCheckpoint;
import io.tideline.source.enumerator.EnumeratorState;
import io.tideline.source.settings.SourceSettings;
import io.tideline.source.split.FeedSplit;
import java.util.UUID;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.core.io.SimpleVersionedSerializer;

/** Emits each change once, decoded. It checkpoints just what the job's source does. */
final class DecodedSource<T> implements Source<T, FeedSplit, EnumeratorCheckpoint> {
  private static final long serialVersionUID = 1L;
  private static final String UNIQUE = "flink-";

  private final TidbSource raw;
  private final String feedId;
  private final TableFormat.Factory<T> format;
  private final boolean eventTime;

  DecodedSource(SourceSettings settings, TableFormat.Factory<T> format, boolean eventTime) {
    raw = TidbSource.keepingItsSafePoint(settings);
    feedId = settings.feedId();
    this.format = format;
    this.eventTime = eventTime;
  }

  static String uniqueFeedId() {
    return UNIQUE + UUID.randomUUID().toString().replace("-", "");
  }

  @Override
  public Boundedness getBoundedness() {
    return raw.getBoundedness();
  }

  @Override
  public SourceReader<T, FeedSplit> createReader(SourceReaderContext context) {
    RecordEmitter<T> emitter =
        new RecordEmitter<>(format.create(), eventTime, context.metricGroup());
    return new DecodedReader<>(context, raw.createReader(context), emitter, eventTime);
  }

  @Override
  public SplitEnumerator<FeedSplit, EnumeratorCheckpoint> createEnumerator(
      SplitEnumeratorContext<FeedSplit> context) {
    SourceGauges.name(context.metricGroup(), feedId);
    return new JointRestarts(raw.createEnumerator(context));
  }

  /**
   * State from a feed without a name passes to this one's id. Taking the old id instead would fence
   * a job that still runs from the same savepoint.
   */
  @Override
  public SplitEnumerator<FeedSplit, EnumeratorCheckpoint> restoreEnumerator(
      SplitEnumeratorContext<FeedSplit> context, EnumeratorCheckpoint stored) {
    SourceGauges.name(context.metricGroup(), feedId);
    if (!(stored instanceof EnumeratorState state)) {
      return raw.restoreEnumerator(context, stored);
    }
    boolean nameless = state.feedId().matches(UNIQUE + "[0-9a-f]{32}");
    return new JointRestarts(
        raw.restoreEnumerator(context, nameless ? state.withFeedId(feedId) : state));
  }

  @Override
  public SimpleVersionedSerializer<FeedSplit> getSplitSerializer() {
    return raw.getSplitSerializer();
  }

  @Override
  public SimpleVersionedSerializer<EnumeratorCheckpoint> getEnumeratorCheckpointSerializer() {
    return raw.getEnumeratorCheckpointSerializer();
  }
}
