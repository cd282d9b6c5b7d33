package io.tideline.source.reader;

import io.tideline.codec.catalog.TableChange;
import io.tideline.codec.key.RecordKeys;
import io.tideline.source.Failures;
import io.tideline.source.SourceSettings;
import io.tideline.source.event.FeedEvent;
import io.tideline.source.event.Progress;
import io.tideline.source.event.TableBatch;
import io.tideline.source.event.TableRetired;
import io.tideline.source.split.Messages;
import io.tideline.source.split.TableSplit;
import io.tideline.state.Position;
import io.tideline.state.store.EventStore;
import io.tideline.tikv.KeyRange;
import io.tideline.tikv.TikvCluster;
import io.tideline.tikv.feed.ChangeFeed;
import io.tideline.tikv.feed.FeedListener;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.configuration.ConfigurationUtils;
import org.apache.flink.core.io.InputStatus;
import org.jspecify.annotations.Nullable;

/** Serves the table names that one subtask owns, a batch at a time. Runs on the task thread. */
public final class FeedReader implements SourceReader<FeedEvent, TableSplit> {
  private static final long NOT_STARTED = -1;

  private final SourceReaderContext context;
  private final TikvCluster cluster;
  private final ChangeFeed feed;
  private final EventStore store;
  private final Map<String, TableFeed> tables = new HashMap<>();
  private final ReadyTables ready = new ReadyTables();
  private final Deque<FeedEvent> notices = new ArrayDeque<>();
  private final NavigableMap<Long, Long> positionByCheckpoint = new TreeMap<>();
  private long globalCheckpoint;
  private long schemaResolvedTs = NOT_STARTED;
  private volatile @Nullable Throwable failure;

  public FeedReader(SourceReaderContext context, SourceSettings settings) {
    this.context = context;
    String[] tempDirectories = ConfigurationUtils.parseTempDirectories(context.getConfiguration());
    store =
        new EventStore(
            settings.eventStoreBytes(),
            Path.of(tempDirectories[context.getIndexOfSubtask() % tempDirectories.length]));
    cluster = settings.connect();
    feed = new ChangeFeed(cluster, ChangeFeed.DEFAULT_STALL_LIMIT, this::onFailure);
  }

  /** Nothing is read until the enumerator has protected the position and says so. */
  @Override
  public void start() {}

  @Override
  public InputStatus pollNext(ReaderOutput<FeedEvent> output) {
    ready.resetSignal();
    Throwable failed = failure;
    if (failed != null) {
      throw Failures.forFlink(failed);
    }
    if (!notices.isEmpty()) {
      output.collect(notices.remove());
      return InputStatus.MORE_AVAILABLE;
    }
    TableFeed table = ready.next();
    if (table == null) {
      return InputStatus.NOTHING_AVAILABLE;
    }
    TableBatch batch = table.poll(schemaResolvedTs);
    if (batch != null) {
      output.collect(batch);
    }
    return InputStatus.MORE_AVAILABLE;
  }

  @Override
  public CompletableFuture<Void> isAvailable() {
    return ready.available();
  }

  @Override
  public void handleSourceEvents(SourceEvent event) {
    if (event instanceof Messages.GlobalCheckpoint stored) {
      onProgress(stored.progress());
    } else if (event instanceof Messages.Splits restored) {
      addSplits(restored.splits());
    } else if (event instanceof Messages.Changes changed) {
      for (TableChange change : changed.changes()) {
        tables
            .computeIfAbsent(change.name(), name -> open(new TableSplit(name, 0, Position.NONE)))
            .add(change);
      }
    } else if (event instanceof Messages.SchemaResolved resolved) {
      schemaResolvedTs = resolved.ts();
      tables.values().forEach(ready::add);
    }
  }

  @Override
  public void addSplits(List<TableSplit> splits) {
    splits.forEach(split -> tables.put(split.name(), open(split)));
  }

  @Override
  public List<TableSplit> snapshotState(long checkpointId) {
    if (schemaResolvedTs != NOT_STARTED) {
      // The schema's resolved ts stands in for the tables that are yet to be created.
      positionByCheckpoint.put(
          checkpointId,
          tables.values().stream()
              .mapToLong(TableFeed::releasedTs)
              .reduce(schemaResolvedTs, Math::min));
    }
    return tables.values().stream().map(TableFeed::split).toList();
  }

  @Override
  public void notifyCheckpointComplete(long checkpointId) {
    NavigableMap<Long, Long> covered = positionByCheckpoint.headMap(checkpointId, true);
    if (!covered.isEmpty()) {
      context.sendSourceEventToCoordinator(
          new Messages.ReaderCheckpointed(covered.lastEntry().getValue()));
      covered.clear();
    }
  }

  @Override
  public void notifyNoMoreSplits() {}

  @Override
  public void close() {
    feed.close();
    cluster.close();
    store.close();
  }

  private void onProgress(Progress progress) {
    globalCheckpoint = progress.globalCheckpoint();
    for (TableFeed table : List.copyOf(tables.values())) {
      if (table.canRetire(globalCheckpoint)) {
        tables.remove(table.split().name());
        notices.add(new TableRetired(table.split().name()));
      }
    }
    if (context.getIndexOfSubtask() == 0) {
      notices.add(progress);
    }
    ready.signal();
  }

  private TableFeed open(TableSplit split) {
    return new TableFeed(split, globalCheckpoint, this::pull, store.newLog(), ready::add);
  }

  private Runnable pull(long physicalId, long startTs, FeedListener listener) {
    KeyRange rows = KeyRange.of(RecordKeys.start(physicalId), RecordKeys.end(physicalId));
    return feed.subscribe(rows, startTs, listener)::close;
  }

  private void onFailure(Throwable cause) {
    failure = cause;
    ready.signal();
  }
}
