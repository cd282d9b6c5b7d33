package io.tideline.source.enumerator;

import io.tideline.source.Failures;
import io.tideline.source.SourceSettings;
import io.tideline.source.event.Progress;
import io.tideline.source.split.Messages;
import io.tideline.source.split.TableSplit;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.api.connector.source.ReaderInfo;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.jspecify.annotations.Nullable;

/**
 * Starts the readers, keeps them told of schema changes, and derives the global checkpoint from
 * what they have checkpointed. Every method runs on Flink's coordinator thread.
 */
public final class FeedEnumerator implements SplitEnumerator<TableSplit, EnumeratorState> {
  private final SplitEnumeratorContext<TableSplit> context;
  private final SourceSettings settings;
  private final EnumeratorState initial;
  private final SchemaLog schemas = new SchemaLog();
  private final Map<String, TableSplit> inTransit = new HashMap<>();
  private final Set<Integer> started = new HashSet<>();

  /** Only from completed checkpoints, so a task failure cannot take a reader below these. */
  private final Map<Integer, Long> checkpointed = new HashMap<>();

  private Progress progress;
  private SchemaFeed.@Nullable Update lastUpdate;
  private @Nullable SchemaFollower follower;

  public FeedEnumerator(
      SplitEnumeratorContext<TableSplit> context, SourceSettings settings, EnumeratorState state) {
    this.context = context;
    this.settings = settings;
    this.initial = state;
    this.progress = new Progress(state.globalCheckpoint(), null);
    state.inTransit().forEach(this::hold);
  }

  @Override
  public void start() {
    follower =
        new SchemaFollower(
            settings,
            update -> context.runInCoordinatorThread(() -> onSchemaUpdate(update)),
            failure ->
                context.runInCoordinatorThread(
                    () -> {
                      throw Failures.forFlink(failure);
                    }));
    follower.start(initial);
  }

  @Override
  public void addReader(int subtask) {
    started.remove(subtask);
    checkpointed.remove(subtask);
    ReaderInfo reader = context.registeredReaders().get(subtask);
    if (reader != null) {
      reader.<TableSplit>getReportedSplitsOnRegistration().forEach(this::hold);
    }
    startReaders();
  }

  @Override
  public void handleSourceEvent(int subtask, SourceEvent event) {
    if (event instanceof Messages.ReaderCheckpointed report) {
      if (checkpointed.put(subtask, report.ts()) == null) {
        inTransit.keySet().removeIf(new ReaderMail(context, subtask)::owns);
      }
      if (checkpointed.size() == context.currentParallelism()) {
        advanceTo(Collections.min(checkpointed.values()));
      }
    }
  }

  @Override
  public EnumeratorState snapshotState(long checkpointId) {
    return new EnumeratorState(
        initial.feedId(),
        initial.clusterId(),
        progress.globalCheckpoint(),
        List.copyOf(inTransit.values()));
  }

  /** Readers do not ask: each opens the names that it owns. */
  @Override
  public void handleSplitRequest(int subtask, @Nullable String host) {}

  @Override
  public void addSplitsBack(List<TableSplit> splits, int subtask) {
    splits.forEach(this::hold);
  }

  @Override
  public void close() {
    if (follower != null) {
      follower.close();
    }
  }

  private void hold(TableSplit split) {
    // A checkpoint can hold a split twice, in transit and in its reader.
    inTransit.merge(
        split.name(),
        split,
        (one, other) -> other.lastEmitted().isAfter(one.lastEmitted()) ? other : one);
  }

  private void onSchemaUpdate(SchemaFeed.Update update) {
    lastUpdate = update;
    schemas.append(update.changes());
    runningReaders().forEach(reader -> reader.sendChanges(update.changes(), update.resolvedTs()));
    startReaders();
  }

  /** Waits until the position is protected, and for all readers: any may hold another's splits. */
  private void startReaders() {
    SchemaFeed.Update update = lastUpdate;
    if (update == null || context.registeredReaders().size() < context.currentParallelism()) {
      return;
    }
    for (int subtask = 0; subtask < context.currentParallelism(); subtask++) {
      if (started.add(subtask)) {
        ReaderMail reader = new ReaderMail(context, subtask);
        reader.send(new Messages.GlobalCheckpoint(progress));
        reader.sendSplits(inTransit.values());
        reader.sendChanges(schemas.all(), update.resolvedTs());
      }
    }
  }

  private void advanceTo(long ts) {
    Progress next = new Progress(ts, null);
    if (lastUpdate != null && lastUpdate.stopReason() != null && ts >= lastUpdate.resolvedTs()) {
      // Below the statement, so that a restore meets it again instead of starting behind it.
      next = new Progress(lastUpdate.resolvedTs() - 1, lastUpdate.stopReason());
    }
    if (next.globalCheckpoint() >= progress.globalCheckpoint() && !next.equals(progress)) {
      progress = next;
      schemas.foldUpTo(progress.globalCheckpoint());
      runningReaders().forEach(reader -> reader.send(new Messages.GlobalCheckpoint(progress)));
    }
  }

  private List<ReaderMail> runningReaders() {
    return context.registeredReaders().keySet().stream()
        .filter(started::contains)
        .map(subtask -> new ReaderMail(context, subtask))
        .toList();
  }
}
