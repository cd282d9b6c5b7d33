package io.tideline.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DemoIT {
  private static final String VERDICT =
      "committed=([1-9]\\d*) delivered=\\1 missing=0 duplicated=0 out-of-order=0";
  private static final String READY = "==> The rows and DDL in topic books .*";

  @TempDir Path dir;
  private Process demo;

  @AfterEach
  void stop() {
    demo.destroyForcibly();
  }

  @Test
  void givesItsVerdictThenServesTheTutorialAndLeavesNoProcess() throws Exception {
    Tutorial tutorial = new Tutorial();
    start(tutorial.demoArguments());
    awaitLine(VERDICT);
    awaitLine(READY);
    List<String> story = output();
    assertThat(String.join("\n", story))
        .containsSubsequence(
            "are simulated",
            "http://127.0.0.1:",
            "Kafka:",
            "safe point",
            "SIGKILL",
            "ALTER TABLE",
            "savepoint at parallelism 3")
        .doesNotContain("Exception", "WARN");
    assertThat(tutorial.steps())
        .extracting(Tutorial.Step::input)
        .contains(awaitLine("tideline create .*"));
    List<ProcessHandle> children = demo.descendants().toList();

    int seen = story.size();
    for (Tutorial.Step step : tutorial.steps()) {
      if (step.inShell()) {
        step.check(shell(step.input()));
      } else {
        if (!step.input().isEmpty()) {
          demo.getOutputStream().write((step.input() + "\n").getBytes(UTF_8));
          demo.getOutputStream().flush();
        }
        int wanted = seen + step.output().size();
        until(() -> !demo.isAlive() || output().size() >= wanted);
        // Every line counts, so a repeated message fails the step that it turns up in.
        step.check(output().stream().skip(seen).toList());
        seen = wanted;
      }
    }

    until(() -> !demo.isAlive());
    assertThat(output()).hasSize(seen);
    assertThat(demo.exitValue()).isZero();
    assertThat(children).hasSize(2).noneMatch(ProcessHandle::isAlive);
  }

  @Tag("long")
  @Test
  void endsWithTheVerdictUnlessKeptRunning() throws Exception {
    start("demo", "--seconds", "2");
    awaitLine("==> The feed has recovered.*");
    List<ProcessHandle> children = demo.descendants().toList();
    until(() -> !demo.isAlive());

    assertThat(output()).last().asString().matches(VERDICT);
    assertThat(demo.exitValue()).isZero();
    assertThat(children).hasSize(2).noneMatch(ProcessHandle::isAlive);
  }

  @Tag("long")
  @Test
  void keepsRunningWithoutInputUntilItIsSignalled() throws Exception {
    start("demo", "--seconds", "1", "--keep-running");
    demo.getOutputStream().close();
    awaitLine(READY);

    shell(awaitLine("tideline create .*"));
    awaitLine("in Kafka: .*Book 1.*");

    List<ProcessHandle> children = demo.descendants().toList();
    demo.destroy();
    until(() -> !demo.isAlive());
    assertThat(children).hasSize(2).noneMatch(ProcessHandle::isAlive);
  }

  @Tag("long")
  @Test
  void endsWithTheVerdictOnIcebergToo() throws Exception {
    start("demo", "--sink", "iceberg", "--seconds", "8");
    until(() -> !demo.isAlive());
    assertThat(String.join("\n", output()))
        .containsSubsequence("Warehouse:", "SIGKILL", "Iceberg has: shop.customers", "snapshots")
        .doesNotContain("Exception", "WARN");
    assertThat(output()).last().asString().matches(VERDICT);
    assertThat(demo.exitValue()).isZero();
  }

  @Test
  void aBadFlagGetsOneLine() throws Exception {
    start("demo", "--seconds", "soon");

    assertThat(demo.waitFor()).isEqualTo(2);
    assertThat(output()).singleElement().asString().startsWith("Error: ").contains("--seconds");
  }

  private void start(String... arguments) throws IOException {
    List<String> command = new ArrayList<>(List.of(arguments));
    command.add(0, Checkout.ROOT.resolve("deploy/bin/tideline").toString());
    demo =
        new ProcessBuilder(command)
            .directory(dir.toFile())
            .redirectErrorStream(true)
            .redirectOutput(dir.resolve("output").toFile())
            .start();
  }

  /** Runs a command after the demo's export line, and returns what it prints. It must succeed. */
  private List<String> shell(String command) throws Exception {
    Path printed = dir.resolve("shell.out");
    Path progress = dir.resolve("shell.err");
    ProcessBuilder builder =
        new ProcessBuilder("bash", "-c", awaitLine("export .*") + "\n" + command)
            .directory(dir.toFile())
            .redirectOutput(printed.toFile())
            .redirectError(progress.toFile());
    builder.environment().keySet().removeIf(name -> name.matches("(FLINK|TIDELINE|HADOOP)_.*"));
    Process shell = builder.start();
    shell.getOutputStream().close();
    until(() -> !shell.isAlive());
    assertThat(shell.exitValue()).as("%s%n%s", command, Files.readString(progress)).isZero();
    assertThat(Files.readAllLines(progress))
        .as(command)
        .allMatch(line -> line.matches("(Submitting job|Waiting for) .*"));
    return Files.readAllLines(printed);
  }

  private String awaitLine(String pattern) throws IOException {
    until(() -> !demo.isAlive() || output().stream().anyMatch(line -> line.matches(pattern)));
    List<String> lines = output();
    return lines.stream()
        .filter(line -> line.matches(pattern))
        .findFirst()
        .orElseThrow(() -> new AssertionError("No line " + pattern + " in " + lines));
  }

  private List<String> output() throws IOException {
    return Files.readAllLines(dir.resolve("output"));
  }

  private static void until(Callable<Boolean> condition) {
    await().dontCatchUncaughtExceptions().atMost(Duration.ofMinutes(5)).until(condition);
  }
}
