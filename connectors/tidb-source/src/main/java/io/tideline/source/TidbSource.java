package io.tideline.source;

import io.tideline.source.enumerator.EnumeratorState;
import io.tideline.source.enumerator.FeedEnumerator;
import io.tideline.source.event.FeedEvent;
import io.tideline.source.reader.FeedReader;
import io.tideline.source.split.TableSplit;
import java.util.List;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.api.connector.source.SupportsSplitReassignmentOnRecovery;
import org.apache.flink.core.io.SimpleVersionedSerializer;

/** Emits each table name's changes in order, undecoded. After a restore it may repeat some. */
public final class TidbSource
    implements Source<FeedEvent, TableSplit, EnumeratorState>, SupportsSplitReassignmentOnRecovery {
  private static final long serialVersionUID = 1L;

  private final SourceSettings settings;

  public TidbSource(SourceSettings settings) {
    this.settings = settings;
  }

  @Override
  public Boundedness getBoundedness() {
    return Boundedness.CONTINUOUS_UNBOUNDED;
  }

  @Override
  public SourceReader<FeedEvent, TableSplit> createReader(SourceReaderContext context) {
    return new FeedReader(context, settings);
  }

  @Override
  public SplitEnumerator<TableSplit, EnumeratorState> createEnumerator(
      SplitEnumeratorContext<TableSplit> context) {
    return restoreEnumerator(
        context,
        new EnumeratorState(
            settings.feedId(), settings.clusterId(), settings.startTs(), List.of()));
  }

  @Override
  public SplitEnumerator<TableSplit, EnumeratorState> restoreEnumerator(
      SplitEnumeratorContext<TableSplit> context, EnumeratorState state) {
    return new FeedEnumerator(context, settings, state);
  }

  @Override
  public SimpleVersionedSerializer<TableSplit> getSplitSerializer() {
    return TableSplit.FORMAT;
  }

  @Override
  public SimpleVersionedSerializer<EnumeratorState> getEnumeratorCheckpointSerializer() {
    return EnumeratorState.FORMAT;
  }
}
