package io.tideline.e2e;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Reads docs/tutorial.md. Its {@code sh} block starts the demo. After that, a {@code console} block
 * is the second terminal and a {@code text} block the demo's.
 */
final class Tutorial {
  /**
   * @param input what the reader types; empty where the demo prints by itself
   * @param output every line that is printed, with … for any text
   */
  record Step(boolean inShell, String input, List<String> output) {
    void check(List<String> printed) {
      assertThat(printed)
          .as("After '%s' the page shows %s", input, output)
          .zipSatisfy(output, (line, shown) -> assertThat(line).matches(patternOf(shown)));
    }

    /** Column widths vary with the values, so any run of spaces matches another. */
    private static String patternOf(String shown) {
      return Stream.of(shown.split("…", -1))
          .map(part -> Stream.of(part.split(" +", -1)).map(Pattern::quote).collect(joining(" +")))
          .collect(joining(".*"));
    }
  }

  private final List<MatchResult> blocks =
      Pattern.compile("(?s)```(\\w*)\n(.*?)```")
          .matcher(Files.readString(Checkout.ROOT.resolve("docs/tutorial.md")))
          .results()
          .toList();

  Tutorial() throws IOException {}

  String[] demoArguments() {
    String launcher = "deploy/bin/tideline ";
    String command = blocks.get(0).group(2).strip();
    assertThat(command).startsWith(launcher);
    return command.substring(launcher.length()).split(" ", -1);
  }

  List<Step> steps() {
    List<Step> steps = new ArrayList<>();
    for (MatchResult block : blocks.subList(1, blocks.size())) {
      assertThat(block.group(1)).isIn("console", "text");
      boolean inShell = block.group(1).equals("console");
      String prompt = inShell ? "$ " : "> ";
      for (String part : block.group(2).split("(?m)^(?=" + Pattern.quote(prompt) + ")", -1)) {
        List<String> lines = part.lines().toList();
        steps.add(
            part.startsWith(prompt)
                ? new Step(
                    inShell,
                    lines.get(0).substring(prompt.length()),
                    lines.subList(1, lines.size()))
                : new Step(inShell, "", lines));
      }
    }
    return steps;
  }
}
