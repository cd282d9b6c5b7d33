package io.tideline.source;

import io.tideline.source.enumerator.EnumeratorCheckpoint;
import io.tideline.source.enumerator.EnumeratorState;
import io.tideline.source.enumerator.RefusedRestore;
import io.tideline.source.enumerator.TidbSourceEnumerator;
import io.tideline.source.event.FeedEvent;
import io.tideline.source.reader.TidbSourceReader;
import io.tideline.source.settings.SourceSettings;
import io.tideline.source.split.FeedSplit;
import io.tideline.source.split.TableSplit;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.core.io.SimpleVersionedSerializer;

/** Emits each table name's changes in order, undecoded. After a restore it may repeat some. */
public final class TidbSource implements Source<FeedEvent, FeedSplit, EnumeratorCheckpoint> {
  private static final long serialVersionUID = 1L;

  private final SourceSettings settings;
  private final boolean keepsSafePoint;

  /** For a job whose GC coordinator moves the safe point. */
  public TidbSource(SourceSettings settings) {
    this(settings, false);
  }

  private TidbSource(SourceSettings settings, boolean keepsSafePoint) {
    this.settings = settings;
    this.keepsSafePoint = keepsSafePoint;
  }

  /** For a sink that is not ours: the safe point follows completed checkpoints. */
  public static TidbSource keepingItsSafePoint(SourceSettings settings) {
    return new TidbSource(settings, true);
  }

  /** Even with a target: Flink may run a bounded source in batch mode, without checkpoints. */
  @Override
  public Boundedness getBoundedness() {
    return Boundedness.CONTINUOUS_UNBOUNDED;
  }

  @Override
  public SourceReader<FeedEvent, FeedSplit> createReader(SourceReaderContext context) {
    return new TidbSourceReader(context, settings, settings.connect());
  }

  @Override
  public SplitEnumerator<FeedSplit, EnumeratorCheckpoint> createEnumerator(
      SplitEnumeratorContext<FeedSplit> context) {
    String refusal = settings.start().refusalWithoutState();
    if (refusal != null) {
      return new RefusedRestore(refusal, settings.listener());
    }
    long position = settings.range().firstPosition();
    List<String> begun;
    try {
      begun = settings.listener().begunTables();
    } catch (IOException e) {
      return new RefusedRestore(
          "The feed's record cannot be read: %s.".formatted(e.getMessage()), settings.listener());
    }
    return restoreEnumerator(
        context,
        new EnumeratorState(
                settings.feedId(),
                settings.clusterId(),
                settings.range().startTs(),
                position,
                begun.stream()
                    .<FeedSplit>map(name -> TableSplit.opening(name, position, false))
                    .toList(),
                false,
                Instant.EPOCH,
                List.of())
            .withFirstEpoch(settings.epoch()));
  }

  @Override
  public SplitEnumerator<FeedSplit, EnumeratorCheckpoint> restoreEnumerator(
      SplitEnumeratorContext<FeedSplit> context, EnumeratorCheckpoint stored) {
    return stored instanceof EnumeratorCheckpoint.Unreadable unreadable
        ? new RefusedRestore(unreadable.problem(), settings.listener())
        : new TidbSourceEnumerator(
            context, settings, settings.connect(), (EnumeratorState) stored, keepsSafePoint);
  }

  @Override
  public SimpleVersionedSerializer<FeedSplit> getSplitSerializer() {
    return FeedSplit.FORMAT;
  }

  @Override
  public SimpleVersionedSerializer<EnumeratorCheckpoint> getEnumeratorCheckpointSerializer() {
    return new EnumeratorCheckpoint.Serializer();
  }
}
