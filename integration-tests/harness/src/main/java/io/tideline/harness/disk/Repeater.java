package io.tideline.harness.disk;

import java.io.IOException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Repeats a reader's step in the background, and keeps its failure for the verdict. */
public final class Repeater implements AutoCloseable {
  public interface Step {
    void run() throws IOException;
  }

  private final CountDownLatch closed = new CountDownLatch(1);
  private final Thread thread;
  private volatile @Nullable Exception failure;

  public Repeater(long pauseMillis, Step step) {
    thread =
        new Thread(
            () -> {
              try {
                while (!closed.await(pauseMillis, TimeUnit.MILLISECONDS)) {
                  step.run();
                }
              } catch (IOException | InterruptedException | RuntimeException e) {
                failure = e;
              }
            },
            "destination-reader");
    thread.setDaemon(true);
    thread.start();
  }

  public void rethrow() throws IOException {
    if (failure != null) {
      throw new IOException("The destination was not watched to the end: " + failure, failure);
    }
  }

  /** Lets the running step finish. */
  @Override
  public void close() {
    closed.countDown();
    try {
      thread.join();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
