package io.tideline.source.enumerator;

import io.tideline.core.Failures;
import io.tideline.source.event.Progress;
import io.tideline.source.gc.SafePointKeeper;
import io.tideline.source.settings.SourceSettings;
import io.tideline.tikv.TikvException;
import java.time.Duration;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Renews a start's safe point while the job waits for slots. The GC coordinator cannot: it runs in
 * a task, and so needs a slot itself.
 */
final class StartKeeper implements AutoCloseable {
  private static final Duration PERIOD = Duration.ofSeconds(5);

  private final SourceSettings settings;
  private final Consumer<? super RuntimeException> onFailure;
  private @Nullable SafePointKeeper keeper;
  private long sinceNanos;

  StartKeeper(SourceSettings settings, Consumer<? super RuntimeException> onFailure) {
    this.settings = settings;
    this.onFailure = onFailure;
  }

  /** Begins renewing. Call it only after the admission, which writes the safe point first. */
  void keep(Progress start) {
    if (keeper == null) {
      long position = start.globalCheckpoint();
      // The keeper logs its problems.
      keeper = new SafePointKeeper(settings, problem -> {}, onFailure);
      sinceNanos = System.nanoTime();
      keeper.renewEvery(
          PERIOD, new SafePointKeeper.Target(position, position, false, start.report().movedAt()));
    }
  }

  /**
   * Stops renewing; call it before the readers start. After a long wait it first writes the safe
   * point once more, which blocks, and throws if GC has passed the position meanwhile.
   */
  void handOver() {
    try {
      if (keeper != null && System.nanoTime() - sinceNanos > PERIOD.toNanos()) {
        keeper.renewLast();
      }
    } catch (TikvException e) {
      throw Failures.forFlink(e);
    } finally {
      close();
    }
  }

  /** Stops renewing, until {@link #keep} is called again. */
  @Override
  public void close() {
    if (keeper != null) {
      keeper.close();
      keeper = null;
    }
  }
}
