package io.tideline.job.cli;

import static java.util.stream.Collectors.joining;

import io.tideline.job.cli.records.FeedSettings;
import io.tideline.job.config.ClusterFlags;
import io.tideline.job.config.ConfigSecrets;
import io.tideline.job.config.Flag;
import io.tideline.job.config.ParsedFlags;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * A feed's settings in the form that {@code update} takes.
 *
 * @param config the text of a file for {@code --config}
 */
record ShownSettings(List<String> flags, String config) {
  static ShownSettings of(FeedSettings settings) {
    Map<Flag, List<String>> values = settings.jobFlags();
    values
        .keySet()
        .removeIf(
            flag ->
                flag != Flag.SINK_URI
                    && flag != Flag.TARGET_TS
                    && !ClusterFlags.FLAGS.contains(flag));
    List<String> flags = new ArrayList<>(new ParsedFlags(values).words());
    settings.flink().forEach((key, value) -> flags.add("-D" + key + "=" + value));
    return new ShownSettings(flags, ConfigSecrets.shown(settings.config()));
  }

  List<List<String>> lines() {
    List<List<String>> lines = new ArrayList<>();
    lines.add(List.of("Flags", flags.stream().map(ShownSettings::forShell).collect(joining(" "))));
    config.lines().forEach(line -> lines.add(List.of("Config", line)));
    if (config.lines().noneMatch(line -> line.startsWith("filter.rules ="))) {
      lines.add(List.of("Config", "# no filter.rules, so every table"));
    }
    return lines;
  }

  private static String forShell(String word) {
    return word.matches("[\\w=:,./-]+") ? word : "'" + word.replace("'", "'\\''") + "'";
  }
}
