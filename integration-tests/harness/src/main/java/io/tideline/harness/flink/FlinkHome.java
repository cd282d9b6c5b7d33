package io.tideline.harness.flink;

import static io.tideline.harness.Loopback.HOST;

import com.fasterxml.jackson.databind.node.TextNode;
import io.tideline.harness.Loopback;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** A cluster's directory: does the part of Flink's {@code conf/} and start scripts. */
final class FlinkHome {
  /** The packages of {@code java.base} that Flink's distribution opens. */
  private static final String OPENED =
      "java.lang java.lang.reflect java.io java.net java.nio sun.nio.ch java.text java.time"
          + " java.util java.util.concurrent java.util.concurrent.atomic java.util.concurrent.locks";

  final Path dir;
  final String restAddress;

  FlinkHome(Path dir, Path lib, List<Path> more, int heapMib, int slots, Map<String, String> extra)
      throws IOException {
    this.dir = dir.toAbsolutePath();
    Files.createDirectories(this.dir.resolve("log"));
    Files.write(
        this.dir.resolve("jvm.args"),
        Stream.concat(
                Stream.of(extra.getOrDefault("env.java.opts.all", "").split(" ", -1))
                    .filter(option -> !option.isEmpty()),
                jvmArguments(lib, more, heapMib))
            .map(FlinkHome::quoted)
            .toList());
    Map<String, String> config = defaults(slots);
    config.putAll(extra);
    restAddress = HOST + ":" + config.get("rest.port");
    List<String> yaml = new ArrayList<>();
    config.forEach((key, value) -> yaml.add(key + ": " + quoted(value)));
    Files.write(this.dir.resolve("config.yaml"), yaml);
  }

  /** The start of a command line for one of Flink's JVMs, up to its main class. */
  List<String> java(String logName) {
    return List.of(
        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
        "@" + dir.resolve("jvm.args"),
        "-Dlog.file=" + log(logName + ".log"));
  }

  Path log(String fileName) {
    return dir.resolve("log").resolve(fileName);
  }

  private Stream<String> jvmArguments(Path lib, List<Path> more, int heapMib) throws IOException {
    return Stream.concat(
        Stream.of(OPENED.split(" ")).map(name -> "--add-opens=java.base/" + name + "=ALL-UNNAMED"),
        Stream.of(
            "-XX:TieredStopAtLevel=1",
            // That level's default of 48 MB fills up, and the JVM then compiles nothing more.
            "-XX:ReservedCodeCacheSize=256m",
            "-XX:+UseSerialGC",
            "-XX:-UsePerfData",
            "-Xms128m",
            "-Xmx" + heapMib + "m",
            "-XX:MaxDirectMemorySize=512m",
            "-Djava.io.tmpdir=" + Files.createDirectories(dir.resolve("tmp")),
            "-Dlog4j2.configurationFile=classpath:flink-log4j2.properties",
            "-cp",
            classPath(lib, more)));
  }

  private static String classPath(Path lib, List<Path> more) throws IOException {
    if (!Files.isDirectory(lib)) {
      throw new IOException(
          "No Flink jars at " + lib + ". Run `mvn package` for integration-tests/flink-runtime.");
    }
    try (Stream<Path> files = Files.list(lib.toAbsolutePath())) {
      return String.join(
          File.pathSeparator,
          Stream.concat(files.sorted(), more.stream()).map(Path::toString).toList());
    }
  }

  private static Map<String, String> defaults(int slots) throws IOException {
    Map<String, String> config = new TreeMap<>();
    Stream.of(
            "jobmanager.rpc.address",
            "jobmanager.bind-host",
            "taskmanager.host",
            "taskmanager.bind-host",
            "rest.address",
            "rest.bind-address")
        .forEach(key -> config.put(key, HOST));
    config.put("jobmanager.rpc.port", Integer.toString(Loopback.freePort()));
    config.put("rest.port", Integer.toString(Loopback.freePort()));
    config.put("taskmanager.numberOfTaskSlots", Integer.toString(slots));

    // Flink's start scripts would derive these, and the JVM's limits, from a process size.
    config.put("taskmanager.cpu.cores", "2");
    Map.of(
            "task.heap.size", "384m",
            "task.off-heap.size", "320m",
            "framework.heap.size", "128m",
            "framework.off-heap.size", "128m",
            "network.min", "64m",
            "network.max", "64m",
            "managed.size", "256m",
            "jvm-metaspace.size", "256m",
            "jvm-overhead.min", "192m",
            "jvm-overhead.max", "192m")
        .forEach((key, size) -> config.put("taskmanager.memory." + key, size));

    // A dead process refuses connections, and two refused heartbeats declare it lost. So the
    // timeouts, which a starved process could run into, can be long.
    config.put("heartbeat.interval", "1s");
    config.put("heartbeat.timeout", "60s");
    config.put("pekko.ask.timeout", "60s");
    config.put("cluster.registration.error-delay", "250ms");
    // How stale the REST API's answers may be.
    config.put("web.refresh-interval", "500ms");
    config.put("metrics.fetcher.update-interval", "500ms");
    // A fetch of metrics from a killed TaskManager holds up every later one for this long.
    config.put("web.timeout", "30000");
    return config;
  }

  /** A JSON string, which both YAML and Java's argument files read back unchanged. */
  private static String quoted(String text) {
    return TextNode.valueOf(text).toString();
  }
}
