package io.tideline.bench;

import io.tideline.bench.feed.Rows;
import io.tideline.bench.feed.Workload;
import io.tideline.demo.Workspace;
import io.tideline.harness.kafka.KafkaBroker;
import java.io.IOException;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** What all runs share: the broker, the rows, and each contender's JVM with its compiled code. */
final class Arena implements AutoCloseable {
  final Workspace workspace;
  final KafkaBroker kafka;
  private final List<String> jvmOptions;
  private final Map<Contender.Kind, Contender> contenders = new EnumMap<>(Contender.Kind.class);
  private final Map<Workload, Rows> rows = new EnumMap<>(Workload.class);

  /** The mean size of Tideline's messages of sysbench rows, once it has sent some. */
  int messageBytes;

  Arena(Workspace workspace, List<String> jvmOptions) throws IOException {
    this.workspace = workspace;
    this.jvmOptions = jvmOptions;
    kafka = KafkaBroker.start(workspace.dir().resolve("kafka"));
  }

  Rows rows(Workload workload) {
    return rows.computeIfAbsent(workload, Rows::new);
  }

  synchronized Contender contender(Contender.Kind kind) throws IOException {
    Contender contender = contenders.get(kind);
    if (contender == null) {
      contender = new Contender(kind, workspace, jvmOptions);
      contenders.put(kind, contender);
    }
    return contender;
  }

  /** Its next run gets a new JVM. */
  synchronized void discard(Contender.Kind kind) {
    Contender contender = contenders.remove(kind);
    if (contender != null) {
      contender.close();
    }
  }

  @Override
  public synchronized void close() throws IOException {
    contenders.values().forEach(Contender::close);
    kafka.close();
    workspace.deleteAllButLogs();
  }
}
