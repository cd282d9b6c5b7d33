package io.tideline.bench;

import io.tideline.bench.feed.Rows;
import io.tideline.bench.feed.Workload;
import io.tideline.demo.Workspace;
import io.tideline.harness.Loopback;
import io.tideline.harness.kafka.KafkaBroker;
import io.tideline.harness.mysql.MysqlServer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What all runs share: the servers, the rows, and each contender's JVM with its compiled code. */
final class Arena implements AutoCloseable {
  final Workspace workspace;

  private final List<String> jvmOptions;
  private final Map<Contender.Kind, Contender> contenders = new EnumMap<>(Contender.Kind.class);
  private final Map<Workload, Rows> rows = new EnumMap<>(Workload.class);

  private final int rpcPort = Loopback.freePort();
  private @Nullable KafkaBroker kafka;
  private @Nullable MysqlServer mysql;

  /** The mean size of Tideline's messages of sysbench rows, once it has sent some. */
  int messageBytes;

  Arena(Workspace workspace, List<String> jvmOptions) throws IOException {
    this.workspace = workspace;
    this.jvmOptions = jvmOptions;
  }

  synchronized KafkaBroker kafka() throws IOException {
    if (kafka == null) {
      kafka = KafkaBroker.start(workspace.dir().resolve("kafka"));
    }
    return kafka;
  }

  /** With room for all the rows, and each commit flushed to the redo log. */
  synchronized MysqlServer startMysql(Path program) throws IOException {
    mysql =
        MysqlServer.start(
            program,
            "--innodb-buffer-pool-size=2G",
            "--innodb-log-file-size=1G",
            "--innodb-flush-log-at-trx-commit=1");
    return mysql;
  }

  Rows rows(Workload workload) {
    return rows.computeIfAbsent(workload, Rows::new);
  }

  synchronized Contender contender(Contender.Kind kind) throws IOException {
    Contender contender = contenders.get(kind);
    if (contender == null) {
      contender = new Contender(kind, workspace, jvmOptions, rpcPort);
      contenders.put(kind, contender);
    }
    return contender;
  }

  /** One more TaskManager for the {@link Contender.Kind#JOB_MANAGER}. The caller closes it. */
  Contender startSlot() throws IOException {
    return new Contender(Contender.Kind.SLOT, workspace, jvmOptions, rpcPort);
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
    if (kafka != null) {
      kafka.close();
    }
    if (mysql != null) {
      mysql.close();
    }
    workspace.deleteAllButLogs();
  }
}
