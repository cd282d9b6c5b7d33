package io.tideline.source.enumerator;

import io.tideline.codec.catalog.TableDefinition;
import io.tideline.codec.filter.TableSelection;
import io.tideline.codec.schema.TableInfo;
import io.tideline.source.request.Request;
import io.tideline.source.settings.SourceSettings;
import io.tideline.source.split.FeedSplit;
import io.tideline.source.split.ScheduledChange;
import io.tideline.source.split.SnapshotShare;
import io.tideline.source.split.TableSplit;
import io.tideline.source.transport.Messages;
import io.tideline.source.transport.Transport;
import io.tideline.tikv.cluster.TikvCluster;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.jspecify.annotations.Nullable;

/**
 * Starts the readers, sends them schema changes and shares of snapshots, and derives the global
 * checkpoint from their reports. Every method runs on Flink's coordinator thread.
 *
 * <p>When a task fails, Flink takes all readers back to the last checkpoint but leaves this object
 * as it is. So it acts only on what readers report of completed checkpoints, which no failure
 * undoes, and it starts the readers anew from the splits that they hand over.
 */
public final class TidbSourceEnumerator
    implements SplitEnumerator<FeedSplit, EnumeratorCheckpoint> {
  private final SplitEnumeratorContext<FeedSplit> context;
  private final Transport.ToReaders transport;
  private final Readers readers;
  private final SourceSettings settings;
  private final EnumeratorState initial;
  private final List<Resnapshot> resnapshots;
  private final GlobalProgress progress;
  private final @Nullable OwnSafePoint safePoint;
  private final StartKeeper startKeeper;
  private final Openings openings;
  private final SchemaFollower follower;
  private final UnsentImports imports;
  private final RestoredSplits restored;
  private final SchemaLog schemas;
  private final RangeGuard ranges;
  private final Callbacks callbacks = new Callbacks();
  private final NavigableMap<Long, Long> sliceStepsByCheckpoint = new TreeMap<>();

  /** Null until the start is admitted and the catalog is read. */
  private SchemaTracker.@Nullable Update lastUpdate;

  /** Whether the feed has state to restore. If it never gets any, closing frees its safe point. */
  private volatile boolean checkpointed;

  /**
   * Whether a started reader has reported a completed checkpoint. From then on the feed has its
   * lasting safe point, and the start's needs no renewal.
   */
  private boolean underWay;

  /** Until the restored splits have passed the {@link RoutingGuard}, checkpoints keep its input. */
  private boolean routingChecked;

  /** Null until the readers are started, and new each time that they are. */
  private @Nullable Loading loading;

  /** Likewise. */
  private @Nullable Cutter cutter;

  /** Null until the start is admitted. */
  private @Nullable PlacedRequests requests;

  private long sliceSteps;

  /**
   * @param cluster closed with this enumerator
   * @param keepsSafePoint whether to move the safe point too, in a job without a GC coordinator
   */
  public TidbSourceEnumerator(
      SplitEnumeratorContext<FeedSplit> context,
      SourceSettings settings,
      TikvCluster cluster,
      EnumeratorState state,
      boolean keepsSafePoint) {
    this.context = context;
    this.settings = settings;
    initial = state;
    schemas = new SchemaLog(state.ranges());
    ranges = new RangeGuard(settings.cutting());
    checkpointed = state.admitted();
    sliceSteps = state.loads().steps();
    transport = new Transport.ToReaders(context);
    readers = new Readers(transport);
    restored = new RestoredSplits(state.inTransit());
    resnapshots = Resnapshot.plan(state, settings);
    progress = new GlobalProgress(state, settings, resnapshots);
    Consumer<Throwable> onFailure =
        failure ->
            context.runInCoordinatorThread(
                () -> {
                  throw settings.reported(failure);
                });
    imports = new UnsentImports(state.unsentImports(), resnapshots);
    follower =
        new SchemaFollower(
            settings,
            state,
            cluster,
            found -> context.runInCoordinatorThread(() -> imports.add(found)),
            onFailure);
    openings = new Openings(state, settings.range());
    startKeeper = new StartKeeper(settings, onFailure);
    safePoint = keepsSafePoint ? new OwnSafePoint(settings, onFailure) : null;
  }

  @Override
  public void start() {
    progress.onRestart();
    follower.start(progress.endTs(), resnapshots, takesRequests(), callbacks);
  }

  @Override
  public void addReader(int subtask) {
    loading = null;
    transport.onRegistration(subtask);
    progress.onRestart();
    restored.onRegistration(subtask);
  }

  @Override
  public void handleSourceEvent(int subtask, SourceEvent event) {
    transport.onEvent(subtask, event);
    if (event instanceof Messages.Restored handed) {
      restored.onRestored(subtask, handed.split());
    } else if (event instanceof Transport.HandedOver && transport.allRegistered()) {
      restored.onAllRegistered();
      startReaders();
    }
    Loading current = running();
    // A finished feed's readers end one by one, and an event to an ended one would fail the job.
    // So their reports get no answer.
    if (current != null && !progress.current().finished()) {
      current.onEvent(subtask, event);
      if (event instanceof Messages.ReaderCheckpointed report) {
        onReport(subtask, report, current);
      }
    }
  }

  private void onReport(int subtask, Messages.ReaderCheckpointed report, Loading current) {
    restored.onCheckpointed();
    underWay = true;
    if (!report.barriers().isEmpty()) {
      readers.sendToAll(new Messages.Reached(report.barriers(), report.loads().handovers()));
    }
    // Each change of the progress is sent to every reader, so the load is read once a checkpoint.
    if (subtask == 0) {
      progress.onLoad(current.snapshots.progress());
    }
    if (progress.onReport(
        subtask, report, readers.count(), Objects.requireNonNull(lastUpdate), follower.problem())) {
      schemas.foldUpTo(progress.current().globalCheckpoint());
      Objects.requireNonNull(requests).passUpTo(progress.current().globalCheckpoint());
      noteIfFinished();
      readers.sendToAll(new Messages.GlobalCheckpoint(progress.current()));
      List<String> partial = progress.current().coverage().loading();
      if (takesRequests() && partial != null && !progress.current().finished()) {
        Objects.requireNonNull(cutter)
            .onProgress(name -> partial.contains(name) || current.snapshots.owes(name));
      }
    }
  }

  @Override
  public EnumeratorState snapshotState(long checkpointId) {
    transport.onCheckpoint(checkpointId);
    if (safePoint != null && lastUpdate != null) {
      safePoint.onCheckpoint(checkpointId, progress.current());
    }
    sliceStepsByCheckpoint.put(checkpointId, sliceSteps);
    return new EnumeratorState(
        initial.feedId(),
        initial.clusterId(),
        initial.startTs(),
        progress.current().globalCheckpoint(),
        restored.held(),
        initial.admitted() || lastUpdate != null,
        progress.current().report().movedAt(),
        resnapshots,
        lastUpdate == null ? initial.lostKeys() : schemas.lostKeys(),
        imports.storeIn(checkpointId),
        initial.firstEpoch(),
        routingChecked ? schemas.sources() : initial.sources(),
        progress.marks(sliceSteps),
        requests == null || !takesRequests() ? initial.live() : requests.live(),
        // A filter that leaves a cut table out may be taken back before the feed has moved.
        progress.current().globalCheckpoint() == initial.globalCheckpoint()
            ? initial.ranges()
            : schemas.ranges());
  }

  @Override
  public void notifyCheckpointComplete(long checkpointId) {
    checkpointed = true;
    Map<Long, Long> covered = sliceStepsByCheckpoint.headMap(checkpointId, true);
    covered.values().stream().max(Long::compare).ifPresent(follower::onSliceSteps);
    covered.clear();
    if (safePoint != null) {
      safePoint.onComplete(checkpointId);
    }
    String stopReason = imports.stopReason(checkpointId, settings.remedies());
    if (stopReason != null && lastUpdate != null && lastUpdate.stopReason() == null) {
      lastUpdate = new SchemaTracker.Update(List.of(), lastUpdate.resolvedTs(), stopReason);
    }
  }

  /** Readers never ask for splits: each is sent the names that hash to it. */
  @Override
  public void handleSplitRequest(int subtask, @Nullable String host) {}

  /**
   * Flink calls this when it resets a task. The list is empty, since splits travel as events. It is
   * the only sign of a restart while the job waits for slots, when no reader registers.
   */
  @Override
  public void addSplitsBack(List<FeedSplit> splits, int subtask) {
    progress.onRestart();
    keepStart();
  }

  @Override
  public void close() {
    follower.close();
    startKeeper.close();
    if (!checkpointed) {
      Admission.withdraw(settings);
    }
    if (safePoint != null) {
      safePoint.close();
    }
  }

  /** Only Tideline's own job does. */
  private boolean takesRequests() {
    return safePoint == null;
  }

  /** The loads of the running readers. Null before they are started, and after one has failed. */
  private @Nullable Loading running() {
    return transport.allRegistered() ? loading : null;
  }

  private void onSchemaUpdate(SchemaTracker.Update update) {
    if (lastUpdate == null) {
      imports.keepOnly(name -> update.changes().stream().anyMatch(t -> t.name().equals(name)));
      if (safePoint != null) {
        safePoint.onAdmitted(progress.current(), initial.admitted());
      }
    } else if (lastUpdate.stopReason() != null) {
      return;
    }
    lastUpdate = update;
    List<ScheduledChange> changes = schemas.append(update);
    try {
      ranges.onChanges(changes, update.resolvedTs());
    } catch (SuppressRestartsException e) {
      throw settings.listener().noting(e);
    }
    schemas.foldUpTo(progress.current().globalCheckpoint());
    if (running() != null) {
      readers.sendChanges(changes, update.resolvedTs());
    } else if (transport.allRegistered()) {
      startReaders();
    } else {
      keepStart();
    }
  }

  /** Renews the start's safe point while there is no task for the GC coordinator to run in. */
  private void keepStart() {
    if (safePoint == null && lastUpdate != null && !underWay) {
      startKeeper.keep(progress.current());
    }
  }

  /**
   * Sends the readers all they need to go on. Before the first schema update it does nothing: only
   * that update shows that GC is held back from the position.
   */
  private void startReaders() {
    SchemaTracker.Update update = lastUpdate;
    if (update == null) {
      return;
    }
    requireSafeToRead();
    PlacedRequests placed = Objects.requireNonNull(requests);
    loading =
        new Loading(
            callbacks,
            readers,
            schemas,
            follower,
            placed.live().rate(),
            settings.limits().snapshotSlice(),
            progress.endTs());
    cutter = new Cutter(new CutPlan(settings.cutting(), readers.count()), schemas, follower.desk);
    readers.sendToAll(new Messages.Start(progress.endTs(), progress.current()));
    List<TableSelection> selections = placed.selections(settings.tables());
    List<TableSplit> tables =
        loading.snapshots.resume(restored.held(), share -> isCaptured(share, selections));
    readers.sendToAll(
        new Messages.Reached(
            List.of(),
            tables.stream().flatMap(table -> table.load().handovers().stream()).toList()));
    List<ScheduledChange> changes = schemas.all();
    readers.sendSplits(openings.complete(tables, changes, progress.current()));
    readers.sendChanges(changes, update.resolvedTs());
    noteIfFinished();
  }

  /** A table that has lost its key is captured, although a selection would refuse it. */
  private boolean isCaptured(SnapshotShare share, List<TableSelection> selections) {
    TableDefinition table = share.definition();
    return schemas.definitionAt(share.id().name(), progress.current().globalCheckpoint()) != null
        || selections.stream()
            .anyMatch(one -> one.captures(table.database(), TableInfo.parse(table.json())));
  }

  private void requireSafeToRead() {
    try {
      TargetGuard.check(
          settings.range().targetTs(),
          initial,
          progress.current().globalCheckpoint(),
          restored.tables(),
          resnapshots);
      if (!routingChecked) {
        RoutingGuard.check(initial, restored.tables(), schemas);
        ranges.onRestore(
            initial, restored.tables(), schemas, Objects.requireNonNull(lastUpdate).resolvedTs());
        routingChecked = true;
      }
      startKeeper.handOver();
    } catch (SuppressRestartsException e) {
      throw settings.listener().noting(e);
    }
  }

  private void noteIfFinished() {
    if (!progress.current().finished()) {
      return;
    }
    try {
      settings.listener().onSourceFinished(openings.begun(schemas.all(), progress.current()));
    } catch (IOException e) {
      throw new UncheckedIOException(e.getMessage(), e);
    }
  }

  /** Brings what other threads find onto the coordinator thread. */
  private final class Callbacks implements SchemaFollower.Listener, Loading.Context {
    @Override
    public void onOpened(RequestDesk.Opening opening) {
      context.runInCoordinatorThread(() -> requests = new PlacedRequests(opening));
    }

    @Override
    public void onUpdate(SchemaTracker.Update update) {
      context.runInCoordinatorThread(() -> onSchemaUpdate(update));
    }

    @Override
    public void onPlaced(List<Request> placed) {
      context.runInCoordinatorThread(
          () -> {
            PlacedRequests known = Objects.requireNonNull(requests);
            placed.forEach(known::add);
            Loading current = running();
            if (current != null) {
              current.snapshots.setRate(known.live().rate());
            }
          });
    }

    @Override
    public long schemaResolvedTs() {
      return Objects.requireNonNull(lastUpdate).resolvedTs();
    }

    @Override
    public void resume(Loading asker, Runnable work) {
      context.runInCoordinatorThread(
          () -> {
            if (asker.equals(running())) {
              work.run();
            }
          });
    }

    @Override
    public void onStep() {
      sliceSteps++;
    }
  }
}
