package io.tideline.e2e.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.harness.Loopback;
import io.tideline.harness.flink.FlinkRest;
import io.tideline.harness.flink.Waits;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** A session cluster of an unpacked Flink distribution, run on loopback by its own scripts. */
final class StockFlink implements AutoCloseable {
  final String url;
  final FlinkRest rest;

  private final Path home;
  private final Path dir;
  private final Process jobManager;
  private Process taskManager;
  private int scripts;

  /**
   * @param dir takes copies of {@code conf/} and {@code lib/}, and the logs
   * @param library goes into {@code lib/}
   */
  StockFlink(Path home, Path dir, Path library, Map<String, String> settings) throws IOException {
    this.home = home;
    this.dir = dir;
    Path lib = Files.createDirectories(dir.resolve("lib"));
    Path conf = Files.createDirectories(dir.resolve("conf"));
    for (Path jar : Stream.concat(list("lib").stream(), Stream.of(library)).toList()) {
      Files.createSymbolicLink(lib.resolve(jar.getFileName()), jar.toAbsolutePath());
    }
    for (Path file : list("conf")) {
      Files.copy(file, conf.resolve(file.getFileName()));
    }
    Map<String, String> all = new TreeMap<>(settings);
    Stream.of(
            "jobmanager.rpc.address",
            "jobmanager.bind-host",
            "taskmanager.host",
            "taskmanager.bind-host",
            "rest.address",
            "rest.bind-address")
        .forEach(key -> all.put(key, Loopback.HOST));
    all.put("jobmanager.rpc.port", Integer.toString(Loopback.freePort()));
    all.put("rest.port", Integer.toString(Loopback.freePort()));
    all.put("io.tmp.dirs", Files.createDirectories(dir.resolve("tmp")).toString());
    Files.write(
        conf.resolve("config.yaml"),
        all.entrySet().stream().map(one -> "\n" + one.getKey() + ": " + one.getValue()).toList(),
        StandardOpenOption.APPEND);
    url = "http://" + Loopback.HOST + ":" + all.get("rest.port");
    rest = new FlinkRest(url);
    jobManager = script("jobmanager.sh", "start-foreground");
    taskManager = script("taskmanager.sh", "start-foreground");
  }

  void awaitStart() {
    Waits.patiently()
        .alias("a TaskManager to register; logs are in " + dir)
        .ignoreExceptions()
        .until(() -> !rest.taskManagerIds().isEmpty());
  }

  /** Sends SIGKILL to the TaskManager, and starts another. */
  void replaceTaskManager() throws IOException {
    kill(taskManager);
    taskManager = script("taskmanager.sh", "start-foreground");
  }

  /** Runs a script of {@code bin/} to its end, and returns what it printed. */
  String run(String name, String... words) throws IOException, InterruptedException {
    Process process = script(name, words);
    try {
      assertThat(process.waitFor(Waits.TIMEOUT.toSeconds(), TimeUnit.SECONDS))
          .as("%s ends; logs are in %s", name, dir)
          .isTrue();
      String output = Files.readString(output(name));
      assertThat(process.exitValue()).as(output).isZero();
      return output;
    } finally {
      kill(process);
    }
  }

  @Override
  public void close() {
    kill(taskManager);
    kill(jobManager);
  }

  private Process script(String name, String... words) throws IOException {
    scripts++;
    List<String> command = new ArrayList<>(List.of(home.resolve("bin").resolve(name).toString()));
    command.addAll(List.of(words));
    ProcessBuilder builder =
        new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(output(name).toFile());
    builder.environment().keySet().removeIf(variable -> variable.matches("(FLINK|HADOOP)_.*"));
    builder
        .environment()
        .putAll(
            Map.of(
                "JAVA_HOME", System.getProperty("java.home"),
                "FLINK_CONF_DIR", dir.resolve("conf").toString(),
                "FLINK_LIB_DIR", dir.resolve("lib").toString(),
                "FLINK_LOG_DIR", dir.toString(),
                "FLINK_PID_DIR", dir.toString()));
    return builder.start();
  }

  private Path output(String name) {
    return dir.resolve(scripts + "-" + name + ".out");
  }

  private List<Path> list(String folder) throws IOException {
    try (Stream<Path> files = Files.list(home.resolve(folder))) {
      return files.toList();
    }
  }

  private static void kill(Process process) {
    process.descendants().forEach(ProcessHandle::destroyForcibly);
    process.destroyForcibly().onExit().join();
  }
}
