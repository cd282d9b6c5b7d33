package io.tideline.source.enumerator;

import io.tideline.core.Failures;
import io.tideline.core.RunListener;
import io.tideline.source.split.FeedSplit;
import java.util.List;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.jspecify.annotations.Nullable;

/**
 * Fails the job once it starts. Flink can lose an exception that is thrown while it restores an
 * enumerator, and the job then shows as running for ever.
 */
public record RefusedRestore(String problem, RunListener listener)
    implements SplitEnumerator<FeedSplit, EnumeratorCheckpoint> {
  @Override
  public void start() {
    throw listener.noting(Failures.permanent(problem));
  }

  @Override
  public EnumeratorCheckpoint snapshotState(long checkpointId) {
    throw Failures.permanent(problem);
  }

  @Override
  public void handleSplitRequest(int subtask, @Nullable String host) {}

  @Override
  public void addSplitsBack(List<FeedSplit> splits, int subtask) {}

  @Override
  public void addReader(int subtask) {}

  @Override
  public void close() {}
}
