package io.tideline.e2e.source;

import io.tideline.source.TidbSource;
import io.tideline.source.event.FeedEvent;
import io.tideline.source.split.FeedSplit;
import io.tideline.source.transport.Transport;
import java.lang.reflect.Proxy;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.metrics.groups.UnregisteredMetricsGroup;
import org.apache.flink.util.InstantiationUtil;
import org.apache.flink.util.function.RunnableWithException;

/** One attempt of one real reader, with the queues that Flink keeps around it. */
final class SteppedTask {
  final SourceReader<FeedEvent, FeedSplit> reader;

  /** The enumerator's events and the checkpoint barriers, which keep their order. */
  final Queue<RunnableWithException> inbox = new ArrayDeque<>();

  /** Events on their way to the enumerator. */
  final Queue<SourceEvent> outbox = new ArrayDeque<>();

  /** The completed checkpoints that the reader has yet to hear of. */
  final List<Long> notifications = new ArrayList<>();

  private CompletableFuture<Void> available = CompletableFuture.completedFuture(null);
  private final List<FeedEvent> sinceBarrier = new ArrayList<>();

  SteppedTask(
      TidbSource source,
      int subtask,
      int parallelism,
      List<FeedSplit> restored,
      Configuration configuration) {
    reader =
        source.createReader(
            proxy(
                SourceReaderContext.class,
                (method, given) ->
                    switch (method) {
                      case "currentParallelism" -> parallelism;
                      case "getIndexOfSubtask" -> subtask;
                      case "getConfiguration" -> configuration;
                      case "metricGroup" ->
                          UnregisteredMetricsGroup.createSourceReaderMetricGroup();
                      case "sendSourceEventToCoordinator" -> outbox.add((SourceEvent) given[0]);
                      default -> throw new UnsupportedOperationException(method);
                    }));
    reader.addSplits(restored);
    reader.start();
  }

  /** Whether Flink would poll the reader now. If it forgets to ask for that, the feed stalls. */
  boolean isAvailable() {
    return available.isDone();
  }

  /** Returns whether the reader has more. */
  boolean poll(Consumer<FeedEvent> listener) throws Exception {
    InputStatus status =
        reader.pollNext(
            proxy(
                ReaderOutput.class,
                (method, given) -> {
                  if (method.endsWith("OutputForSplit")) {
                    return null;
                  }
                  listener.accept((FeedEvent) given[0]);
                  return sinceBarrier.add((FeedEvent) given[0]);
                }));
    boolean more = status == InputStatus.MORE_AVAILABLE;
    if (!more) {
      available = reader.isAvailable();
    }
    return more;
  }

  /** The event is serialized on its way, so that the reader shares nothing with its sender. */
  void receive(SourceEvent event) {
    inbox.add(() -> reader.handleSourceEvents(InstantiationUtil.clone(event)));
  }

  /** Acts as a reader that has met an error: it says so, and emits nothing more. */
  void announceFailure() {
    outbox.add(new Transport.Failing());
    available = new CompletableFuture<>();
  }

  /** What the reader has emitted since the last call. */
  List<FeedEvent> takeRecords() {
    List<FeedEvent> taken = List.copyOf(sinceBarrier);
    sinceBarrier.clear();
    return taken;
  }

  /** Implements one of Flink's wide interfaces by the names of the few methods in use. */
  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
  static <T> T proxy(Class<?> type, BiFunction<String, Object[], Object> answer) {
    return (T)
        Proxy.newProxyInstance(
            type.getClassLoader(),
            new Class<?>[] {type},
            (proxy, method, given) -> answer.apply(method.getName(), given));
  }
}
