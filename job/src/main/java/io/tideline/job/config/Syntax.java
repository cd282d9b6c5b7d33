package io.tideline.job.config;

import io.tideline.core.settings.BadInputException;
import io.tideline.core.settings.Spelling;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** What one command takes, and its help. */
public record Syntax(String synopsis, String description, List<Flag> flags, List<String> examples) {
  public static boolean asksForHelp(String... args) {
    return Arrays.stream(args).anyMatch(word -> word.equals("--help") || word.equals("-h"));
  }

  public String usage() {
    StringBuilder usage =
        new StringBuilder(commandLine().getUsageMessage(CommandLine.Help.Ansi.OFF));
    if (!examples.isEmpty()) {
      usage.append("\nExamples:\n");
      examples.forEach(example -> usage.append(example.indent(2)));
    }
    return usage.toString();
  }

  public ParsedFlags parse(String... args) {
    CommandLine.ParseResult result = read(args);
    Map<Flag, List<String>> values = new EnumMap<>(Flag.class);
    for (Flag flag : flags) {
      if (result.hasMatchedOption(flag.toString())) {
        values.put(flag, List.copyOf(result.matchedOption(flag.toString()).originalStringValues()));
      }
    }
    return new ParsedFlags(values);
  }

  private CommandLine commandLine() {
    CommandSpec spec = CommandSpec.create();
    spec.usageMessage()
        .description(description, "")
        .customSynopsis(synopsis)
        .sortOptions(false)
        .width(100)
        .longOptionsMaxWidth(32);
    for (Flag flag : flags) {
      OptionSpec.Builder option =
          OptionSpec.builder(flag.names())
              .description(flag.description())
              .hidden(flag.description().isEmpty());
      if (flag.label() != null) {
        option.paramLabel(flag.label()).type(flag.repeats() ? String[].class : String.class);
      } else {
        option.arity("0");
      }
      spec.addOption(option.build());
    }
    return new CommandLine(spec).setExpandAtFiles(false);
  }

  /** Picocli's own messages quote values, and a sink URI can hold a password. */
  private CommandLine.ParseResult read(String[] args) {
    CommandLine commandLine = commandLine();
    try {
      return commandLine.parseArgs(args);
    } catch (CommandLine.UnmatchedArgumentException e) {
      String flag = e.getUnmatched().get(0).replaceFirst("(?s)=.*", "");
      if (!flag.matches("--?[\\w-]{1,64}")) {
        throw new BadInputException(
            "An argument stands without a flag. Quote values that hold spaces; see --help.");
      }
      List<String> known =
          flags.stream()
              .filter(shown -> !shown.description().isEmpty())
              .map(Flag::toString)
              .toList();
      throw new BadInputException(
          "There is no flag %s. Did you mean %s? See --help."
              .formatted(flag, Spelling.nearest(flag, known)));
    } catch (CommandLine.ParameterException e) {
      throw new BadInputException(
          "Each flag takes exactly one value, and stands once, unless --help says otherwise.");
    }
  }
}
