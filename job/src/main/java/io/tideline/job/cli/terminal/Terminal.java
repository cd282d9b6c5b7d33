package io.tideline.job.cli.terminal;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** Results go to standard output; progress, warnings and errors to standard error. */
public record Terminal(InputStream in, PrintStream out, PrintStream err) {
  public void say(String line) {
    out.println(printable(line));
  }

  public void progress(String line) {
    err.println(printable(line));
  }

  /** Clears the screen, or leaves an empty line where the output is not one. */
  @SuppressWarnings("SystemConsoleNull") // Where Java always has a console, a pipe gets the codes.
  public void newPage() {
    out.print(System.console() == null ? System.lineSeparator() : "\033[H\033[2J");
  }

  public void warn(String text) {
    progress("Warning: " + text);
  }

  public void json(Object value) {
    try {
      out.println(new ObjectMapper().writerWithDefaultPrettyPrinter().writeValueAsString(value));
    } catch (JsonProcessingException e) {
      throw new IllegalStateException(e);
    }
  }

  /** All rows have as many cells as the first. */
  public void table(List<List<String>> rows) {
    int[] widths = new int[rows.get(0).size()];
    for (List<String> row : rows) {
      for (int column = 0; column < widths.length; column++) {
        widths[column] = Math.max(widths[column], row.get(column).length());
      }
    }
    for (List<String> row : rows) {
      StringBuilder line = new StringBuilder();
      for (int column = 0; column < widths.length; column++) {
        String cell = row.get(column);
        line.append(cell).append(" ".repeat(widths[column] + 2 - cell.length()));
      }
      say(line.toString().stripTrailing());
    }
  }

  public void confirm(String question) throws IOException {
    progress(question + " [y/N]");
    String answer = new BufferedReader(new InputStreamReader(in, UTF_8)).readLine();
    if (answer == null || !Set.of("y", "yes").contains(answer.strip().toLowerCase(Locale.ROOT))) {
      throw Exit.BAD_INPUT.because("Nothing was changed. Answer y, or give --no-confirm.");
    }
  }

  /** Table names and servers' messages must not steer the terminal. */
  private static String printable(String text) {
    return text.replaceAll("\\s*\\R\\s*", " ").replaceAll("\\p{Cc}", "?");
  }
}
