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
 * spills go to {@link BlockFiles}. It refuses a write that could take the files past the disk
 * budget. Only the I/O thread writes and closes; any thread reads.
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

  /**
   * What is in RocksDB needs room three times: for itself, for the markers that delete it, and for
   * a compaction's copy.
   */
  private static final int DATABASE_WEIGHT = 3;

  /** At most what RocksDB adds to a key and its value. */
  private static final int ENTRY_BYTES = 32;

  final Cleaner cleaner;
  private final long budget;
  private final long emptyDatabaseBytes;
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

  /** Known to be free. Deletes add to it only when it is measured again. */
  private long room;

  private long lastRefused;

  SpillFile(Path parent, DiskBudget disk) {
    this.parent = parent;
    budget = disk.budget;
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
    emptyDatabaseBytes = databaseBytes();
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

  /** In bytes of rows. Only a single row may be longer. */
  long largestWrite() {
    return budget / 8;
  }

  /** Takes blocks that follow one another, all or none. Returns whether there was room. */
  boolean write(long log, List<RowBlock> blocks) {
    List<byte[]> keys = blocks.stream().map(one -> Blocks.key(log, one.first(), serial++)).toList();
    List<byte[]> values = blocks.stream().map(RowBlock::bytes).toList();
    long valueBytes = values.stream().mapToLong(value -> value.length).sum();
    long keyBytes = keys.stream().mapToLong(key -> key.length + 2L * ENTRY_BYTES).sum();
    boolean large = valueBytes >= MIN_FILE_BYTES;
    if (!reserve(DATABASE_WEIGHT * keyBytes + (large ? 1 : DATABASE_WEIGHT) * valueBytes)) {
      return false;
    }
    try {
      if (large) {
        byte[] end = Blocks.above(log, blocks.get(blocks.size() - 1).first());
        values = files.write(new Span(keys.get(0), end), values);
      }
      for (int i = 0; i < keys.size(); i++) {
        db.put(options.writes, keys.get(i), values.get(i));
      }
      return true;
    } catch (IOException | RocksDBException e) {
      throw failure(parent, e);
    }
  }

  /**
   * The blocks that start from {@code first} and below {@code last}: all, or about {@code maxBytes}
   * of them. The bounds keep RocksDB out of the files that lie outside them.
   */
  Loaded read(long log, Position first, Position last, long maxBytes) {
    List<RowBlock> blocks = new ArrayList<>();
    enter();
    try (Slice end = new Slice(Blocks.from(log, last));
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

  /** Adds the blocks that start above {@code after} and below {@code end}. */
  void outline(long log, Position after, Position end, Outline outline) {
    visit(
        new Span(Blocks.above(log, after), Blocks.from(log, end)),
        (key, value) ->
            outline.add(
                Blocks.firstOf(key),
                BlockFiles.isAddress(value) ? BlockFiles.lengthAt(value) : value.length));
  }

  /**
   * Discards the blocks that start from {@code first} and below {@code end}. None is being read.
   */
  void cut(long log, Position first, Position end) {
    Span keys = new Span(Blocks.from(log, first), Blocks.from(log, end));
    // A file whose first block stays would otherwise keep its whole length.
    visit(
        keys,
        (key, value) -> {
          if (BlockFiles.isAddress(value)) {
            files.truncateAt(value);
          }
        });
    cleaner.discard(keys);
  }

  /**
   * Frees the room of all that has been discarded or removed. Returns whether the write that was
   * last refused would now leave a quarter of the budget.
   */
  boolean reclaim() {
    cleaner.deleteNow();
    try {
      db.compactRange(db.getDefaultColumnFamily(), null, null, options.thorough);
    } catch (RocksDBException e) {
      throw failure(parent, e);
    }
    measureRoom();
    return room - lastRefused >= budget / 4;
  }

  /** Returns whether there was room. */
  boolean put(long shelf, byte[] key, byte[] value) {
    if (!reserve(DATABASE_WEIGHT * ((long) key.length + value.length + ENTRY_BYTES))) {
      return false;
    }
    try {
      db.put(options.writes, key(shelf, key), value);
      return true;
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

  private boolean reserve(long bytes) {
    if (bytes > room) {
      measureRoom();
    }
    if (bytes > room) {
      lastRefused = bytes;
      return false;
    }
    room -= bytes;
    return true;
  }

  private void measureRoom() {
    room = budget - files.bytes() - DATABASE_WEIGHT * (databaseBytes() - emptyDatabaseBytes);
  }

  private long databaseBytes() {
    try {
      // In this order, a flush between the two is counted twice and not missed.
      return db.getLongProperty("rocksdb.cur-size-all-mem-tables")
          + db.getLongProperty("rocksdb.live-sst-files-size");
    } catch (RocksDBException e) {
      throw failure(parent, e);
    }
  }

  private interface Visitor {
    void accept(byte[] key, byte[] value) throws IOException;
  }

  private void visit(Span keys, Visitor visitor) {
    try (Slice end = new Slice(keys.end());
        ReadOptions reads = new ReadOptions().setIterateUpperBound(end);
        RocksIterator cursor = db.newIterator(reads)) {
      for (cursor.seek(keys.start()); cursor.isValid(); cursor.next()) {
        visitor.accept(cursor.key(), cursor.value());
      }
      cursor.status();
    } catch (IOException | RocksDBException e) {
      throw failure(parent, e);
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
