package io.tideline.source.enumerator;

import io.tideline.codec.catalog.TableDefinition;
import io.tideline.source.Failures;
import io.tideline.source.SourceSettings;
import io.tideline.source.event.Progress;
import io.tideline.source.split.FeedSplit;
import io.tideline.source.split.Messages;
import io.tideline.source.split.ScheduledChange;
import io.tideline.source.split.SnapshotId;
import io.tideline.source.split.SnapshotShare;
import io.tideline.source.split.TableSplit;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.flink.api.connector.source.ReaderInfo;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.jspecify.annotations.Nullable;

/**
 * Starts the readers, keeps them told of schema changes and of each other, and derives the global
 * checkpoint from what they have checkpointed. Every method runs on Flink's coordinator thread.
 */
public final class FeedEnumerator implements SplitEnumerator<FeedSplit, EnumeratorState> {
  private final SplitEnumeratorContext<FeedSplit> context;
  private final Readers readers;
  private final SourceSettings settings;
  private final EnumeratorState initial;
  private final long endTs;
  private final SchemaFollower follower;
  private final RestoredSplits restored;
  private final SchemaLog schemas = new SchemaLog();

  /** Only from completed checkpoints, so a task failure cannot take a reader below these. */
  private final Map<Integer, Long> checkpointed = new HashMap<>();

  private Progress progress;
  private SchemaFeed.@Nullable Update lastUpdate;

  /** Null until the readers are started, and new each time that they are. */
  private @Nullable Snapshots snapshots;

  public FeedEnumerator(
      SplitEnumeratorContext<FeedSplit> context, SourceSettings settings, EnumeratorState state) {
    this.context = context;
    this.settings = settings;
    initial = state;
    readers = new Readers(context);
    restored = new RestoredSplits(state.inTransit());
    endTs = settings.extent().endTs(state.startTs());
    progress = new Progress(state.globalCheckpoint(), null, state.globalCheckpoint() >= endTs);
    follower =
        new SchemaFollower(
            settings,
            failure ->
                context.runInCoordinatorThread(
                    () -> {
                      throw Failures.forFlink(failure);
                    }));
  }

  @Override
  public void start() {
    follower.start(
        initial, endTs, update -> context.runInCoordinatorThread(() -> onSchemaUpdate(update)));
  }

  @Override
  public void addReader(int subtask) {
    snapshots = null;
    readers.reset();
    checkpointed.clear();
    ReaderInfo reader = Objects.requireNonNull(context.registeredReaders().get(subtask));
    restored.onRegistration(subtask, reader.getReportedSplitsOnRegistration());
    if (readers.allRegistered()) {
      restored.onAllRegistered();
      startReaders();
    }
  }

  @Override
  public void handleSourceEvent(int subtask, SourceEvent event) {
    if (event instanceof Messages.StillReading alive) {
      readers.release(alive.checkpointId());
    }
    Snapshots current = running();
    // Once finished, readers end one by one, and an event to an ended one would fail the job.
    if (!(event instanceof Messages.ReaderCheckpointed report)
        || current == null
        || progress.finished()) {
      return;
    }
    restored.onCheckpointed();
    if (!report.milestones().isEmpty()) {
      readers.sendToAll(new Messages.Reached(report.milestones()));
    }
    report.finished().forEach(id -> current.onFinished(subtask, id));
    report.wanted().forEach(id -> plan(id, current));
    checkpointed.put(subtask, report.ts());
    if (checkpointed.size() == readers.count()) {
      advanceTo(Collections.min(checkpointed.values()));
      current.forgetUpTo(progress.globalCheckpoint());
    }
  }

  @Override
  public EnumeratorState snapshotState(long checkpointId) {
    readers.holdAt(checkpointId);
    return new EnumeratorState(
        initial.feedId(),
        initial.clusterId(),
        initial.startTs(),
        progress.globalCheckpoint(),
        restored.held());
  }

  /** Readers do not ask: each opens the names that it owns. */
  @Override
  public void handleSplitRequest(int subtask, @Nullable String host) {}

  /** Flink has none to give back, as it assigns none. */
  @Override
  public void addSplitsBack(List<FeedSplit> splits, int subtask) {}

  @Override
  public void close() {
    follower.close();
  }

  /** Null while the readers are not started, or are failing. */
  private @Nullable Snapshots running() {
    return readers.allRegistered() ? snapshots : null;
  }

  private void onSchemaUpdate(SchemaFeed.Update update) {
    lastUpdate = update;
    List<ScheduledChange> changes = schemas.append(update.changes());
    schemas.foldUpTo(progress.globalCheckpoint());
    if (running() != null) {
      readers.sendChanges(changes, update.resolvedTs());
    } else if (readers.allRegistered()) {
      startReaders();
    }
  }

  /** Does nothing until the first update has shown that the position is protected. */
  private void startReaders() {
    SchemaFeed.Update update = lastUpdate;
    if (update == null) {
      return;
    }
    snapshots = new Snapshots(readers);
    readers.sendToAll(new Messages.EndTs(endTs));
    readers.sendToAll(new Messages.GlobalCheckpoint(progress));
    List<TableSplit> tables = snapshots.resume(restored.held(), settings.tables());
    readers.sendSplits(tables);
    readers.sendChanges(schemas.all(), update.resolvedTs());
  }

  private void plan(SnapshotId id, Snapshots askedOf) {
    if (!askedOf.isNewAndFits(id)) {
      return;
    }
    TableDefinition table = Objects.requireNonNull(schemas.definitionAt(id.name(), id.ts() - 1));
    askedOf.admit(id, table);
    follower.findRegions(
        table,
        ranges ->
            context.runInCoordinatorThread(
                () -> {
                  if (Objects.equals(askedOf, running())) {
                    askedOf.begin(new SnapshotShare(id, table, ranges));
                  }
                }));
  }

  private void advanceTo(long ts) {
    Progress next = new Progress(ts, null, ts >= endTs);
    if (lastUpdate != null && lastUpdate.stopReason() != null && ts >= lastUpdate.resolvedTs()) {
      // Below the statement, so that a restore meets it again instead of starting behind it.
      next = new Progress(lastUpdate.resolvedTs() - 1, lastUpdate.stopReason(), false);
    }
    if (next.globalCheckpoint() >= progress.globalCheckpoint() && !next.equals(progress)) {
      progress = next;
      schemas.foldUpTo(progress.globalCheckpoint());
      readers.sendToAll(new Messages.GlobalCheckpoint(progress));
    }
  }
}
