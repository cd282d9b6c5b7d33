package io.tideline.storage.store;

import io.tideline.tikv.Threads;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.flink.util.ExceptionUtils;

/** Bounds the wait for a store, whose file system may retry for many minutes. */
public final class Deadline {
  private Deadline() {}

  public static <T> T within(Duration patience, Callable<T> request)
      throws IOException, InterruptedException {
    FutureTask<T> task = new FutureTask<>(request);
    Threads.named("storage-probe").newThread(task).start();
    try {
      return task.get(patience.toMillis(), TimeUnit.MILLISECONDS);
    } catch (TimeoutException e) {
      throw new IOException("it has not answered for " + patience.toSeconds() + " s", e);
    } catch (ExecutionException e) {
      ExceptionUtils.rethrowIOException(e.getCause());
      throw new AssertionError(e);
    } finally {
      task.cancel(true);
    }
  }
}
