package io.tideline.source.enumerator;

import io.tideline.tikv.Threads;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Watches the tasks that BR and Lightning register in PD while they ingest. A task does not name
 * its tables.
 *
 * <p>BR creates a table and then ingests rows under the commit ts that they had in the backup. A
 * snapshot at any ts of the table therefore has them all, but only if it is read after the restore.
 */
final class ImportTasks implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(ImportTasks.class);
  private static final long PERIOD_SECONDS = 2;
  private static final String LIGHTNING =
      "Lightning is importing in physical mode, and the change log does not have those rows. If it"
          + "  writes to a captured table, that table must be sent anew once the import has ended.";
  private static final String RESTORE =
      "BR is restoring, and existing rows are read when it has ended.";

  private final Supplier<List<String>> tasks;
  private final ScheduledExecutorService thread = Threads.single("import-tasks");

  /** Guarded by itself. */
  private final List<Runnable> asked = new ArrayList<>();

  private final List<Runnable> waiting = new ArrayList<>();
  private volatile @Nullable String problem;

  /**
   * @param tasks lists them as {@code kind/name}
   */
  @SuppressWarnings("FutureReturnValueIgnored") // The poll runs until close, and throws nothing.
  ImportTasks(Supplier<List<String>> tasks) {
    this.tasks = tasks;
    thread.scheduleWithFixedDelay(this::poll, PERIOD_SECONDS, PERIOD_SECONDS, TimeUnit.SECONDS);
  }

  /** Runs {@code read} once a listing that began after this call has shown no restore. */
  void whenRestored(Runnable read) {
    synchronized (asked) {
      asked.add(read);
      if (asked.size() == 1) {
        thread.execute(this::poll);
      }
    }
  }

  @Nullable String problem() {
    return problem;
  }

  @Override
  public void close() {
    Threads.stop(thread);
  }

  private void poll() {
    synchronized (asked) {
      waiting.addAll(asked);
      asked.clear();
    }
    List<String> running;
    try {
      running = tasks.get();
    } catch (RuntimeException e) {
      // The safe point's renewal reports an outage of PD, and the next poll asks again.
      LOG.debug("PD did not list its import tasks.", e);
      return;
    }
    if (running.stream().noneMatch(task -> task.startsWith("restore/"))) {
      waiting.forEach(Runnable::run);
      waiting.clear();
    }
    boolean lightning = running.stream().anyMatch(task -> task.startsWith("lightning/"));
    String now = !waiting.isEmpty() ? RESTORE : lightning ? LIGHTNING : null;
    if (now != null && !now.equals(problem)) {
      LOG.warn(now);
    }
    problem = now;
  }
}
