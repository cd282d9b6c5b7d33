package io.tideline.iceberg.write;

import io.tideline.core.destination.DestinationException;
import io.tideline.core.destination.Feed;
import io.tideline.core.destination.SendMetrics;
import io.tideline.iceberg.backlog.Backlog;
import io.tideline.iceberg.config.IcebergSettings;
import io.tideline.iceberg.publish.Context;
import io.tideline.iceberg.publish.Round;
import io.tideline.iceberg.upkeep.Upkeep;
import io.tideline.tikv.Threads;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.api.common.operators.MailboxExecutor;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;
import org.apache.flink.runtime.state.VoidNamespace;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.runtime.tasks.StreamTask;
import org.apache.flink.util.ExceptionUtils;

/**
 * What a subtask's backlogs and their worker threads need of Flink.
 *
 * @param stored the names that the restored state has
 * @param memory as in {@link Context}
 */
record Subtask(
    Feed feed,
    IcebergSettings settings,
    Backlog.Store store,
    List<String> stored,
    Predicate<String> owns,
    MailboxExecutor mailbox,
    long memory,
    MetricGroup metrics) {
  /** Eight threads with three buffers each then take at most half of a slot's heap. */
  private static final int SHARES_OF_HEAP = 48;

  private static final long LEAST_MEMORY = 2 << 20;
  private static final long MOST_MEMORY = 64 << 20;

  static Subtask of(AbstractStreamOperator<?> operator, Feed feed, IcebergSettings settings) {
    ClassLoader job = operator.getUserCodeClassloader();
    operator
        .getRuntimeContext()
        .registerUserCodeClassLoaderReleaseHookIfAbsent("iceberg", () -> Leftovers.release(job));
    Backlog.Store store = Backlog.Store.of(operator.getKeyedStateStore(), operator::setCurrentKey);
    List<String> names;
    try (Stream<String> keys =
        operator
            .<String>getKeyedStateBackend()
            .getKeys(Backlog.Store.EXTENT, VoidNamespace.INSTANCE)) {
      names = keys.toList();
    }
    StreamTask<?, ?> task = operator.getContainingTask();
    TaskInfo info = operator.getRuntimeContext().getTaskInfo();
    int slots =
        task.getEnvironment()
            .getTaskManagerInfo()
            .getConfiguration()
            .get(TaskManagerOptions.NUM_TASK_SLOTS);
    long share = Runtime.getRuntime().maxMemory() / slots / SHARES_OF_HEAP;
    return new Subtask(
        feed,
        settings,
        store,
        names,
        name ->
            KeyGroupRangeAssignment.assignKeyToParallelOperator(
                    name, info.getMaxNumberOfParallelSubtasks(), info.getNumberOfParallelSubtasks())
                == info.getIndexOfThisSubtask(),
        task.getMailboxExecutorFactory()
            .createExecutor(operator.getOperatorConfig().getChainIndex()),
        Math.max(LEAST_MEMORY, Math.min(share, MOST_MEMORY)),
        operator.getMetricGroup());
  }

  /** Connects to the catalog. */
  Context open() {
    try {
      return new Context(
          feed,
          settings,
          settings.catalog().open(),
          new Upkeep(settings),
          Executors.newFixedThreadPool(Round.MOST_PARTS, Threads.named("iceberg-load")),
          memory,
          new LongAdder(),
          new SendMetrics(metrics));
    } catch (DestinationException e) {
      throw feed.listener().noting(e.forFlink());
    }
  }

  /** For a worker. */
  <T> T call(Callable<T> onTaskThread) throws ExecutionException, InterruptedException {
    return mailbox.submit(onTaskThread, "use an Iceberg backlog").get();
  }

  /** For a worker. */
  void fail(Context context, Throwable failure) {
    Throwable cause = ExceptionUtils.stripExecutionException(failure);
    mailbox.execute(
        () -> {
          throw feed.listener()
              .noting(
                  cause instanceof SuppressRestartsException permanent
                      ? permanent
                      : context.lake().explained(cause).forFlink());
        },
        "fail for an Iceberg round");
  }
}
