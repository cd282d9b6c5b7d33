package io.tideline.iceberg.upkeep;

import io.tideline.core.destination.DestinationException;
import io.tideline.iceberg.config.IcebergSettings;
import io.tideline.iceberg.config.Lake;
import io.tideline.tikv.Threads;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.ValidationException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps the tables of one subtask fast to read, one table at a time on a thread of its own. A
 * failure is logged and the work is tried again: the tables are right without it.
 */
public final class Upkeep implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Upkeep.class);
  private static final Duration CLOSING = Duration.ofSeconds(10);

  private final IcebergSettings settings;
  private final Map<TableIdentifier, Tended> tables = new ConcurrentHashMap<>();
  private final ScheduledThreadPoolExecutor thread =
      new ScheduledThreadPoolExecutor(1, Threads.named("iceberg-upkeep"));
  private final LongAdder failures = new LongAdder();

  /** Belongs to the thread. */
  private @Nullable Lake lake;

  public Upkeep(IcebergSettings settings) {
    this.settings = settings;
    thread.setRemoveOnCancelPolicy(true);
  }

  /**
   * Call it after each commit, and for each published table after a restore. No file of the table
   * that was older than {@code orphan-age} at {@code atMillis} may be committed later.
   */
  public void tend(TableIdentifier table, long atMillis) {
    if (settings.upkeep().enabled()) {
      tables.computeIfAbsent(table, Tended::new).committed(atMillis);
    }
  }

  /**
   * Waits for a commit that is under way. Afterwards nothing of the table is changed or deleted.
   */
  public void forget(TableIdentifier table) {
    Tended tended = tables.remove(table);
    if (tended != null) {
      tended.stop();
    }
  }

  /** How many passes have failed, other than by losing to another commit. */
  public long failures() {
    return failures.sum();
  }

  @Override
  public void close() {
    tables.values().forEach(tended -> tended.stopped = true);
    thread.shutdownNow();
    try {
      if (thread.awaitTermination(CLOSING.toMillis(), TimeUnit.MILLISECONDS) && lake != null) {
        lake.close();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private final class Tended implements Executor {
    private final TableIdentifier id;
    private final Object changing = new Object();
    private volatile boolean stopped;
    private volatile long tendedAtMillis;
    private int commits;
    private @Nullable Future<?> next;

    // These belong to the thread.
    private long compactedSnapshot;
    private long sweepAtMillis;

    Tended(TableIdentifier id) {
      this.id = id;
      // A job that restarts daily must sweep too.
      sweepAtMillis =
          System.currentTimeMillis() + Math.min(sweepMillis(), Duration.ofHours(1).toMillis());
    }

    synchronized void committed(long atMillis) {
      tendedAtMillis = atMillis;
      if (++commits == settings.upkeep().afterCommits()) {
        schedule(Duration.ZERO);
      } else if (next == null) {
        schedule(settings.upkeep().interval());
      }
    }

    void stop() {
      synchronized (changing) {
        stopped = true;
      }
    }

    /** Every change to the table passes here. */
    @Override
    public void execute(Runnable change) {
      synchronized (changing) {
        if (stopped) {
          throw new CancellationException();
        }
        change.run();
      }
    }

    private synchronized void schedule(Duration delay) {
      if (next != null) {
        next.cancel(false);
      }
      next = thread.schedule(this::pass, delay.toMillis(), TimeUnit.MILLISECONDS);
    }

    private void pass() {
      if (stopped) {
        return;
      }
      synchronized (this) {
        commits = 0;
        schedule(settings.upkeep().interval());
      }
      attempt("compaction", this::compact);
      attempt(
          "expiry",
          table -> Expiry.run(table, settings.upkeep(), this, System.currentTimeMillis()));
      if (System.currentTimeMillis() >= sweepAtMillis) {
        attempt("removal of orphans", this::sweep);
      }
    }

    private void compact(Table table) {
      Snapshot start = table.currentSnapshot();
      if (start != null && start.snapshotId() != compactedSnapshot) {
        Compaction.run(table, this);
        compactedSnapshot = start.snapshotId();
      }
    }

    private void sweep(Table table) {

      Orphans.remove(table, tendedAtMillis - settings.upkeep().orphanAge().toMillis(), this);
      sweepAtMillis = System.currentTimeMillis() + sweepMillis();
    }

    private long sweepMillis() {
      return settings.upkeep().orphanAge().toMillis() / 3;
    }

    private void attempt(String work, Consumer<Table> step) {
      try {
        if (lake == null) {
          lake = settings.catalog().open();
        }
        Table table = stopped ? null : lake.find(id);
        if (table != null) {
          step.accept(table);
        }
      } catch (ValidationException | CommitFailedException e) {
        LOG.info("The {} of {} has lost to another commit, and will be tried again.", work, id);
      } catch (DestinationException | RuntimeException | Error e) {
        if (!stopped) {
          failures.increment();
          LOG.warn(
              "The {} of {} has failed, and will be tried again. {}",
              work,
              id,
              (lake == null ? e : lake.explained(e)).getMessage());
        }
      }
    }
  }
}
