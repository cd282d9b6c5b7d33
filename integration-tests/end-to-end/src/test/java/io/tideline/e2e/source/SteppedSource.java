package io.tideline.e2e.source;

import io.tideline.source.TidbSource;
import io.tideline.source.enumerator.EnumeratorCheckpoint;
import io.tideline.source.enumerator.EnumeratorState;
import io.tideline.source.event.FeedEvent;
import io.tideline.source.settings.SourceSettings;
import io.tideline.source.split.FeedSplit;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.BiFunction;
import org.apache.flink.api.connector.source.ReaderInfo;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.metrics.groups.UnregisteredMetricsGroup;
import org.awaitility.Awaitility;

/** The real enumerator and two real readers, with the test in Flink's place to order each step. */
final class SteppedSource implements AutoCloseable {
  static final int READERS = 2;

  record Checkpoint(long id, EnumeratorState enumerator, List<List<FeedSplit>> readers) {}

  final List<FeedEvent> emitted = new ArrayList<>();

  /** What the enumerator has sent to any reader. */
  final List<SourceEvent> sent = new ArrayList<>();

  private final SplitEnumerator<FeedSplit, EnumeratorCheckpoint> enumerator;
  private final List<SourceReader<FeedEvent, FeedSplit>> readers = new ArrayList<>();
  private final Map<Integer, ReaderInfo> registered = new HashMap<>();
  private final Queue<Runnable> mail = new ConcurrentLinkedQueue<>();
  private long checkpointId;

  /**
   * @param from null for a start without state
   */
  SteppedSource(SourceSettings settings, Checkpoint from) throws Exception {
    TidbSource source = new TidbSource(settings);
    enumerator =
        from == null
            ? source.createEnumerator(enumeratorContext())
            : source.restoreEnumerator(enumeratorContext(), from.enumerator);
    enumerator.start();
    for (int subtask = 0; subtask < READERS; subtask++) {
      readers.add(source.createReader(readerContext(subtask)));
      List<FeedSplit> splits = from == null ? List.of() : from.readers.get(subtask);
      registered.put(subtask, ReaderInfo.createReaderInfo(subtask, "host", splits));
      enumerator.addReader(subtask);
    }
  }

  void tellEnumerator(int subtask, SourceEvent event) {
    enumerator.handleSourceEvent(subtask, event);
  }

  /** Passes events on, and polls no reader. */
  void deliverUntil(Callable<Boolean> condition) {
    Awaitility.await()
        .dontCatchUncaughtExceptions()
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(10))
        .atMost(Duration.ofSeconds(30))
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

  void poll() throws Exception {
    ReaderOutput<FeedEvent> output =
        proxy(ReaderOutput.class, (method, given) -> emitted.add((FeedEvent) given[0]));
    for (SourceReader<FeedEvent, FeedSplit> reader : readers) {
      while (reader.pollNext(output) == InputStatus.MORE_AVAILABLE) {
        deliver();
      }
    }
    deliver();
  }

  /** The enumerator's part comes first, and what it has sent by then is ahead of the barrier. */
  Checkpoint checkpoint() throws Exception {
    long id = ++checkpointId;
    EnumeratorState state = (EnumeratorState) enumerator.snapshotState(id);
    return new Checkpoint(id, state, readers.stream().map(one -> one.snapshotState(id)).toList());
  }

  void complete(Checkpoint checkpoint) throws Exception {
    enumerator.notifyCheckpointComplete(checkpoint.id);
    for (SourceReader<FeedEvent, FeedSplit> reader : readers) {
      reader.notifyCheckpointComplete(checkpoint.id);
    }
    deliver();
  }

  @Override
  public void close() throws Exception {
    enumerator.close();
    for (SourceReader<FeedEvent, FeedSplit> reader : readers) {
      reader.close();
    }
  }

  private void deliver() {
    for (Runnable next = mail.poll(); next != null; next = mail.poll()) {
      next.run();
    }
  }

  private SplitEnumeratorContext<FeedSplit> enumeratorContext() {
    return proxy(
        SplitEnumeratorContext.class,
        (method, given) ->
            switch (method) {
              case "currentParallelism" -> READERS;
              case "registeredReaders" -> registered;
              case "runInCoordinatorThread" -> mail.add((Runnable) given[0]);
              case "sendEventToSourceReader" -> {
                readers.get((Integer) given[0]).handleSourceEvents((SourceEvent) given[1]);
                yield sent.add((SourceEvent) given[1]);
              }
              default -> throw new UnsupportedOperationException(method);
            });
  }

  private SourceReaderContext readerContext(int subtask) {
    return proxy(
        SourceReaderContext.class,
        (method, given) ->
            switch (method) {
              case "currentParallelism" -> READERS;
              case "getIndexOfSubtask" -> subtask;
              case "getConfiguration" -> new Configuration();
              case "metricGroup" -> UnregisteredMetricsGroup.createSourceReaderMetricGroup();
              case "sendSourceEventToCoordinator" ->
                  mail.add(() -> tellEnumerator(subtask, (SourceEvent) given[0]));
              default -> throw new UnsupportedOperationException(method);
            });
  }

  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
  private static <T> T proxy(Class<?> type, BiFunction<String, Object[], Object> answer) {
    return (T)
        Proxy.newProxyInstance(
            type.getClassLoader(),
            new Class<?>[] {type},
            (proxy, method, given) -> answer.apply(method.getName(), given));
  }
}
