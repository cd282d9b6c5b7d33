package io.tideline.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.job.cli.Cli;
import io.tideline.job.cli.terminal.Terminal;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.io.PrintStream;
import java.util.List;
import java.util.Map;

/** What one command said. */
public record CommandRun(int exit, String output) {
  public static CommandRun of(String... words) throws InterruptedException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    PrintStream out = new PrintStream(bytes, true, UTF_8);
    int exit =
        Cli.run(List.of(words), Map.of(), new Terminal(InputStream.nullInputStream(), out, out))
            .code;
    return new CommandRun(exit, bytes.toString(UTF_8));
  }

  /** Returns the output. */
  public String exits(int code) {
    assertThat(exit).as(output).isEqualTo(code);
    return output;
  }
}
