package io.tideline.demo.soak;

import io.tideline.demo.Workspace;
import io.tideline.harness.destination.DestinationUnderTest;
import io.tideline.harness.flink.StandaloneFlink;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;

/**
 * The shared servers, and the faults that strike several seeds at once. A seed that has suffered
 * such a fault from a neighbour does not cause it again, or the servers would hardly ever be up.
 */
final class Rig {
  final Workspace workspace;
  final DestinationUnderTest destination;
  final StandaloneFlink flink;
  final String jarId;
  final long heapBytes;

  private final Map<BankFeed, History> feeds = new ConcurrentHashMap<>();
  private final Object destinationTurn = new Object();
  private final Object flinkTurn = new Object();
  private final ReadWriteLock jobManager = new ReentrantReadWriteLock(/* fair= */ true);

  Rig(
      Workspace workspace,
      DestinationUnderTest destination,
      StandaloneFlink flink,
      String jarId,
      long heapBytes) {
    this.heapBytes = heapBytes;
    this.workspace = workspace;
    this.destination = destination;
    this.flink = flink;
    this.jarId = jarId;
  }

  void join(BankFeed feed, History history) {
    feeds.put(feed, history);
  }

  void leave(BankFeed feed) {
    feeds.remove(feed);
  }

  /** A new feed is refused during an outage, and a reader would fail. A resume is not refused. */
  <T> T whileDestinationIsUp(Callable<T> action) throws Exception {
    synchronized (destinationTurn) {
      return action.call();
    }
  }

  /** Makes sure that a seed has been through so many outages. */
  void stopDestination(History of, int times, int millis) throws IOException, InterruptedException {
    synchronized (destinationTurn) {
      if (of.count(Fault.DESTINATION_DOWN) < times) {
        feeds
            .values()
            .forEach(
                history ->
                    history.add(Fault.DESTINATION_DOWN, "for " + millis + " ms and its start"));
        destination.stop();
        try {
          Thread.sleep(millis);
        } finally {
          destination.restart();
        }
      }
    }
  }

  /** For a step that talks to Flink: a new JobManager would not know of its request. */
  void withJobManager(Loop.Step step) throws Exception {
    jobManager.readLock().lock();
    try {
      step.run();
    } finally {
      jobManager.readLock().unlock();
    }
  }

  /** Makes sure that a seed has lost so many JobManagers. */
  void killJobManager(History of, int times) throws IOException {
    jobManager.writeLock().lock();
    try {
      if (of.count(Fault.KILL_JOB_MANAGER) < times) {
        Map<BankFeed, History> struck = Map.copyOf(feeds);
        struck.values().forEach(history -> history.add(Fault.KILL_JOB_MANAGER, ""));
        flink.replaceJobManager(struck.keySet().stream().map(BankFeed::job).toArray(String[]::new));
      }
    } finally {
      jobManager.writeLock().unlock();
    }
  }

  /** Makes sure that a feed has lost so many TaskManagers. */
  void killTaskManager(BankFeed of, History history, int times, int choice) throws IOException {
    synchronized (flinkTurn) {
      while (history.count(Fault.KILL) < times) {
        List<String> hosts = of.awaitTaskManagers();
        String victim = hosts.get(choice % hosts.size());
        List<History> struck = new ArrayList<>(List.of(history));
        feeds.forEach(
            (feed, theirs) -> {
              if (!feed.equals(of) && feed.taskManagers().contains(victim)) {
                struck.add(theirs);
              }
            });
        if (flink.killTaskManager(victim)) {
          struck.forEach(one -> one.add(Fault.KILL, victim));
          flink.startTaskManager();
        }
      }
    }
  }
}
