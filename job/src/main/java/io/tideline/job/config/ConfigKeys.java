package io.tideline.job.config;

import io.tideline.core.destination.DestinationFactory;
import io.tideline.core.destination.Destinations;
import io.tideline.core.settings.Spelling;
import java.util.List;
import java.util.stream.Stream;

/** Refuses the keys of a config file that neither the job, nor a destination, nor TiCDC knows. */
public final class ConfigKeys {
  /** TiCDC's keys and sections that are accepted, with a note, where nothing reads them. */
  public static final List<String> WITHOUT_EFFECT =
      List.of(
          "memory-quota",
          "sql-mode",
          "check-gc-safe-point",
          "enable-old-value",
          "enable-table-monitor",
          "ignore-ineligible-table",
          "enable-sync-point",
          "sync-point-interval",
          "sync-point-retention",
          "mounter",
          "scheduler",
          "consistent",
          "synced-status",
          "sink.csv",
          "sink.terminator",
          "sink.date-separator",
          "sink.encoder-concurrency",
          "sink.transaction-atomicity",
          "sink.enable-partition-separator",
          "sink.file-index-digit",
          "sink.enable-kafka-sink-v2",
          "sink.safe-mode",
          "sink.advance-timeout-in-sec",
          "sink.pulsar-config",
          "sink.mysql-config",
          "sink.cloud-storage-config",
          "sink.kafka-config.kafka-version",
          "sink.kafka-config.read-timeout",
          "sink.kafka-config.write-timeout",
          "sink.kafka-config.codec-config.max-batch-size");

  static final String BDR_MODE = "bdr-mode";

  static final List<String> OF_JOB =
      Stream.concat(FeedConfig.KEYS.stream(), RuleLists.KEYS.keySet().stream()).toList();

  private ConfigKeys() {}

  /** Every key that is read. A key inside a list's entries is given as {@code list.key}. */
  public static List<String> all() {
    return Stream.concat(
            topLevel().stream().filter(key -> !RuleLists.KEYS.containsKey(key)),
            RuleLists.KEYS.entrySet().stream()
                .flatMap(list -> list.getValue().stream().map(key -> list.getKey() + "." + key)))
        .toList();
  }

  static void check(ConfigFile file) {
    for (String key : file.keys()) {
      boolean known =
          OF_JOB.contains(key)
              || key.equals(BDR_MODE)
              || WITHOUT_EFFECT.stream()
                  .anyMatch(name -> key.equals(name) || key.startsWith(name + "."));
      for (DestinationFactory destination : Destinations.all()) {
        String refusal = destination.refusalOf(key);
        if (refusal != null) {
          throw file.error(key, refusal);
        }
        known |= destination.reads(key);
      }
      if (!known) {
        throw file.error(key, "is not a known key. " + suggestionFor(key, topLevel()));
      }
    }
  }

  private static List<String> topLevel() {
    return Stream.concat(
            OF_JOB.stream(),
            Destinations.all().stream()
                .flatMap(destination -> destination.keys().stream())
                .filter(key -> !key.endsWith(".")))
        .toList();
  }

  private static String suggestionFor(String key, List<String> read) {
    String last = key.substring(key.lastIndexOf('.') + 1);
    List<String> known = Stream.concat(read.stream(), WITHOUT_EFFECT.stream()).toList();
    if (known.contains(last)) {
      return "Move " + last + " above the first [section]";
    }
    List<String> moved = known.stream().filter(name -> name.endsWith("." + last)).toList();
    return "The nearest is " + Spelling.nearest(key, moved.isEmpty() ? known : moved);
  }
}
