package io.tideline.demo;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.stream.Stream;

/** Where one run finds its jars and puts its files. */
record Workspace(Path root, Path dir) {
  /** Also sends this JVM's log there, so call it before anything logs. */
  static Workspace create(Path root) throws IOException {
    Path runs = Files.createDirectories(root.resolve("target/demo"));
    Workspace workspace = new Workspace(root, Files.createTempDirectory(runs, "run-"));
    System.setProperty("log.file", workspace.logs().resolve("demo.log").toString());
    System.setProperty("log4j2.configurationFile", "classpath:demo-log4j2.properties");
    System.setProperty("java.util.logging.manager", "org.apache.logging.log4j.jul.LogManager");
    return workspace;
  }

  Path jobJar() {
    return root.resolve("job/target/tideline.jar");
  }

  Path flinkJars() {
    return root.resolve("integration-tests/flink-runtime/target/lib");
  }

  Path logs() {
    return dir.resolve("log");
  }

  void deleteAllButLogs() throws IOException {
    try (Stream<Path> files = Files.walk(dir)) {
      files
          .filter(file -> !file.startsWith(logs()))
          .sorted(Comparator.reverseOrder())
          .map(Path::toFile)
          .forEach(File::delete);
    }
  }
}
