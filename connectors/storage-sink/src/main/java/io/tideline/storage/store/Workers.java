package io.tideline.storage.store;

import io.tideline.tikv.Threads;
import java.io.IOException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.flink.util.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/** Runs a bounded number of requests to a store at once. Belongs to one thread. */
public final class Workers implements AutoCloseable {
  /** One worker's task. */
  public interface Task {
    void run() throws IOException;
  }

  private final int count;
  private final Semaphore idle;
  private final ExecutorService threads;
  private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();

  public Workers(int count) {
    this.count = count;
    idle = new Semaphore(count);
    threads = Executors.newFixedThreadPool(count, Threads.named("storage"));
  }

  /** Waits for a free worker. Throws what any earlier task has. */
  public void start(Task task) throws IOException, InterruptedException {
    idle.acquire();
    if (failure.get() != null) {
      idle.release();
      await();
    }
    threads.execute(
        () -> {
          try {
            task.run();
          } catch (Throwable e) {
            failure.compareAndSet(null, e);
          } finally {
            idle.release();
          }
        });
  }

  /** Waits for all tasks. Throws what the first that failed has. */
  public void await() throws IOException, InterruptedException {
    idle.acquire(count);
    idle.release(count);
    Throwable first = failure.get();
    if (first != null) {
      ExceptionUtils.rethrowIOException(first);
    }
  }

  @Override
  public void close() {
    Threads.stop(threads);
  }
}
