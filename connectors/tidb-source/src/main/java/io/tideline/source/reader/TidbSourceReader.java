package io.tideline.source.reader;

import io.tideline.source.event.FeedEvent;
import io.tideline.source.event.Progress;
import io.tideline.source.event.TableRetired;
import io.tideline.source.settings.ScanRate;
import io.tideline.source.settings.SourceSettings;
import io.tideline.source.split.FeedSplit;
import io.tideline.source.split.KeySpans;
import io.tideline.source.split.Need;
import io.tideline.source.split.ScheduledChange;
import io.tideline.source.split.SnapshotShare;
import io.tideline.source.split.TableBundle;
import io.tideline.source.split.TableSplit;
import io.tideline.source.transport.Messages;
import io.tideline.source.transport.Transport;
import io.tideline.state.store.EventStore;
import io.tideline.tikv.KeyRange;
import io.tideline.tikv.cluster.TikvCluster;
import io.tideline.tikv.feed.ChangeLogClient;
import io.tideline.tikv.feed.FeedListener;
import io.tideline.tikv.feed.Subscription;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.configuration.ConfigurationUtils;
import org.apache.flink.core.io.InputStatus;
import org.jspecify.annotations.Nullable;

/**
 * Emits the changes of the table names that hash to one subtask, and that subtask's shares of
 * snapshots, a batch at a time. Runs on the task thread.
 */
public final class TidbSourceReader implements SourceReader<FeedEvent, FeedSplit> {
  /** The schema's resolved ts until the enumerator has sent the first. */
  static final long NOT_STARTED = -1;

  private static final int NEEDS_PER_MESSAGE = 256;

  /** Parsed prewrites may take this share of the event store's memory, on top of it. */
  private static final int ALLOWANCES_IN_STORE = 32;

  private final SourceReaderContext context;

  private final SourceSettings settings;
  private final Transport.ToEnumerator transport;
  private final TikvCluster cluster;
  private final ChangeLogClient changeLog;
  private final EventStore store;
  private final SnapshotReader snapshots;
  private final Map<String, TableStream> tables = new ConcurrentHashMap<>();
  private final Stalls stalls;
  private final TableGauges tableGauges;
  private final Intake intake = new Intake();
  private final SharedPulls pulls = new SharedPulls(new ChangeLogPuller());
  private final ReaderMetrics metrics;

  /** The tables that are not quiet. Each is polled again when the schema's resolved ts moves. */
  private final Set<TableStream> busy = new LinkedHashSet<>();

  private final ReadyTables ready = new ReadyTables();

  /** Progress records and retirements, which the next polls emit ahead of any rows. */
  private final Deque<FeedEvent> notices = new ArrayDeque<>();

  private final DdlBarriers barriers = new DdlBarriers();
  private final Reports reports = new Reports();
  private final List<Need> unsentNeeds = new ArrayList<>();

  /** What Flink has restored, until the first poll. */
  private final List<FeedSplit> restored = new ArrayList<>();

  private long schemaResolvedTs = NOT_STARTED;
  private long endTs;
  private boolean finished;

  private volatile @Nullable Throwable failure;

  /** Set if a step has failed halfway, so that the splits may be ahead of what was emitted. */
  private @Nullable RuntimeException brokenBy;

  /**
   * @param cluster closed with this reader
   */
  public TidbSourceReader(
      SourceReaderContext context, SourceSettings settings, TikvCluster cluster) {
    this.context = context;
    this.settings = settings;
    this.cluster = cluster;
    transport = new Transport.ToEnumerator(context);

    String[] tempDirectories = ConfigurationUtils.parseTempDirectories(context.getConfiguration());
    Stream.of(tempDirectories).map(Path::of).forEach(EventStore::removeLeftovers);
    store =
        new EventStore(
            settings.limits().eventStoreBytes(),
            settings.limits().eventStoreDiskBytes(),
            Path.of(tempDirectories[context.getIndexOfSubtask() % tempDirectories.length]));

    changeLog =
        new ChangeLogClient(
            cluster,
            ChangeLogClient.DEFAULT_STALL_LIMIT,
            settings.tables().withoutReplicated(),
            () -> new ShelfScratch(store.newShelf()),
            settings.limits().eventStoreBytes() / ALLOWANCES_IN_STORE,
            this::onFailure);
    ScanRate ownRate =
        ScanRate.upTo(settings.limits().snapshotBytesPerSecond())
            .sharedBy(context.currentParallelism());
    snapshots =
        new SnapshotReader(cluster, ownRate, context.metricGroup(), ready::signal, this::onFailure);
    stalls =
        new Stalls(tables.values(), settings.limits().snapshotSlice(), System::currentTimeMillis);
    tableGauges =
        new TableGauges(context.metricGroup(), tables, stalls, settings.limits().tableMetrics());
    metrics = new ReaderMetrics(context.metricGroup(), stalls, intake, changeLog.counts(), store);
  }

  /** Nothing is read until the enumerator has protected the position and says so. */
  @Override
  public void start() {
    transport.handOver(restored);
  }

  @Override
  public InputStatus pollNext(ReaderOutput<FeedEvent> output) {
    ready.resetSignal();
    if (!restored.isEmpty()) {
      releaseRestored(output);
    }
    Throwable failed = failure;
    if (failed != null) {
      if (transport.askToFail()) {
        throw settings.reported(failed);
      }
      return InputStatus.NOTHING_AVAILABLE;
    }
    transport.onPoll();
    if (reports.mayEnd()) {
      return InputStatus.END_OF_INPUT;
    }
    if (!notices.isEmpty()) {
      emit(notices.remove(), output);
      return InputStatus.MORE_AVAILABLE;
    }
    emit(step(snapshots::poll), output);
    TableStream table = ready.next();
    if (table != null) {
      emit(step(() -> table.poll(schemaResolvedTs)), output);
      Optional.ofNullable(table.takeNeed()).ifPresent(unsentNeeds::add);
      if (table.isQuiet()) {
        busy.remove(table);
      } else {
        busy.add(table);
      }
    }
    if (table == null || unsentNeeds.size() >= NEEDS_PER_MESSAGE) {
      sendNeeds();
    }
    return table != null || snapshots.hasFetched()
        ? InputStatus.MORE_AVAILABLE
        : InputStatus.NOTHING_AVAILABLE;
  }

  @Override
  public CompletableFuture<Void> isAvailable() {
    return ready.available();
  }

  @Override
  public void handleSourceEvents(SourceEvent event) {
    transport.onEvent(event);
    step(
        () -> {
          handle(event);
          return null;
        });
    ready.signal();
  }

  private void handle(SourceEvent event) {
    if (event instanceof Messages.Start start) {
      endTs = start.endTs();
      onProgress(start.progress());
    } else if (event instanceof Messages.GlobalCheckpoint stored) {
      onProgress(stored.progress());
    } else if (event instanceof Messages.Splits dealt) {
      take(dealt.splits());
    } else if (event instanceof Messages.Changes changed) {
      for (ScheduledChange next : changed.changes()) {
        TableStream table =
            tables.computeIfAbsent(next.change().name(), name -> open(TableSplit.fresh(name)));
        table.add(next);
        busy.add(table);
      }
    } else if (event instanceof Messages.SchemaResolved resolved) {
      schemaResolvedTs = resolved.ts();
      stalls.onSchemaResolved(schemaResolvedTs, endTs);
      busy.forEach(ready::add);
    } else if (event instanceof Messages.Reached reached) {
      reached.barriers().forEach(barriers::add);
      reached.handovers().forEach(barriers::add);
      tables.values().forEach(this::wakeIfWaiting);
    } else {
      handleSlices(event);
    }
  }

  private void handleSlices(SourceEvent event) {
    if (event instanceof Messages.Rate rate) {
      snapshots.setRate(rate.share());
    } else if (event instanceof Messages.Turn turn) {
      Optional.ofNullable(tables.get(turn.name())).ifPresent(table -> table.onTurn(turn.ts()));
    } else if (event instanceof Messages.SnapshotMoved moved) {
      Objects.requireNonNull(tables.get(moved.id().name())).onSnapshot(moved);
    } else if (event instanceof Messages.Dealt dealt) {
      snapshots.addNew(dealt.share());
    } else if (event instanceof Messages.TimeUp over) {
      KeySpans rest = snapshots.giveBack(over.id());
      if (!rest.isEmpty()) {
        transport.send(new Messages.GivenBack(over.id(), rest));
      }
    } else if (event instanceof Messages.TakenBack taken) {
      snapshots.onTakenBack(taken.id());
    }
  }

  private void sendNeeds() {
    if (!unsentNeeds.isEmpty()) {
      transport.send(new Messages.Needs(List.copyOf(unsentNeeds)));
      unsentNeeds.clear();
    }
  }

  /**
   * Flink calls this only before {@link #start}, with whichever splits a restore has dealt to this
   * subtask. The enumerator sends each on to its owner.
   */
  @Override
  public void addSplits(List<FeedSplit> splits) {
    restored.addAll(splits);
  }

  /** Flink keeps an output and metrics for each restored split, which no record will use. */
  private void releaseRestored(ReaderOutput<FeedEvent> output) {
    for (FeedSplit split : restored) {
      // Releasing an output that does not exist fails, and two shares can have one id.
      output.createOutputForSplit(split.splitId());
      output.releaseOutputForSplit(split.splitId());
    }
    restored.clear();
  }

  private void take(List<FeedSplit> splits) {
    for (FeedSplit split : splits) {
      if (split instanceof TableSplit table) {
        TableStream opened = open(table);
        tables.put(table.name(), opened);
        busy.add(opened);
      } else if (split instanceof SnapshotShare share) {
        snapshots.add(share);
      }
    }
  }

  @Override
  public List<FeedSplit> snapshotState(long checkpointId) {
    if (brokenBy != null) {
      throw settings.reported(brokenBy);
    }
    transport.onCheckpoint(checkpointId);
    snapshots.onCheckpoint(checkpointId);
    // A reader that always has a table to poll would otherwise never send them.
    sendNeeds();
    ready.signal();
    ReaderCheckpoint taken = new ReaderCheckpoint(tables.values(), schemaResolvedTs);
    if (schemaResolvedTs != NOT_STARTED) {
      reports.onCheckpoint(
          checkpointId, taken.report(snapshots.takeScanned()), finished && notices.isEmpty());
    }
    List<FeedSplit> splits = new ArrayList<>(snapshots.splits());
    splits.addAll(TableBundle.of(taken.splits));
    splits.addAll(TableBundle.of(retiring()));
    return splits;
  }

  @Override
  public void notifyCheckpointComplete(long checkpointId) {
    snapshots.onCheckpointComplete(checkpointId);
    Messages.ReaderCheckpointed report = reports.onComplete(checkpointId);
    if (report != null && !finished) {
      transport.send(report);
    }
    ready.signal();
  }

  @Override
  public void notifyNoMoreSplits() {}

  @Override
  public void close() {
    metrics.close();
    snapshots.close();
    changeLog.close();
    cluster.close();
    store.close();
  }

  private void onProgress(Progress progress) {
    barriers.onGlobalCheckpoint(progress.globalCheckpoint());
    finished = progress.finished();
    for (Iterator<TableStream> all = tables.values().iterator(); all.hasNext(); ) {
      TableStream table = all.next();
      if (table.canRetire()) {
        all.remove();
        busy.remove(table);
        notices.add(new TableRetired(table.split().name()));
      } else {
        wakeIfWaiting(table);
      }
    }
    if (context.getIndexOfSubtask() == 0) {
      notices.add(progress);
    }
  }

  /**
   * Splits for the names whose {@link TableRetired} is not emitted yet. A restore finds them
   * without a table and retires them again, so their keyed state is still cleared.
   */
  private List<TableSplit> retiring() {
    return notices.stream()
        .filter(notice -> notice instanceof TableRetired && !tables.containsKey(notice.key()))
        .map(notice -> TableSplit.fresh(notice.key()))
        .distinct()
        .toList();
  }

  /** Polls a table with a recent schema change, which may wait for a barrier that has just come. */
  private void wakeIfWaiting(TableStream table) {
    if (table.barrier() != null) {
      ready.add(table);
    }
  }

  private TableStream open(TableSplit split) {
    tableGauges.onOpened(split.name());
    return new TableStream(
        split, endTs, barriers, pulls.pullerOf(split.name()), store.newLog(), ready::add);
  }

  /**
   * Runs work that changes the splits. Its failure is announced like another thread's, since an
   * event that met the failing task would hide the cause.
   */
  private @Nullable FeedEvent step(Supplier<@Nullable FeedEvent> work) {
    if (brokenBy != null) {
      return null;
    }
    try {
      return work.get();
    } catch (RuntimeException e) {
      brokenBy = e;
      onFailure(e);
      return null;
    }
  }

  private final class ChangeLogPuller implements Puller {
    @Override
    public Puller.Pull pull(long physicalId, KeyRange keys, long startTs, FeedListener listener) {
      if (startTs >= endTs) {
        return Puller.Pull.NOTHING;
      }

      Subscription subscription = changeLog.subscribe(keys, startTs, intake.counting(listener));
      return new Puller.Pull(subscription::close, subscription::holder);
    }

    @Override
    public boolean keepsUpdatesWhole() {
      return settings.judgesUpdates();
    }
  }

  private void onFailure(Throwable cause) {
    failure = cause;
    ready.signal();
  }

  private void emit(@Nullable FeedEvent event, ReaderOutput<FeedEvent> output) {
    metrics.emit(event, barriers.globalCheckpoint(), output);
  }
}
