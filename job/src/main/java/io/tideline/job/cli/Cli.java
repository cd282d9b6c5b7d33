package io.tideline.job.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tideline.core.settings.Spelling;
import io.tideline.job.cli.terminal.CommandException;
import io.tideline.job.cli.terminal.Exit;
import io.tideline.job.cli.terminal.Terminal;
import io.tideline.job.config.Syntax;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.apache.flink.configuration.ConfigConstants;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.GlobalConfiguration;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.plugin.PluginUtils;

/** The entry point of {@code bin/tideline}. */
public final class Cli {
  private Cli() {}

  public static void main(String[] args) throws InterruptedException {
    if (System.getenv(ConfigConstants.ENV_FLINK_PLUGINS_DIR) != null) {
      Configuration flink = GlobalConfiguration.loadConfiguration();
      FileSystem.initialize(flink, PluginUtils.createPluginManagerFromRootFolder(flink));
    }
    Terminal terminal =
        new Terminal(
            System.in,
            new PrintStream(System.out, true, UTF_8),
            new PrintStream(System.err, true, UTF_8));
    System.exit(run(List.of(args), System.getenv(), terminal).code);
  }

  public static Exit run(List<String> args, Map<String, String> environment, Terminal terminal)
      throws InterruptedException {
    if (args.isEmpty() || Syntax.asksForHelp(args.get(0)) || args.get(0).equals("help")) {
      (args.isEmpty() ? terminal.err() : terminal.out()).print(usage());
      return args.isEmpty() ? Exit.BAD_INPUT : Exit.DONE;
    }
    try {
      if (List.of("--version", "-V", "version").contains(args.get(0))) {
        terminal.say("tideline " + version());
        return Exit.DONE;
      }
      Command command = named(args.get(0));
      String[] flags = args.subList(1, args.size()).toArray(String[]::new);
      if (Syntax.asksForHelp(flags)) {
        terminal.out().print(command.syntax().usage());
        return Exit.DONE;
      }
      try (Invocation invocation =
          new Invocation(command.syntax().parse(flags), environment, terminal)) {
        command.action().run(invocation);
      }
      return Exit.DONE;
    } catch (IOException | RuntimeException e) {
      CommandException failure = CommandException.of(e);
      terminal.progress("Error: " + failure.text());
      return failure.exit;
    }
  }

  private static Command named(String name) {
    List<String> names = Command.ALL_COMMANDS.stream().map(Command::name).toList();
    if (!names.contains(name)) {
      throw Exit.BAD_INPUT.because(
          name.matches("\\w{1,64}")
              ? "There is no command '%s'. Did you mean %s? See: tideline --help"
                  .formatted(name, Spelling.nearest(name, names))
              : "The command comes first, then its flags. See: tideline --help");
    }
    return Command.ALL_COMMANDS.get(names.indexOf(name));
  }

  private static String version() throws IOException {
    Properties build = new Properties();
    try (InputStream in =
        Cli.class.getResourceAsStream("/META-INF/maven/io.tideline/tideline-job/pom.properties")) {
      if (in != null) {
        build.load(in);
      }
    }
    return build.getProperty("version", "(not packaged)");
  }

  private static String usage() {
    StringBuilder usage = new StringBuilder("Usage: tideline COMMAND [FLAGS]\n\n");
    Command.ALL_COMMANDS.forEach(
        command -> usage.append("  %-11s %s\n".formatted(command.name(), command.summary())));
    usage.append(
        "  demo        In a checkout: run a feed on this machine, and check the result.\n");
    usage.append("  soak        In a checkout: the same under random faults.\n");
    usage.append("  bench       In a checkout: measure speed beside a peer and the limit.\n");
    usage.append(
        "\nFor a command's flags and examples: tideline COMMAND --help\nFor the release: tideline --version\n\nExit codes:\n");
    Arrays.stream(Exit.values())
        .forEach(exit -> usage.append("  %d  %s\n".formatted(exit.code, exit.meaning)));
    return usage.toString();
  }
}
