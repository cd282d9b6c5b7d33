package io.tideline.e2e.source;

import io.tideline.e2e.source.SteppedSource.Checkpoint;
import io.tideline.source.TidbSource;
import io.tideline.source.event.FeedEvent;
import io.tideline.source.event.Progress;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.apache.flink.util.function.RunnableWithException;

/**
 * Runs a {@link SteppedSource} as a job, drawing each step from all that Flink could take next. It
 * aborts some checkpoints and loses some notifications. The others come late and in any order.
 */
final class SeededJob implements AutoCloseable {
  enum Failure {
    /** The readers go back to the last checkpoint, and the enumerator keeps its newer memory. */
    TASK,
    /** The same, after a reader has told the enumerator that it is about to fail. */
    ANNOUNCED_TASK,
    /** The enumerator goes back too. */
    GLOBAL,
    /** A new submission goes on from the last checkpoint, with another number of readers. */
    RESCALE
  }

  private static final int MOST_READERS = 4;
  private static final int MOST_PENDING_CHECKPOINTS = 2;
  private static final int STEPS_BETWEEN_WAITS = 100;

  final CommittedLog log = new CommittedLog();

  private final Supplier<TidbSource> submissions;
  private final Random random;
  private final Deque<Checkpoint> pending = new ArrayDeque<>();
  private TidbSource submitted;
  private SteppedSource source;
  private Checkpoint lastCompleted;
  private boolean failureAnnounced;

  /**
   * @param submissions gives the source of each new submission
   */
  SeededJob(Supplier<TidbSource> submissions, long seed) {
    this.submissions = submissions;
    random = new Random(seed);
    submitted = submissions.get();
    source = new SteppedSource(submitted, 2 + random.nextInt(MOST_READERS - 1), null);
  }

  void run(int steps) throws Exception {
    for (int i = 0; i < steps; i++) {
      step();
    }
  }

  /** Runs until the enumerator next sends such a message, or the log is complete through a ts. */
  void runUntilSent(Class<?> message, long orWatermark) {
    source.sent.clear();
    runUntil(
        () -> log.watermark() >= orWatermark || source.sent.stream().anyMatch(message::isInstance));
  }

  void runUntil(BooleanSupplier condition) {
    SteppedSource.patiently()
        .until(
            () -> {
              for (int i = 0; i < STEPS_BETWEEN_WAITS && !condition.getAsBoolean(); i++) {
                step();
              }
              return condition.getAsBoolean();
            });
  }

  void fail(Failure failure) throws Exception {
    switch (failure) {
      case TASK, ANNOUNCED_TASK -> failTask(failure == Failure.ANNOUNCED_TASK);
      case GLOBAL -> restore(source.parallelism);
      case RESCALE -> {
        // A new submission without state is refused while the earlier one's safe point lives.
        if (lastCompleted != null) {
          submitted = submissions.get();
        }
        restore(1 + (source.parallelism + random.nextInt(MOST_READERS - 1)) % MOST_READERS);
      }
    }
  }

  @Override
  public void close() throws Exception {
    source.close();
  }

  /** The other readers run on for a while, and a checkpoint that all have taken can complete. */
  private void failTask(boolean announced) throws Exception {
    runUntil(() -> !source.tasks.isEmpty());
    List<Integer> running = List.copyOf(source.tasks.keySet());
    int subtask = running.get(random.nextInt(running.size()));
    if (announced) {
      failureAnnounced = true;
      source.tasks.get(subtask).announceFailure();
      run(random.nextInt(200));
    }
    source.failTask(subtask);
    run(random.nextInt(30));
    pending.clear();
    source.restartTasks(lastCompleted);
    failureAnnounced = false;
  }

  private void restore(int parallelism) throws Exception {
    source.close();
    pending.clear();
    source = new SteppedSource(submitted, parallelism, lastCompleted);
  }

  private void step() throws Exception {
    List<RunnableWithException> steps = source.possibleSteps();
    if (source.tasks.size() == source.parallelism
        && pending.size() < MOST_PENDING_CHECKPOINTS
        && pending.stream().allMatch(this::isTakenByAll)
        // Leaves room between checkpoints for the other steps.
        && random.nextInt(4) == 0) {
      steps.add(this::trigger);
    }
    if (!pending.isEmpty() && isTakenByAll(pending.getFirst())) {
      steps.add(this::complete);
    }
    if (!pending.isEmpty() && random.nextInt(20) == 0) {
      steps.add(() -> source.abort(pending.removeFirst()));
    }
    if (!steps.isEmpty()) {
      steps.get(random.nextInt(steps.size())).run();
    }
    for (FeedEvent event : source.emitted) {
      if (event instanceof Progress progress) {
        log.onProgress(progress);
      }
    }
    source.emitted.clear();
  }

  private boolean isTakenByAll(Checkpoint checkpoint) {
    return checkpoint.readers().size() == source.parallelism;
  }

  private void trigger() throws Exception {
    try {
      pending.add(source.trigger());
    } catch (IllegalStateException refusal) {
      // The enumerator may refuse a checkpoint only while a reader is about to fail.
      if (!failureAnnounced) {
        throw refusal;
      }
    }
  }

  private void complete() throws Exception {
    lastCompleted = pending.removeFirst();
    log.commit(source.complete(lastCompleted, () -> random.nextInt(4) > 0), random);
  }
}
