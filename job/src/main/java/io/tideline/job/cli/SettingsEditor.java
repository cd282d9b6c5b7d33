package io.tideline.job.cli;

import io.tideline.core.destination.Destinations;
import io.tideline.core.settings.Redaction;
import io.tideline.job.cli.records.FeedSettings;
import io.tideline.job.cli.terminal.Exit;
import io.tideline.job.config.ClusterFlags;
import io.tideline.job.config.ConfigSecrets;
import io.tideline.job.config.FeedConfig;
import io.tideline.job.config.FeedOutput;
import io.tideline.job.config.Flag;
import io.tideline.job.config.JobArguments;
import io.tideline.job.config.ParsedFlags;
import io.tideline.job.config.TimeArgument;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.GlobalConfiguration;

/** Lays a command's flags over a feed's settings, and keeps literal secrets out of its record. */
final class SettingsEditor {
  static final FeedSettings EMPTY = new FeedSettings(Map.of(), "", Map.of());

  /** These would move the state to where {@code resume} does not look, or hide the job. */
  private static final Set<String> OURS =
      Set.of(
          CheckpointingOptions.CHECKPOINTS_DIRECTORY.key(),
          CheckpointingOptions.CHECKPOINT_STORAGE.key(),
          CheckpointingOptions.CREATE_CHECKPOINT_SUB_DIR.key(),
          "execution.state-recovery.path");

  private static final Pattern MASKED =
      Pattern.compile("(?:[=:]|%3[aA])\\s*['\"]?" + Redaction.MASK + "\\b");

  private SettingsEditor() {}

  /** TiCDC's {@code --schema-registry} is the URI parameter of that name. */
  static String sinkUri(ParsedFlags given) {
    String uri = given.required(Flag.SINK_URI);
    return given.has(Flag.SCHEMA_REGISTRY)
        ? uri
            + (uri.contains("?") ? "&" : "?")
            + "schema-registry="
            + URLEncoder.encode(given.required(Flag.SCHEMA_REGISTRY), StandardCharsets.UTF_8)
        : uri;
  }

  /** Checks the result as the job would, and passes on what it would warn of. Secrets stay in. */
  static FeedSettings apply(FeedSettings old, Invocation invocation) {
    ParsedFlags given = invocation.given;
    Map<String, List<String>> flags = new TreeMap<>(old.flags());
    ClusterFlags.FLAGS.stream()
        .filter(given::has)
        .forEach(flag -> flags.put(flag.toString(), List.of(given.required(flag))));
    if (given.has(Flag.SINK_URI) || given.has(Flag.SCHEMA_REGISTRY)) {
      flags.put(Flag.SINK_URI.toString(), List.of(sinkUri(given)));
    }
    String text =
        given.has(Flag.CONFIG)
            ? FeedConfig.textOf(Path.of(given.required(Flag.CONFIG)))
            : old.config();
    FeedConfig config =
        given.has(Flag.CONFIG) ? JobArguments.config(given) : JobArguments.config(old.asGiven());
    if (given.has(Flag.TARGET_TS)) {
      TimeArgument target =
          TimeArgument.parse(Flag.TARGET_TS.toString(), given.required(Flag.TARGET_TS));
      flags.put(
          Flag.TARGET_TS.toString(),
          List.of(target == null ? "0" : Long.toString(target.toTso(config.decoding().zone()))));
    }
    FeedSettings next = new FeedSettings(flags, text, flinkSettings(old.flink(), given));
    ClusterFlags.parse(next.asGiven());
    FeedOutput output = FeedOutput.of(next.asGiven().required(Flag.SINK_URI), config);
    output.notes().forEach(invocation.terminal::warn);
    return next;
  }

  static FeedSettings with(FeedSettings settings, Flag flag, List<String> values) {
    Map<String, List<String>> flags = new TreeMap<>(settings.flags());
    flags.put(flag.toString(), values);
    return new FeedSettings(flags, settings.config(), settings.flink());
  }

  static FeedSettings masked(FeedSettings settings) {
    String given = settings.asGiven().required(Flag.SINK_URI);
    String uri = Destinations.of(given).withoutSecrets(given);
    return new FeedSettings(
        with(settings, Flag.SINK_URI, List.of(uri)).flags(),
        ConfigSecrets.removed(settings.config()),
        settings.flink());
  }

  /** The stored settings with their literal secrets, which the command must bring back. */
  static FeedSettings unmasked(FeedSettings stored, Invocation invocation) {
    requireSecrets(stored, invocation.given);
    FeedSettings whole = apply(stored, invocation);
    if (!masked(whole).equals(stored)) {
      throw Exit.BAD_INPUT.because(
          "--sink-uri or --config differs from the feed's in more than its secrets. Change the feed with tideline update first.");
    }
    return whole;
  }

  static void requireSecrets(FeedSettings stored, ParsedFlags given) {
    requireIfMasked(Flag.SINK_URI, stored.asGiven().required(Flag.SINK_URI), given);
    requireIfMasked(Flag.CONFIG, stored.config(), given);
  }

  static void requireIfMasked(Flag flag, String stored, ParsedFlags given) {
    if (MASKED.matcher(stored).find() && !given.has(flag)) {
      throw Exit.BAD_INPUT.because(
          "The feed's %s held a literal secret, which was not stored. Give %s again, or update the feed to use ${env:NAME} or ${file:PATH}."
              .formatted(flag, flag));
    }
  }

  private static Map<String, String> flinkSettings(Map<String, String> old, ParsedFlags given) {
    Map<String, String> settings = new TreeMap<>(old);
    for (String pair : given.all(Flag.FLINK_SETTING)) {
      String[] parts = pair.split("=", 2);
      String key = parts[0].strip();
      if (parts.length < 2 || !key.matches("[\\w.-]+")) {
        throw Exit.BAD_INPUT.because(
            "-D takes KEY=VALUE, such as -Dexecution.checkpointing.interval=1s.");
      }
      if (OURS.contains(key) || GlobalConfiguration.isSensitive(key)) {
        throw Exit.BAD_INPUT.because(
            OURS.contains(key)
                ? "-D%s cannot be set: a feed's state lies with its record. Use --records."
                    .formatted(key)
                : "-D%s looks like a secret, which a record must not hold. Put it in the cluster's configuration."
                    .formatted(key));
      }
      settings.compute(key, (unused, before) -> parts[1].isEmpty() ? null : parts[1]);
    }
    if (given.has(Flag.PARALLELISM)) {
      if (!given.required(Flag.PARALLELISM).matches("[1-9]\\d{0,3}")) {
        throw Exit.BAD_INPUT.because("--parallelism must be a whole number from 1 to 9999.");
      }
      settings.put(CoreOptions.DEFAULT_PARALLELISM.key(), given.required(Flag.PARALLELISM));
    }
    return settings;
  }
}
