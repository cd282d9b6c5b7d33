package io.tideline.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tideline.bench.contender.FileLimitMain;
import io.tideline.bench.contender.LimitMain;
import io.tideline.bench.contender.Orders;
import io.tideline.demo.Workspace;
import io.tideline.harness.Loopback;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A contender's JVM, which runs one feed after another and dies with this one. */
final class Contender implements AutoCloseable {
  enum Kind {
    TIDELINE,
    TIDELINE_MYSQL,
    TIDELINE_ICEBERG,
    PEER,
    ICEBERG_PEER,
    LIMIT,
    FILE_LIMIT,
    /** Runs Tideline's jobs on {@link #SLOT}s. */
    JOB_MANAGER,
    /** A TaskManager with one slot. */
    SLOT
  }

  static final class EndedException extends IllegalStateException {
    private static final long serialVersionUID = 1L;

    EndedException(Path log) {
      super("A contender has ended; see " + log);
    }
  }

  static final int HEAP_GIB = 2;

  /** Where its Flink cluster listens, if it has one. */
  final int restPort = Loopback.freePort();

  private final Process process;
  private final Writer orders;
  private final BufferedReader replies;
  private final Path log;

  /** Their folders in /proc. A JVM that is up has at least two. */
  private final Set<Path> compilers = new CopyOnWriteArraySet<>();

  private final long heapGib;

  /**
   * @param rpcPort where the {@link Kind#JOB_MANAGER} listens
   */
  Contender(Kind kind, Workspace workspace, List<String> jvmOptions, int rpcPort)
      throws IOException {
    heapGib = kind == Kind.SLOT || kind == Kind.JOB_MANAGER ? 1 : HEAP_GIB;
    log =
        workspace
            .logs()
            .resolve(
                kind.name().toLowerCase(Locale.ROOT)
                    + (kind == Kind.SLOT ? "-" + restPort : "")
                    + ".log");
    List<String> command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xms" + heapGib + "g",
                "-Xmx" + heapGib + "g",
                "-XX:+UseG1GC",
                "-XX:+AlwaysPreTouch",
                "-XX:-UseDynamicNumberOfCompilerThreads",
                "-XX:+DisplayVMOutputToStderr",
                "--add-opens=java.base/java.util=ALL-UNNAMED",
                "--add-opens=java.base/java.lang=ALL-UNNAMED",
                "--add-opens=java.base/java.nio=ALL-UNNAMED",
                "-Duser.timezone=UTC",
                "-Djava.io.tmpdir=" + Files.createDirectories(workspace.dir().resolve("tmp")),
                "-Dlog.file=" + log));
    command.addAll(jvmOptions);
    command.addAll(program(kind, workspace));
    command.addAll(List.of(Integer.toString(restPort), Integer.toString(rpcPort)));
    process =
        new ProcessBuilder(command)
            .redirectError(ProcessBuilder.Redirect.appendTo(log.toFile()))
            .start();
    orders = process.outputWriter(UTF_8);
    replies = process.inputReader(UTF_8);
  }

  void startFeed(List<String> words) throws IOException {
    orders.write(String.join("\t", words) + "\n");
    orders.flush();
  }

  void stopFeed() throws IOException {
    startFeed(List.of());
    for (String line = ""; line != null && !line.equals("stopped"); ) {
      line = replies.readLine();
    }
  }

  /** Of all its threads: the compiler, the collector and RocksDB too. */
  double cpuSeconds() {
    return process.info().totalCpuDuration().orElseThrow(this::ended).toNanos() / 1e9;
  }

  /** The part of that which went into compiling. */
  double compilerSeconds() {
    try {
      if (compilers.size() < 2) {
        findCompilers();
      }
      long nanos = 0;
      for (Path thread : compilers) {
        nanos += Long.parseLong(Files.readString(thread.resolve("schedstat")).split(" ", 2)[0]);
      }
      return nanos / 1e9;
    } catch (IOException e) {
      throw ended();
    }
  }

  void requireAlive() {
    if (!process.isAlive()) {
      throw ended();
    }
  }

  /** The heap that a collection leaves, and all that is resident outside the heap. */
  long usedBytes() throws IOException {
    startFeed(List.of(Orders.COLLECT));
    String live = replies.readLine();
    if (live == null) {
      throw ended();
    }
    return Long.parseLong(live) + statusBytes("VmRSS:") - (heapGib << 30);
  }

  long peakResidentBytes() throws IOException {
    return statusBytes("VmHWM:");
  }

  @Override
  public void close() {
    process.destroy();
    process.onExit().join();
  }

  private long statusBytes(String field) throws IOException {
    return Files.readAllLines(proc("status")).stream()
        .filter(line -> line.startsWith(field))
        .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")) << 10)
        .findAny()
        .orElseThrow(this::ended);
  }

  private void findCompilers() throws IOException {
    try (DirectoryStream<Path> threads = Files.newDirectoryStream(proc("task"))) {
      for (Path thread : threads) {
        try {
          if (Files.readString(thread.resolve("comm")).contains("CompilerThre")) {
            compilers.add(thread);
          }
        } catch (IOException gone) {
          // A thread that has just ended, which a compiler's never does.
        }
      }
    }
  }

  private Path proc(String name) {
    return Path.of("/proc", Long.toString(process.pid()), name);
  }

  private EndedException ended() {
    return new EndedException(log);
  }

  private static List<String> program(Kind kind, Workspace workspace) {
    Path modules = workspace.root().resolve("integration-tests");
    Path bench = modules.resolve("bench/target");
    return switch (kind) {
      case TIDELINE -> onFlink(workspace, "TidelineMain", workspace.jobJar());
      case JOB_MANAGER -> onFlink(workspace, "JobManagerMain", workspace.jobJar());
      case SLOT -> onFlink(workspace, "SlotMain", workspace.jobJar());
      case TIDELINE_MYSQL ->
          onFlink(
              workspace,
              "TidelineMain",
              workspace.root().resolve("mysql-job/target/tideline-mysql.jar"));
      case TIDELINE_ICEBERG ->
          onFlink(
              workspace,
              "TidelineMain",
              workspace.root().resolve("iceberg-job/target/tideline-iceberg.jar"));
      case ICEBERG_PEER ->
          onFlink(
              workspace,
              "IcebergPeerMain",
              workspace.root().resolve("connectors/flink-connector/target/tideline-connector.jar"),
              bench.resolve("iceberg-peer/*"));
      case FILE_LIMIT ->
          List.of("-cp", path(bench.resolve("lib/*")), FileLimitMain.class.getName());
      case LIMIT -> List.of("-cp", path(bench.resolve("lib/*")), LimitMain.class.getName());
      // The connector replaces classes of TiKV's client, so its jar must come first.
      case PEER ->
          List.of(
              "-cp",
              path(
                  modules.resolve("bench-peer/target/lib/flink-connector-tidb-cdc.jar"),
                  modules.resolve("bench-peer/target/lib/*"),
                  modules.resolve("bench-peer/target/classes")),
              "io.tideline.peer.PeerMain");
    };
  }

  private static List<String> onFlink(Workspace workspace, String mainClass, Path... jars) {
    return List.of(
        "-Dlog4j2.configurationFile=classpath:flink-log4j2.properties",
        "-cp",
        String.join(
            File.pathSeparator,
            path(workspace.flinkJars().resolve("*")),
            path(jars),
            path(workspace.root().resolve("integration-tests/bench/target/classes"))),
        "io.tideline.bench.contender." + mainClass);
  }

  private static String path(Path... entries) {
    return Stream.of(entries).map(Path::toString).collect(Collectors.joining(File.pathSeparator));
  }
}
