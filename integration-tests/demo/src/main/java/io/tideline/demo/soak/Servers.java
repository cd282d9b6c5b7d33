package io.tideline.demo.soak;

import io.tideline.demo.Workspace;
import io.tideline.harness.destination.DestinationUnderTest;
import io.tideline.harness.flink.StandaloneFlink;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;
import org.slf4j.LoggerFactory;

/** Starts the destination and the Flink that all seeds share, and stops as much as has started. */
final class Servers {
  /** Small, so that a transaction can be larger. */
  private static final int HEAP_MIB = 128;

  private static final int HEAP_MIB_PER_FEED = 64;

  private final Workspace workspace;
  private final Deque<AutoCloseable> started = new ConcurrentLinkedDeque<>();

  Servers(Workspace workspace) {
    this.workspace = workspace;
    started.push(workspace::deleteAllButLogs);
  }

  synchronized DestinationUnderTest open(SinkUriFlag.Opener opener) throws IOException {
    return keep(opener.open(workspace.dir()));
  }

  synchronized Rig start(DestinationUnderTest destination, int feeds, boolean kill)
      throws IOException {
    Path jobJar = destination.jobJar(workspace.root());
    // RocksDB names its log after its directory's whole path, which must fit in a file name.
    Path shortPath = Files.createTempDirectory("tideline-soak");
    started.push(() -> workspace.deleteAllButLogs(shortPath));
    int heapMib = HEAP_MIB + feeds * HEAP_MIB_PER_FEED;
    StandaloneFlink.Builder builder =
        StandaloneFlink.builder(workspace.dir(), workspace.flinkJars())
            // Loaded once for all jobs, which makes a resume cost a fraction.
            .library(jobJar)
            .heapMib(heapMib)
            .slots(feeds * BankFeed.MAX_PARALLELISM)
            .config("taskmanager.load-balance.mode", "SLOTS")
            .config("taskmanager.memory.network.min", "128m")
            .config("taskmanager.memory.network.max", "128m")
            .config("taskmanager.memory.managed.size", 32 * feeds * BankFeed.MAX_PARALLELISM + "m")
            .config("state.backend.rocksdb.localdir", shortPath.toString())
            .config("state.backend.rocksdb.log.dir", shortPath.toString())
            .config("web.refresh-interval", "100ms")
            // The next JobManager finds the jar there.
            .config("web.upload.dir", workspace.dir().toString());
    StandaloneFlink flink = keep((kill ? builder.highAvailability() : builder).start());
    if (kill) {
      flink.startTaskManager();
    }
    return new Rig(
        workspace,
        destination,
        flink,
        flink.rest().upload(flink.manifestOf(jobJar)),
        (long) heapMib << 20);
  }

  synchronized void close() {
    while (!started.isEmpty()) {
      try {
        started.pop().close();
      } catch (Exception | AssertionError e) {
        LoggerFactory.getLogger(Servers.class).warn("A server did not stop cleanly.", e);
      }
    }
  }

  private <T extends AutoCloseable> T keep(T server) {
    started.push(server);
    return server;
  }
}
