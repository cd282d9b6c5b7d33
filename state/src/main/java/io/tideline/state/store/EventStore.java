package io.tideline.state.store;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Holds one reader's rows until they can be released in order, within a memory and a disk budget.
 * It is not checkpointed: after a failure TiKV sends the rows again. Its monitor guards all its
 * logs and shelves; the figures are read without it.
 */
public final class EventStore implements AutoCloseable {
  /** What fills memory, and can move its contents to disk. */
  abstract static class Tenant {
    /** Changed only through {@link EventStore#charge}. */
    long heapBytes;

    abstract void spillTo(SpillFile file);
  }

  final DiskBudget disk;
  final AtomicLong rowsInMemory = new AtomicLong();
  final long memoryBudget;

  private final Path spillParent;
  private final Set<Tenant> inMemory = new HashSet<>();
  private final AtomicLong memoryUsed = new AtomicLong();
  private volatile @Nullable SpillFile file;
  private long ids;
  private boolean closed;

  public EventStore(long memoryBudget, long diskBudget, Path spillParent) {
    this.memoryBudget = memoryBudget;
    this.spillParent = spillParent;
    disk = new DiskBudget(diskBudget);
  }

  /** Removes what the stores of killed processes have left in a directory. */
  public static void removeLeftovers(Path spillParent) {
    ScratchDirectory.removeLeftovers(spillParent);
  }

  public synchronized TableLog newLog() {
    return new TableLog(this);
  }

  public synchronized PrewriteBuffer newShelf() {
    return new PrewriteBuffer(this);
  }

  public long memoryUsed() {
    return memoryUsed.get();
  }

  /** The size of the files, with what is deleted but not yet compacted away. */
  public long diskUsed() {
    SpillFile opened = file;
    return opened == null ? 0 : opened.bytes();
  }

  /** In all logs. Those on disk are estimated. */
  public long rows() {
    return rowsInMemory.get() + disk.rows();
  }

  /** How often a log has lost its newest rows to the disk budget. */
  public long cuts() {
    return disk.cuts();
  }

  public long rangesFetched() {
    SpillFile opened = file;
    return opened == null ? 0 : opened.cleaner.fetched();
  }

  public long rangesApplied() {
    SpillFile opened = file;
    return opened == null ? 0 : opened.cleaner.applied();
  }

  @Override
  public synchronized void close() {
    SpillFile opened = file;
    if (!closed && opened != null) {
      opened.close();
    }
    closed = true;
  }

  /** A prefix of keys on disk. None is used twice, so a late range delete cannot hit new rows. */
  long newId() {
    return ids++;
  }

  SpillFile file() {
    if (closed) {
      throw new IllegalStateException("The event store is closed.");
    }
    SpillFile opened = file;
    if (opened == null) {
      opened = new SpillFile(spillParent, disk);
      file = opened;
    }
    opened.requireHealthy();
    return opened;
  }

  void charge(Tenant tenant, long bytes) {
    tenant.heapBytes += bytes;
    memoryUsed.addAndGet(bytes);
    if (tenant.heapBytes == 0) {
      inMemory.remove(tenant);
    } else {
      inMemory.add(tenant);
    }
  }

  /** The largest go first, so a table that keeps up stays in memory beside one that does not. */
  void keepBudgets() {
    if (memoryUsed() <= memoryBudget) {
      return;
    }
    List<Tenant> tenants = new ArrayList<>(inMemory);
    tenants.sort(Collections.reverseOrder(Comparator.comparingLong(tenant -> tenant.heapBytes)));
    for (int next = 0; memoryUsed() > memoryBudget / 2; next++) {
      Tenant tenant = tenants.get(next);
      tenant.spillTo(file());
      charge(tenant, -tenant.heapBytes);
    }
    disk.enforce();
  }
}
