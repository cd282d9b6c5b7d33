package io.tideline.storage.stage;

import io.tideline.codec.catalog.SchemaChange;
import io.tideline.codec.format.TableEncoder;
import io.tideline.codec.key.RecordKeys;
import io.tideline.codec.schema.Names;
import io.tideline.codec.schema.TableInfo;
import io.tideline.codec.text.TextBuffer;
import io.tideline.core.delivery.BatchDecoder;
import io.tideline.core.delivery.ChangeBatch;
import io.tideline.core.delivery.Recent;
import io.tideline.core.destination.Feed;
import io.tideline.core.rules.TableView;
import io.tideline.formats.protocol.RowEncoder;
import io.tideline.state.Position;
import io.tideline.state.RawRow;
import io.tideline.state.RowBlock;
import io.tideline.storage.config.StorageSettings;
import io.tideline.storage.layout.Layout;
import io.tideline.storage.publish.Piece;
import io.tideline.storage.publish.PrivateFiles;
import io.tideline.storage.publish.Replays;
import io.tideline.storage.store.Store;
import io.tideline.storage.store.Workers;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Turns one subtask's batches into staged files. It has no state: at a barrier every row that it
 * has taken is staged, and the publisher has been told. Belongs to one thread.
 */
public final class Stager implements AutoCloseable {
  /** When the buffers of all open files have grown by this much, they go to the local disk. */
  private static final int MEMORY_BYTES = 16 << 20;

  /** The same for one buffer, which also bounds what an upload holds. */
  private static final int BUFFER_BYTES = 128 << 10;

  private final Store store;
  private final StorageSettings settings;
  private final Path spool;
  private final Consumer<Piece> out;
  private final String id = UUID.randomUUID().toString();
  private final Layout layout;
  private final Schemas schemas;
  private final PrivateFiles privateFiles;
  private final Workers workers;
  private final Function<TableView, Lines> lines;
  private final BatchDecoder<Void> decoder;

  /** By name, and then by physical id if its partitions have files of their own. */
  private final Map<String, Map<Long, OpenFile>> open = new LinkedHashMap<>();

  private final AtomicLong spooledBytes = new AtomicLong();
  private @Nullable Map<String, Position> publishedAhead;
  private long bufferedBytes;
  private long fileCount;
  private boolean greeted;

  // The row that is being decoded.
  private String name = "";
  private Position position = Position.NONE;

  /**
   * @param spool a local directory of its own
   */
  public Stager(Store store, StorageSettings settings, Feed feed, Path spool, Consumer<Piece> out) {
    this.store = store;
    this.settings = settings;
    this.spool = spool;
    this.out = out;
    layout = new Layout(settings);
    schemas = new Schemas(settings, feed.decoding());
    privateFiles = new PrivateFiles(store, settings.location(), feed.id(), feed.epoch());
    workers = new Workers(settings.workers());
    lines = Lines.of(settings.lines());
    decoder =
        new BatchDecoder<>(
            (database, table, existing, none) -> tableOf(database, table, existing),
            settings.rules(),
            feed.decoding(),
            Recent.TABLES);
  }

  public void accept(ChangeBatch delivered) throws IOException, InterruptedException {
    if (delivered.rows().isEmpty() && delivered.change() == null) {
      if (!delivered.existing() && delivered.completeThrough() != Long.MAX_VALUE) {
        stageAll(open.remove(delivered.name()));
        out.accept(new Piece.Complete(delivered.name(), delivered.completeThrough()));
      }
      return;
    }
    ChangeBatch batch = withoutPublished(delivered);
    name = batch.name();
    try {
      decoder.decode(
          batch,
          row -> {
            position = row;
            return nothing -> {};
          });
    } catch (UncheckedIOException e) {
      throw e.getCause();
    }
    if (batch.change() != null) {
      stageAll(open.remove(name));
      out.accept(schemas.of(batch.change()));
    }
  }

  /** Stages every open file, and waits until the store has them all. */
  public void flush() throws IOException, InterruptedException {
    if (!greeted) {
      out.accept(new Piece.Greeting(id));
      greeted = true;
    }
    stageEverything();
  }

  @Override
  public void close() {
    workers.close();
  }

  private ChangeBatch withoutPublished(ChangeBatch batch) throws IOException {
    if (publishedAhead == null) {
      publishedAhead = privateFiles.publishedAhead();
    }
    Position published = publishedAhead.get(batch.name());
    if (published == null) {
      return batch;
    }
    SchemaChange change = batch.change();
    List<RawRow> rows =
        batch.rows().toList().stream()
            .filter(row -> !Replays.covers(published, row.position(), batch.existing()))
            .toList();
    boolean keepsChange =
        change != null
            && !Replays.covers(published, Position.afterRowsAt(change.commitTs()), false);
    if (rows.size() == batch.rows().size() && (keepsChange || change == null)) {
      return batch;
    }
    return new ChangeBatch(
        batch.name(),
        batch.previous(),
        batch.schema(),
        RowBlock.of(rows),
        batch.existing(),
        keepsChange ? change : null,
        batch.completeThrough(),
        batch.key(),
        batch.slice());
  }

  private TableEncoder<Void> tableOf(String database, TableInfo table, boolean existing) {
    TableView view = schemas.viewOf(database, table);
    out.accept(schemas.ofRows(Names.tableOf(name), position.commitTs(), view));
    Lines ofTable = lines.apply(view);
    boolean byPartition = layout.separatesPartitions(table);
    return (commitTs, before, after, none) -> {
      try {
        long physicalId =
            byPartition
                ? RecordKeys.physicalId(RowEncoder.latest(before, after).key())
                : table.id();
        Map<Long, OpenFile> files = open.computeIfAbsent(name, unused -> new LinkedHashMap<>());
        OpenFile file = files.get(physicalId);
        int buffered = file == null ? 0 : file.buffer.length();
        if (file == null) {
          file =
              new OpenFile(
                  name,
                  layout.tableDirectory(database, table.name(), physicalId),
                  layout.partitionLevel(table, physicalId),
                  existing,
                  position,
                  spool.resolve(Long.toString(++fileCount)));
          files.put(physicalId, file);
          ofTable.appendHeader(file.buffer);
        }
        ofTable.append(commitTs, before, after, file.buffer);
        file.last = position;
        bufferedBytes += file.buffer.length() - buffered;
        if (file.size() >= settings.fileBytes()) {
          files.remove(physicalId);
          stage(file);
        } else if (file.buffer.length() >= BUFFER_BYTES) {
          spill(file);
        }
        keepWithinBudgets();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new UncheckedIOException(new InterruptedIOException("the job is stopping"));
      }
    };
  }

  /** A buffer keeps its memory when it is emptied, so growth is counted until it is replaced. */
  private void keepWithinBudgets() throws IOException, InterruptedException {
    if (bufferedBytes >= MEMORY_BYTES) {
      for (Map<Long, OpenFile> files : open.values()) {
        for (OpenFile file : files.values()) {
          spill(file);
          file.buffer = new TextBuffer();
        }
      }
      bufferedBytes = 0;
    }
    if (spooledBytes.get() >= settings.spoolBytes()) {
      stageEverything();
    }
  }

  private void spill(OpenFile file) {
    spooledBytes.addAndGet(file.buffer.length());
    try {
      file.spill();
    } catch (IOException e) {
      throw new IllegalStateException(
          "Rows cannot be spooled in %s: %s. Free some space there, or set spool-base-dir."
              .formatted(spool, e),
          e);
    }
  }

  private void stageEverything() throws IOException, InterruptedException {
    for (Map<Long, OpenFile> files : open.values()) {
      stageAll(files);
    }
    open.clear();
    bufferedBytes = 0;
    workers.await();
  }

  private void stageAll(@Nullable Map<Long, OpenFile> files)
      throws IOException, InterruptedException {
    if (files != null) {
      for (OpenFile file : files.values()) {
        stage(file);
      }
    }
  }

  private void stage(OpenFile file) throws IOException, InterruptedException {
    String path = privateFiles.stagedPath(id, ++fileCount);
    workers.start(
        () -> {
          file.upload(store, path);
          spooledBytes.addAndGet(-file.spooled());
        });
    out.accept(
        new Piece.Rows(
            file.name,
            file.tableDirectory,
            file.partitionLevel,
            file.existing,
            file.first,
            file.last,
            path,
            file.size()));
  }
}
