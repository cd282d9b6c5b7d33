package io.tideline.e2e.source;

import static org.apache.flink.core.io.SimpleVersionedSerialization.readVersionAndDeSerialize;
import static org.apache.flink.core.io.SimpleVersionedSerialization.writeVersionAndSerialize;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.source.TidbSource;
import io.tideline.source.enumerator.EnumeratorCheckpoint;
import io.tideline.source.enumerator.EnumeratorState;
import io.tideline.source.event.FeedEvent;
import io.tideline.source.split.FeedSplit;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Queue;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.BooleanSupplier;
import org.apache.flink.api.connector.source.ReaderInfo;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.util.function.RunnableWithException;
import org.apache.flink.util.function.ThrowingRunnable;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/**
 * The real enumerator and real readers, with the test in Flink's place. Nothing passes between them
 * until the test takes a step, so it can order the steps in any way that Flink could. An instance
 * lasts as long as its enumerator does: a global failover or a rescale makes a new one.
 */
final class SteppedSource implements AutoCloseable {
  /**
   * @param readers each one's splits, added as the barrier reaches it
   */
  record Checkpoint(long id, EnumeratorState enumerator, Map<Integer, List<FeedSplit>> readers) {}

  /** What any reader has emitted, whether or not a checkpoint came to hold it. */
  final List<FeedEvent> emitted = new ArrayList<>();

  /** What the enumerator has sent to any reader. */
  final List<SourceEvent> sent = new ArrayList<>();

  /** The running readers, by subtask. */
  final Map<Integer, SteppedTask> tasks = new TreeMap<>();

  /** Flink's, for the readers that start later. */
  final Configuration configuration = new Configuration();

  final int parallelism;

  private final TidbSource source;
  private final SplitEnumerator<FeedSplit, EnumeratorCheckpoint> enumerator;
  private final Map<Integer, ReaderInfo> registered = new HashMap<>();

  /** Work for the coordinator thread, some of it from the enumerator's own threads. */
  private final Queue<RunnableWithException> mail = new ConcurrentLinkedQueue<>();

  /** The splits of the readers that have yet to start. */
  private final Map<Integer, List<FeedSplit>> unstarted = new TreeMap<>();

  /** By checkpoint, the records just ahead of its barrier, until it or a later one completes. */
  private final NavigableMap<Long, List<FeedEvent>> uncommitted = new TreeMap<>();

  private final Set<Long> aborted = new HashSet<>();
  private long checkpointId;

  /**
   * Starts the enumerator. The readers start in later steps.
   *
   * @param from null for a start without state
   */
  SteppedSource(TidbSource source, int parallelism, Checkpoint from) {
    this.source = source;
    this.parallelism = parallelism;
    checkpointId = from == null ? 0 : from.id;
    enumerator =
        from == null
            ? source.createEnumerator(enumeratorContext())
            : source.restoreEnumerator(enumeratorContext(), from.enumerator);
    enumerator.start();
    handOut(from);
  }

  /** The steps that could come next, checkpoints and failures aside. */
  List<RunnableWithException> possibleSteps() {
    List<RunnableWithException> steps = possibleDeliveries();
    for (SteppedTask task : tasks.values()) {
      if (task.isAvailable()) {
        steps.add(() -> task.poll(emitted::add));
      }
    }
    return steps;
  }

  /**
   * Takes the enumerator's part of a checkpoint. What it has sent by then is ahead of the barrier
   * in every reader, and what it sends later is behind.
   */
  Checkpoint trigger() throws Exception {
    long id = ++checkpointId;
    EnumeratorCheckpoint state =
        stored(source.getEnumeratorCheckpointSerializer(), enumerator.snapshotState(id));
    Checkpoint checkpoint = new Checkpoint(id, (EnumeratorState) state, new TreeMap<>());
    tasks.forEach((subtask, task) -> task.inbox.add(() -> passBarrier(checkpoint, subtask)));
    return checkpoint;
  }

  /** The readers that its barrier has not reached will skip it. */
  void abort(Checkpoint checkpoint) {
    aborted.add(checkpoint.id);
  }

  /**
   * Completes a checkpoint that all readers have taken, and returns the records that it commits.
   *
   * @param notifies asked for the enumerator and for each reader; false loses its notification
   */
  List<FeedEvent> complete(Checkpoint checkpoint, BooleanSupplier notifies) {
    if (notifies.getAsBoolean()) {
      mail.add(() -> enumerator.notifyCheckpointComplete(checkpoint.id));
    }
    for (SteppedTask task : tasks.values()) {
      if (notifies.getAsBoolean()) {
        task.notifications.add(checkpoint.id);
      }
    }
    Map<Long, List<FeedEvent>> covered = uncommitted.headMap(checkpoint.id, true);
    List<FeedEvent> committed = covered.values().stream().flatMap(List::stream).toList();
    covered.clear();
    return committed;
  }

  /** Ends one reader, with all that is on its way to it or from it. The others go on. */
  void failTask(int subtask) throws Exception {
    registered.remove(subtask);
    tasks.remove(subtask).reader.close();
  }

  /** Takes all readers back to a checkpoint, as a task's failure does. The enumerator goes on. */
  void restartTasks(Checkpoint from) {
    closeTasks();
    uncommitted.clear();
    for (int subtask = 0; subtask < parallelism; subtask++) {
      enumerator.addSplitsBack(List.of(), subtask);
    }
    handOut(from);
  }

  @Override
  public void close() throws Exception {
    closeTasks();
    enumerator.close();
  }

  // The methods below take many steps at once, in their usual order.

  void startTasks() {
    List.copyOf(unstarted.keySet()).forEach(this::startTask);
  }

  /** Starts readers and passes events on, but polls no reader. */
  void deliver() throws Exception {
    for (var steps = possibleDeliveries(); !steps.isEmpty(); steps = possibleDeliveries()) {
      steps.get(0).run();
    }
  }

  void deliverUntil(Callable<Boolean> condition) {
    patiently()
        .until(
            () -> {
              deliver();
              return condition.call();
            });
  }

  /** Runs as a job does. */
  void runUntil(Callable<Boolean> condition) {
    deliverUntil(
        () -> {
          poll();
          complete(checkpoint());
          return condition.call();
        });
  }

  /** Polls each reader until it has nothing more. */
  void poll() throws Exception {
    for (SteppedTask task : tasks.values()) {
      while (task.poll(emitted::add)) {
        deliver();
      }
    }
    deliver();
  }

  /** A checkpoint that all have taken, and that is not complete yet. */
  Checkpoint checkpoint() throws Exception {
    Checkpoint checkpoint = trigger();
    for (SteppedTask task : tasks.values()) {
      while (!task.inbox.isEmpty()) {
        task.inbox.remove().run();
      }
    }
    return checkpoint;
  }

  void complete(Checkpoint checkpoint) throws Exception {
    complete(checkpoint, () -> true);
    deliver();
  }

  /** Waits on the calling thread, which stands in for all of Flink's. */
  static ConditionFactory patiently() {
    return Awaitility.await()
        .dontCatchUncaughtExceptions()
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(2))
        .atMost(Duration.ofSeconds(60));
  }

  private List<RunnableWithException> possibleDeliveries() {
    List<RunnableWithException> steps = new ArrayList<>();
    unstarted.keySet().forEach(subtask -> steps.add(() -> startTask(subtask)));
    tasks.forEach(
        (subtask, task) -> {
          if (!task.inbox.isEmpty()) {
            steps.add(() -> task.inbox.remove().run());
          }
          if (!task.outbox.isEmpty()) {
            steps.add(() -> enumerator.handleSourceEvent(subtask, task.outbox.remove()));
          }
          for (Long id : task.notifications) {
            steps.add(
                () -> {
                  task.notifications.remove(id);
                  task.reader.notifyCheckpointComplete(id);
                });
          }
        });
    if (!mail.isEmpty()) {
      steps.add(() -> mail.remove().run());
    }
    return steps;
  }

  /** All at once, since each waits for its connections to go quiet. */
  private void closeTasks() {
    List<CompletableFuture<Void>> closing =
        tasks.values().stream()
            .map(
                task ->
                    CompletableFuture.runAsync(
                        ThrowingRunnable.unchecked(task.reader::close),
                        work -> new Thread(work).start()))
            .toList();
    tasks.clear();
    registered.clear();
    closing.forEach(CompletableFuture::join);
  }

  /** Each reader gets its own splits back, unless the parallelism has changed. */
  private void handOut(Checkpoint from) {
    for (int subtask = 0; subtask < parallelism; subtask++) {
      unstarted.put(subtask, new ArrayList<>());
    }
    if (from == null) {
      return;
    }
    if (from.readers.size() == parallelism) {
      unstarted.putAll(from.readers);
      return;
    }
    List<FeedSplit> all = from.readers.values().stream().flatMap(List::stream).toList();
    for (int i = 0; i < all.size(); i++) {
      unstarted.get(i % parallelism).add(all.get(i));
    }
  }

  /** What a reader sends as it starts arrives before Flink takes its task as running. */
  private void startTask(int subtask) {
    SteppedTask task =
        new SteppedTask(source, subtask, parallelism, unstarted.remove(subtask), configuration);
    tasks.put(subtask, task);
    registered.put(subtask, new ReaderInfo(subtask, "host"));
    enumerator.addReader(subtask);
    while (!task.outbox.isEmpty()) {
      enumerator.handleSourceEvent(subtask, task.outbox.remove());
    }
  }

  private void passBarrier(Checkpoint checkpoint, int subtask) throws IOException {
    if (aborted.contains(checkpoint.id)) {
      return;
    }
    SteppedTask task = tasks.get(subtask);
    List<FeedSplit> splits = new ArrayList<>();
    for (FeedSplit split : task.reader.snapshotState(checkpoint.id)) {
      splits.add(stored(source.getSplitSerializer(), split));
    }
    checkpoint.readers.put(subtask, splits);
    uncommitted.computeIfAbsent(checkpoint.id, id -> new ArrayList<>()).addAll(task.takeRecords());
  }

  private SplitEnumeratorContext<FeedSplit> enumeratorContext() {
    return SteppedTask.proxy(
        SplitEnumeratorContext.class,
        (method, given) ->
            switch (method) {
              case "currentParallelism" -> parallelism;
              case "registeredReaders" -> registered;
              case "runInCoordinatorThread" -> mail.add(((Runnable) given[0])::run);
              case "sendEventToSourceReader" -> {
                SteppedTask task = tasks.get((Integer) given[0]);
                assertThat(task).as("the running reader that an event is for").isNotNull();
                task.receive((SourceEvent) given[1]);
                yield sent.add((SourceEvent) given[1]);
              }
              default -> throw new UnsupportedOperationException(method);
            });
  }

  /** What a restore would read back. */
  private static <T> T stored(SimpleVersionedSerializer<T> format, T state) throws IOException {
    return readVersionAndDeSerialize(format, writeVersionAndSerialize(format, state));
  }
}
