package io.tideline.job.config;

import io.tideline.kafka.config.Spelling;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/**
 * The job's command line, with TiCDC's flag names.
 *
 * @param pdAddresses each as {@code host:port}
 */
public record JobArguments(
    List<String> pdAddresses,
    String sinkUri,
    String feedId,
    @Nullable Path config,
    ExtentFlags extent) {
  private static final Pattern PD_ADDRESS =
      Pattern.compile("(?i)(?:http://)?((?:[a-z0-9.-]+|\\[[\\p{XDigit}:.]+]):(\\d{1,5}))/?");
  private static final int MAX_ID_LENGTH = 128;

  public static boolean asksForHelp(String... args) {
    return Arrays.asList(args).contains("--help");
  }

  public static String usage() {
    return commandLine().getUsageMessage(CommandLine.Help.Ansi.OFF);
  }

  public static JobArguments parse(String... args) {
    CommandLine.ParseResult given = read(args);
    String config = given.matchedOptionValue("--config", "");
    return new JobArguments(
        Arrays.stream(required(given, "--pd").split(",", -1)).map(JobArguments::pdAddress).toList(),
        required(given, "--sink-uri"),
        feedId(required(given, "--changefeed-id")),
        given.hasMatchedOption("--config") ? Path.of(config) : null,
        ExtentFlags.parse(
            given.matchedOptionValue("--startup", ""),
            given.matchedOptionValue("--start-ts", "0"),
            given.matchedOptionValue("--target-ts", "0")));
  }

  private static CommandLine commandLine() {
    CommandSpec spec = CommandSpec.create().name("flink run tideline.jar");
    spec.usageMessage()
        .description("Sends a TiDB cluster's changes to Kafka, exactly once.")
        .customSynopsis("flink run tideline.jar --pd ADDRESSES --sink-uri URI --changefeed-id ID")
        .sortOptions(false);
    add(spec, "--pd", "ADDRESSES", "PD members, as host:port[,host:port].");
    add(spec, "--sink-uri", "URI", "kafka://host:port/topic?protocol=canal-json");
    add(spec, "--changefeed-id", "ID", "The feed's name: letters, digits and hyphens.");
    add(spec, "--config", "FILE", "A TOML file with filter rules and other settings.");
    add(
        spec,
        "--startup",
        "MODE",
        "initial: existing rows, then changes. latest: changes only. snapshot: existing rows only. Default initial, or latest with --start-ts.");
    add(
        spec,
        "--start-ts",
        "TIME",
        "A TSO, or a date and time; default now. A restore ignores it.");
    add(spec, "--target-ts", "TIME", "Finish once everything up to here is in Kafka.");
    return new CommandLine(spec).setExpandAtFiles(false);
  }

  private static void add(CommandSpec spec, String name, String label, String description) {
    spec.addOption(
        OptionSpec.builder(name)
            .paramLabel(label)
            .type(String.class)
            .description(description)
            .build());
  }

  /** Picocli's own messages quote values, and a sink URI can hold a password. */
  private static CommandLine.ParseResult read(String[] args) {
    CommandLine commandLine = commandLine();
    try {
      return commandLine.parseArgs(args);
    } catch (CommandLine.UnmatchedArgumentException e) {
      String flag = e.getUnmatched().get(0).replaceFirst("(?s)=.*", "");
      if (!flag.matches("--?[\\w-]+")) {
        throw new BadInputException(
            "An argument stands without a flag. Quote values that hold spaces; see --help.");
      }
      throw new BadInputException(
          "There is no flag %s. Did you mean %s? See --help."
              .formatted(
                  flag,
                  Spelling.nearest(flag, commandLine.getCommandSpec().optionsMap().keySet())));
    } catch (CommandLine.ParameterException e) {
      throw new BadInputException(
          "Each flag takes exactly one value, and stands once. See --help.");
    }
  }

  private static String required(CommandLine.ParseResult given, String flag) {
    String value = given.matchedOptionValue(flag, "").strip();
    if (value.isEmpty()) {
      throw new BadInputException(flag + " is missing. See --help.");
    }
    return value;
  }

  private static String pdAddress(String given) {
    if (given.strip().regionMatches(true, 0, "https:", 0, "https:".length())) {
      throw new BadInputException("--pd uses https, but TLS is not supported yet.");
    }
    Matcher address = PD_ADDRESS.matcher(given.strip());
    if (!address.matches() || Integer.parseInt(address.group(2)) > 65535) {
      throw new BadInputException(
          "--pd must list PD members as host:port, such as pd1:2379,pd2:2379.");
    }
    return address.group(1);
  }

  private static String feedId(String id) {
    if (id.length() > MAX_ID_LENGTH || !id.matches("[a-zA-Z0-9]+(-[a-zA-Z0-9]+)*")) {
      throw new BadInputException(
          "--changefeed-id must be up to %d letters and digits, with single hyphens between them, such as shop-to-kafka."
              .formatted(MAX_ID_LENGTH));
    }
    return id;
  }
}
