package io.tideline.state.store;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Holds one reader's rows until they can be released in order, within a memory and a disk budget.
 * It is not checkpointed: after a failure TiKV sends the rows again.
 *
 * <p>One I/O thread spills, cuts and reads ahead. A spill starts before the memory is full, so a
 * caller waits for it only after taking the store over its budget. Each log and prewrite buffer has
 * its own locks. The store's monitor guards only the accounts: its holder does no I/O and takes no
 * other lock.
 */
public final class EventStore implements AutoCloseable {
  /** What fills memory, and can move its contents to disk. */
  abstract static class Tenant {
    /** Guarded by the store's monitor. */
    private long heapBytes;

    /**
     * Runs on the I/O thread, and returns whether there was room for all. What is not written stays
     * on the heap.
     */
    abstract boolean spillTo(SpillFile file);

    /**
     * Drops half of the contents or more, which TiKV must then send again. Runs on the I/O thread,
     * and returns whether there were any.
     */
    abstract boolean shed();
  }

  private static final long IDLE_THREAD_SECONDS = 10;

  final DiskBudget disk;
  final AtomicLong rowsInMemory = new AtomicLong();
  final long memoryBudget;
  private final ThreadPoolExecutor io =
      new ThreadPoolExecutor(
          1,
          1,
          IDLE_THREAD_SECONDS,
          TimeUnit.SECONDS,
          new LinkedBlockingQueue<>(),
          EventStore::ioThread);
  private final Function<DiskBudget, SpillFile> opener;
  private final Set<Tenant> inMemory = new HashSet<>();
  private final AtomicLong memoryUsed = new AtomicLong();
  private final AtomicLong ids = new AtomicLong();
  private volatile @Nullable SpillFile file;
  private volatile boolean closed;
  private boolean spilling;

  /** Of the last spill, until a caller has been told. */
  private volatile @Nullable RuntimeException failure;

  public EventStore(long memoryBudget, long diskBudget, Path spillParent) {
    this(memoryBudget, diskBudget, disk -> new SpillFile(spillParent, disk));
  }

  EventStore(long memoryBudget, long diskBudget, Function<DiskBudget, SpillFile> opener) {
    this.memoryBudget = memoryBudget;
    this.opener = opener;
    disk = new DiskBudget(diskBudget);
    io.allowCoreThreadTimeOut(true);
  }

  /** Removes what the stores of killed processes have left in a directory. */
  public static void removeLeftovers(Path spillParent) {
    ScratchDirectory.removeLeftovers(spillParent);
  }

  public TableLog newLog() {
    return new TableLog(this);
  }

  public PrewriteBuffer newShelf() {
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

  /** How often a log has lost its newest rows to the disk budget, or a shelf its contents. */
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

  /** Waits for the I/O that is under way, since it uses native memory that is freed here. */
  @Override
  public void close() {
    CompletableFuture<Void> ended;
    synchronized (this) {
      if (closed) {
        return;
      }
      closed = true;
      notifyAll();
      ended = CompletableFuture.runAsync(this::closeFile, io);
      io.shutdown();
    }
    ended.join();
  }

  /** A prefix of keys on disk. None is used twice, so a late range delete cannot hit new rows. */
  long newId() {
    return ids.getAndIncrement();
  }

  /** For a tenant that has been spilled. */
  SpillFile file() {
    requireOpen();
    SpillFile opened = Objects.requireNonNull(file);
    opened.requireHealthy();
    return opened;
  }

  synchronized void runOnIoThread(Runnable work) {
    requireOpen();
    io.execute(work);
  }

  synchronized void charge(Tenant tenant, long bytes) {
    tenant.heapBytes += bytes;
    long before = memoryUsed.getAndAdd(bytes);
    if (tenant.heapBytes == 0) {
      inMemory.remove(tenant);
    } else if (tenant.heapBytes == bytes) {
      inMemory.add(tenant);
    }
    if (before > memoryBudget && before + bytes <= memoryBudget) {
      notifyAll();
    }
  }

  /**
   * Starts a spill if one is due, and waits while the memory is over its budget. The caller must
   * hold no tenant's lock, which the spill may need.
   */
  void awaitRoom() {
    if (failure != null || isSpillDue()) {
      spillAndWait();
    }
  }

  private synchronized void spillAndWait() {
    while (true) {
      RuntimeException failed = failure;
      if (failed != null) {
        failure = null;
        throw failed;
      }
      spillIfDue();
      if (memoryUsed() <= memoryBudget) {
        return;
      }
      requireOpen();
      awaitChange();
    }
  }

  /** Waits until no spill or cut is under way, so that the figures stand still. */
  synchronized void awaitSpills() {
    while (spilling) {
      awaitChange();
    }
  }

  @SuppressWarnings("WaitNotInLoop") // Its callers loop.
  private void awaitChange() {
    try {
      wait();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException("Interrupted while the event store spills.", e);
    }
  }

  /** A longer row could neither stay on the heap nor be spilled. */
  long longestRow() {
    return Math.max(memoryBudget / 2, disk.budget / 2);
  }

  /** The last quarter of the budget takes the rows that arrive during the spill. */
  private boolean isSpillDue() {
    return memoryUsed() > memoryBudget - memoryBudget / 4;
  }

  private void spillIfDue() {
    if (!spilling && !closed && failure == null && isSpillDue()) {
      io.execute(this::spill);
      spilling = true;
    }
  }

  private void spill() {
    RuntimeException failed = null;
    try {
      for (Tenant tenant : largestFirst()) {
        if (closed || memoryUsed() <= memoryBudget / 2) {
          break;
        }
        if (file == null) {
          file = opener.apply(disk);
        }
        if (!tenant.spillTo(file())) {
          makeRoom();
          break;
        }
      }
    } catch (RuntimeException e) {
      failed = e;
    } catch (Error e) {
      // Unreported, it would leave callers waiting for room for ever.
      failed = new IllegalStateException("The event store cannot spill: " + e, e);
    }
    onSpillEnded(failed);
  }

  private void makeRoom() {
    long before = disk.used();
    // Rows that were released meanwhile may have made the room.
    if (!file().reclaim() && disk.used() >= before - before / 4) {
      disk.shed(heapBytesByTenant());
    }
  }

  private synchronized Map<Tenant, Long> heapBytesByTenant() {
    return inMemory.stream().collect(Collectors.toMap(one -> one, one -> one.heapBytes));
  }

  private synchronized void onSpillEnded(@Nullable RuntimeException failed) {
    failure = failed;
    spilling = false;
    notifyAll();
    spillIfDue();
  }

  /** So a table that keeps up stays in memory beside one that does not. */
  private synchronized List<Tenant> largestFirst() {
    List<Tenant> tenants = new ArrayList<>(inMemory);
    tenants.sort(Collections.reverseOrder(Comparator.comparingLong(tenant -> tenant.heapBytes)));
    return tenants;
  }

  private void closeFile() {
    SpillFile opened = file;
    if (opened != null) {
      opened.close();
    }
  }

  private void requireOpen() {
    if (closed) {
      throw new IllegalStateException("The event store is closed.");
    }
  }

  private static Thread ioThread(Runnable work) {
    Thread thread = new Thread(work, "tideline-event-io");
    thread.setDaemon(true);
    return thread;
  }
}
