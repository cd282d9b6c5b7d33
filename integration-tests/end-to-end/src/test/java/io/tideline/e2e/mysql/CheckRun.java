package io.tideline.e2e.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.job.cli.Cli;
import io.tideline.job.cli.terminal.Exit;
import io.tideline.job.cli.terminal.Terminal;
import io.tideline.simulator.SimulatedCluster;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** What {@code tideline check} said. */
record CheckRun(Exit exit, String output) {
  static CheckRun of(SimulatedCluster cluster, String sinkUri, String... flags)
      throws InterruptedException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    PrintStream out = new PrintStream(bytes, true, UTF_8);
    List<String> words =
        new ArrayList<>(List.of("check", "--pd=" + cluster.pdAddresses(), "--sink-uri=" + sinkUri));
    words.addAll(List.of(flags));
    Exit exit = Cli.run(words, Map.of(), new Terminal(InputStream.nullInputStream(), out, out));
    return new CheckRun(exit, bytes.toString(UTF_8));
  }

  /** The texts of the findings of a level, such as "error". */
  List<String> findings(String level) {
    return output
        .lines()
        .filter(line -> line.startsWith(level + " "))
        .map(line -> line.split(" +", 3)[2])
        .toList();
  }

  void assertPassed() {
    assertThat(exit).as(output).isEqualTo(Exit.DONE);
  }
}
