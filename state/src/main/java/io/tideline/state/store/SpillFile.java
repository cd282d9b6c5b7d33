package io.tideline.state.store;

import io.tideline.state.Position;
import io.tideline.state.RowBlock;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import org.jspecify.annotations.Nullable;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.Slice;

/**
 * A scratch RocksDB, of the logs' {@link Blocks} and the shelves' entries under their ids. Large
 * spills go to {@link BlockFiles}. Only the I/O thread writes and closes; any thread reads.
 */
class SpillFile implements AutoCloseable {
  /**
   * @param next where the first block that was not read starts; null if the range has no more
   */
  record Loaded(List<RowBlock> blocks, @Nullable Position next) {}

  private static final Duration CLEAN_UP_PERIOD = Duration.ofMillis(500);

  /** Less than this stays in RocksDB, or many small tables would make too many files. */
  static final long MIN_FILE_BYTES = 256 << 10;

  /**
   * Each new iterator sorts the range deletes that are still in memory. Flink 1.20's RocksDB has no
   * option to bound them.
   */
  private static final int RANGE_DELETES_PER_FLUSH = 256;

  final Cleaner cleaner;
  private final ScratchDirectory directory;
  private final BlockFiles files;
  private final Path parent;
  private final SpillOptions options;
  private final RocksDB db;

  /** Shared by the threads that read. RocksDB would crash the JVM if it were closed under them. */
  private final ReadWriteLock use = new ReentrantReadWriteLock();

  private final AtomicLong rangeDeletes = new AtomicLong();
  private boolean closed;
  private long serial;

  SpillFile(Path parent, DiskBudget disk) {
    this.parent = parent;
    RocksDB.loadLibrary();
    try {
      directory = new ScratchDirectory(parent);
    } catch (IOException e) {
      throw failure(parent, e);
    }
    files = new BlockFiles(directory.path.resolve("blocks"));
    options = new SpillOptions();
    try {
      db = RocksDB.open(options.database, directory.path.toString());
    } catch (RocksDBException e) {
      options.close();
      directory.close();
      throw failure(parent, e);
    }
    cleaner =
        new Cleaner(
            CLEAN_UP_PERIOD,
            this::delete,
            this::compact,
            () -> bytes() > disk.toleratedFileBytes());
  }

  void requireHealthy() {
    cleaner.requireHealthy();
  }

  long bytes() {
    return directory.bytes() + files.bytes();
  }

  /** Takes blocks that follow one another. */
  void write(long log, List<RowBlock> blocks) {
    List<byte[]> keys = blocks.stream().map(one -> Blocks.key(log, one.first(), serial++)).toList();
    List<byte[]> values = blocks.stream().map(RowBlock::bytes).toList();
    try {
      if (values.stream().mapToLong(value -> value.length).sum() >= MIN_FILE_BYTES) {
        byte[] end = Blocks.above(log, blocks.get(blocks.size() - 1).first());
        values = files.write(new Span(keys.get(0), end), values);
      }
      for (int i = 0; i < keys.size(); i++) {
        db.put(options.writes, keys.get(i), values.get(i));
      }
    } catch (IOException | RocksDBException e) {
      throw failure(parent, e);
    }
  }

  /**
   * The blocks that start from {@code first} up to {@code last}: all, or about {@code maxBytes} of
   * them. The bounds keep RocksDB out of the files that lie outside them.
   */
  Loaded read(long log, Position first, Position last, long maxBytes) {
    List<RowBlock> blocks = new ArrayList<>();
    enter();
    try (Slice end = new Slice(Blocks.above(log, last));
        ReadOptions reads = new ReadOptions().setIterateUpperBound(end);
        RocksIterator cursor = db.newIterator(reads)) {
      long bytes = 0;
      for (cursor.seek(Blocks.from(log, first)); cursor.isValid(); cursor.next()) {
        Position next = Blocks.firstOf(cursor.key());
        if (bytes >= maxBytes && next.isAfter(first)) {
          return new Loaded(blocks, next);
        }
        byte[] value = cursor.value();
        byte[] block = BlockFiles.isAddress(value) ? files.read(value) : value;
        blocks.add(RowBlock.wrap(block));
        bytes += block.length;
      }
      // An iterator that failed looks like one that has ended.
      cursor.status();
    } catch (IOException e) {
      throw new UncheckedIOException(
          "The event store cannot read back a file in %s. Check that disk, and that nothing else cleans io.tmp.dirs; nothing is lost."
              .formatted(parent),
          e);
    } catch (RocksDBException e) {
      throw failure(parent, e);
    } finally {
      use.readLock().unlock();
    }
    return new Loaded(blocks, null);
  }

  void put(long shelf, byte[] key, byte[] value) {
    try {
      db.put(options.writes, key(shelf, key), value);
    } catch (RocksDBException e) {
      throw failure(parent, e);
    }
  }

  byte @Nullable [] remove(long shelf, byte[] key) {
    enter();
    try {
      byte[] value = db.get(key(shelf, key));
      if (value != null) {
        db.delete(options.writes, key(shelf, key));
      }
      return value;
    } catch (RocksDBException e) {
      throw failure(parent, e);
    } finally {
      use.readLock().unlock();
    }
  }

  /**
   * Has the blocks that start above {@code after} and up to {@code last} deleted, some time later.
   */
  void discard(long log, Position after, Position last) {
    cleaner.discard(new Span(Blocks.above(log, after), Blocks.above(log, last)));
  }

  void discardAll(long id) {
    cleaner.discard(new Span(key(id, new byte[0]), key(id + 1, new byte[0])));
  }

  @Override
  public void close() {
    use.writeLock().lock();
    try {
      closed = true;
    } finally {
      use.writeLock().unlock();
    }
    // Ends a running compaction, which the cleaner would wait for.
    db.cancelAllBackgroundWork(false);
    cleaner.close();
    db.close();
    options.close();
    directory.close();
  }

  @SuppressWarnings("LockNotBeforeTry") // The caller unlocks.
  private void enter() {
    use.readLock().lock();
    if (closed) {
      use.readLock().unlock();
      throw new IllegalStateException("The event store is closed.");
    }
  }

  private void delete(Span span) {
    try {
      db.deleteRange(options.writes, span.start(), span.end());
      files.onDeleted(span);
      if (rangeDeletes.incrementAndGet() % RANGE_DELETES_PER_FLUSH == 0) {
        db.flush(options.flushes);
      }
    } catch (IOException | RocksDBException e) {
      throw failure(parent, e);
    }
  }

  private void compact(Span span) {
    try {
      db.compactRange(span.start(), span.end());
    } catch (RocksDBException e) {
      throw failure(parent, e);
    }
  }

  private static byte[] key(long id, byte[] rest) {
    return ByteBuffer.allocate(Long.BYTES + rest.length).putLong(id).put(rest).array();
  }

  private static UncheckedIOException failure(Path parent, Exception cause) {
    return new UncheckedIOException(
        "The event store cannot use %s. Make room there, lower event-store-disk, or point io.tmp.dirs at a larger disk; nothing is lost."
            .formatted(parent),
        new IOException(cause));
  }
}
