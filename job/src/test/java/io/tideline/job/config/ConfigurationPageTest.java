package io.tideline.job.config;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.core.rules.EventKinds;
import io.tideline.kafka.config.Parameter;
import io.tideline.kafka.config.SinkUri;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Keeps docs/configuration.md equal to the code. */
class ConfigurationPageTest {
  private final String page = Files.readString(Path.of("../docs/configuration.md"));

  ConfigurationPageTest() throws IOException {}

  @Test
  void listsTheJobsFlags() {
    assertThat(rows("Flag").stream().map(row -> names(row.get(0)).get(0)))
        .containsExactlyInAnyOrderElementsOf(
            JobArguments.SYNTAX.flags().stream()
                .map(Flag::toString)
                .filter(flag -> !flag.startsWith("--internal"))
                .toList());
  }

  @Test
  void listsTheUrisParametersAndTheFilesKeys() {
    List<String> parameters = new ArrayList<>();
    rows("Parameter")
        .forEach(row -> parameters.add(names(row.get(1)).get(0) + "." + names(row.get(0)).get(0)));
    assertThat(parameters)
        .containsExactlyInAnyOrderElementsOf(
            Stream.of(Parameter.values()).filter(Parameter::isInUri).map(Parameter::key).toList());

    assertThat(
            Stream.concat(
                parameters.stream(), rows("Key").stream().map(row -> names(row.get(0)).get(0))))
        .containsExactlyInAnyOrderElementsOf(ConfigKeys.all());
  }

  @Test
  void givesTheirDefaults() {
    Map<String, String> defaults = new HashMap<>(FeedConfig.defaults().effective());
    Stream.of(Parameter.values())
        .filter(parameter -> parameter.fallback() != null)
        .forEach(parameter -> defaults.put(parameter.key(), parameter.fallback()));

    Map<String, String> documented =
        new HashMap<>(
            rows("Key").stream()
                .filter(row -> row.get(1).startsWith("`"))
                .collect(toMap(row -> names(row.get(0)).get(0), row -> names(row.get(1)).get(0))));
    rows("Parameter").stream()
        .filter(row -> row.get(2).startsWith("`"))
        .forEach(
            row ->
                documented.put(
                    names(row.get(1)).get(0) + "." + names(row.get(0)).get(0),
                    names(row.get(2)).get(0)));

    assertThat(documented).containsExactlyInAnyOrderEntriesOf(defaults);
  }

  @Test
  void listsTheEventsAndWhatHasNoEffect() {
    assertThat(names(line("Events: "))).containsExactlyInAnyOrderElementsOf(EventKinds.words());
    assertThat(names(line("- In the URI: ")))
        .containsExactlyInAnyOrderElementsOf(SinkUri.WITHOUT_EFFECT);
    assertThat(names(line("- In the file: ")))
        .containsExactlyInAnyOrderElementsOf(ConfigKeys.WITHOUT_EFFECT);
  }

  @Test
  void itsExamplesAreAcceptedWithoutAWarning() {
    List<String> examples =
        Pattern.compile("(?s)```toml\n(.*?)```")
            .matcher(page)
            .results()
            .map(block -> block.group(1))
            .toList();

    assertThat(examples)
        .isNotEmpty()
        .allSatisfy(
            example -> {
              FeedConfig config = FeedConfig.parse("example", example);
              assertThat(config.notes()).isEmpty();
              assertThat(
                      FeedOutput.of("kafka://127.0.0.1:1/t?protocol=open-protocol", config).notes())
                  .isEmpty();
            });
  }

  /** The cells of all tables with this first heading. */
  private List<List<String>> rows(String heading) {
    return Stream.of(page.split("\n\n", -1))
        .filter(block -> block.startsWith("| " + heading + " |"))
        .flatMap(table -> table.lines().skip(2))
        .map(line -> Stream.of(line.substring(1).split("\\|", -1)).map(String::strip).toList())
        .toList();
  }

  private String line(String start) {
    return page.lines().filter(line -> line.startsWith(start)).findFirst().orElseThrow();
  }

  private static List<String> names(String text) {
    return Pattern.compile("`([^`]+)`").matcher(text).results().map(name -> name.group(1)).toList();
  }
}
