package io.tideline.connectortests;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import japicmp.cmp.JApiCmpArchive;
import japicmp.cmp.JarArchiveComparator;
import japicmp.cmp.JarArchiveComparatorOptions;
import japicmp.config.Options;
import japicmp.model.JApiChangeStatus;
import japicmp.model.JApiClass;
import japicmp.output.stdout.StdoutOutputGenerator;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.spi.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Has japicmp hold the connector's jar against the last release. That release is in no repository,
 * so its public signatures are kept as source.
 */
class PublicTypesIT {
  private static final Path CONNECTOR =
      ConnectorCase.ROOT.resolve("connectors/flink-connector/target/tideline-connector.jar");

  @TempDir Path dir;

  @Test
  void programsWrittenForTheLastReleaseStillCompileAndLink() throws IOException {
    assertThat(breaksSince(released())).isEmpty();
  }

  @Test
  void aReleasedMethodThatTheJarLacksIsABreak() throws IOException {
    String withMore =
        released().replace("private Builder() {}", "private Builder() {} public void gone() {}");

    assertThat(breaksSince(withMore)).containsPattern("REMOVED METHOD.* gone\\(\\)");
  }

  private static String released() throws IOException {
    try (InputStream stub = PublicTypesIT.class.getResourceAsStream("/released-api.txt")) {
      return new String(stub.readAllBytes(), UTF_8);
    }
  }

  /** japicmp's report on the classes that have changed incompatibly; empty if none has. */
  private String breaksSince(String source) throws IOException {
    Options options = Options.newDefault();
    options.addIncludeFromArgument(Optional.of("io.tideline.cdc"), false);
    options.setOutputOnlyModifications(true);
    JarArchiveComparatorOptions comparison = JarArchiveComparatorOptions.of(options);
    // For the relocated supertypes, which only the jar has.
    comparison.getClassPathEntries().add(CONNECTOR.toString());
    List<JApiClass> released =
        new JarArchiveComparator(comparison)
                .compare(
                    new JApiCmpArchive(compile(source).toFile(), "released"),
                    new JApiCmpArchive(CONNECTOR.toFile(), "built"))
                .stream()
                .filter(type -> type.getChangeStatus() != JApiChangeStatus.NEW)
                .toList();
    assertThat(released).as("the classes compared").isNotEmpty();
    List<JApiClass> broken = new ArrayList<>(released);
    broken.removeIf(type -> type.isBinaryCompatible() && type.isSourceCompatible());
    return broken.isEmpty() ? "" : new StdoutOutputGenerator(options, broken).generate();
  }

  private Path compile(String source) throws IOException {
    Path file = Files.writeString(dir.resolve("TidelineSource.java"), source);
    String classes = dir.resolve("classes").toString();
    Path jar = dir.resolve("released.jar");
    String classPath = System.getProperty("java.class.path");
    run("javac", "-proc:none", "-cp", classPath, "-d", classes, file.toString());
    run("jar", "--create", "--file", jar.toString(), "-C", classes, ".");
    return jar;
  }

  private static void run(String tool, String... arguments) {
    assertThat(ToolProvider.findFirst(tool).orElseThrow().run(System.out, System.err, arguments))
        .as("the exit code of " + tool)
        .isZero();
  }
}
