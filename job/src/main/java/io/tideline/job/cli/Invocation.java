package io.tideline.job.cli;

import io.tideline.core.settings.GoDuration;
import io.tideline.job.cli.flink.FlinkCluster;
import io.tideline.job.cli.flink.FlinkJob;
import io.tideline.job.cli.records.FeedRecord;
import io.tideline.job.cli.records.RecordStore;
import io.tideline.job.cli.terminal.CommandException;
import io.tideline.job.cli.terminal.Exit;
import io.tideline.job.cli.terminal.Terminal;
import io.tideline.job.cli.terminal.Waiter;
import io.tideline.job.config.ClusterFlags;
import io.tideline.job.config.Flag;
import io.tideline.job.config.ParsedFlags;
import io.tideline.tikv.ClusterAccess;
import io.tideline.tikv.cluster.TikvCluster;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.jspecify.annotations.Nullable;

/** One run of a command: its flags, and the servers and files that they lead to. */
final class Invocation implements AutoCloseable {
  private static final Duration PD_PATIENCE = Duration.ofSeconds(10);

  final ParsedFlags given;
  final Terminal terminal;
  final Waiter waiter;
  final UnrecordedFeeds unrecorded = new UnrecordedFeeds(this);

  private final RecordLock lock = new RecordLock();
  private final @Nullable String flinkAddress;
  private final @Nullable String recordsUri;
  private final Map<String, FlinkCluster> flinks = new HashMap<>();
  private final Map<ClusterAccess, TikvCluster> clusters = new HashMap<>();
  private @Nullable RecordStore store;

  Invocation(ParsedFlags given, Map<String, String> environment, Terminal terminal) {
    this.given = given;
    this.terminal = terminal;
    waiter = new Waiter(terminal, duration(Flag.TIMEOUT, Duration.ofMinutes(2)));
    flinkAddress = place(Flag.FLINK, environment.get("TIDELINE_FLINK"));
    recordsUri = place(Flag.RECORDS, environment.get("TIDELINE_RECORDS"));
  }

  Duration duration(Flag flag, Duration fallback) {
    try {
      Duration length = given.has(flag) ? GoDuration.parse(given.required(flag)) : fallback;
      if (length.toSeconds() >= 1) {
        return length;
      }
    } catch (IllegalArgumentException e) {
      throw badDuration(flag);
    }
    throw badDuration(flag);
  }

  boolean hasFlink() {
    return flinkAddress != null;
  }

  FlinkCluster flink() {
    if (flinkAddress == null) {
      throw Exit.BAD_INPUT.because(
          "--flink is missing. Give Flink's REST address, or set TIDELINE_FLINK.");
    }
    return flinkAt(flinkAddress);
  }

  /** A JobManager's address can change, so {@code --flink} is asked before the recorded one. */
  FlinkJob jobOf(FeedRecord record) throws InterruptedException {
    String id = record.run().jobId();
    if (hasFlink()
        && !flink().url().equals(record.flink())
        && (flink().job(id).phase() != FlinkJob.Phase.UNKNOWN || !answers(record.flink()))) {
      return flink().job(id).startingFrom(record.run().restoredFrom());
    }
    return flinkAt(record.flink()).job(id).startingFrom(record.run().restoredFrom());
  }

  /** Null if there is nowhere to keep records. */
  @Nullable RecordStore storeIfAny() throws IOException, InterruptedException {
    if (store == null && recordsUri != null) {
      store = new RecordStore(recordsUri, lock);
    } else if (store == null && hasFlink()) {
      String checkpoints =
          Configuration.fromMap(flink().settings()).get(CheckpointingOptions.CHECKPOINTS_DIRECTORY);
      store = checkpoints == null ? null : new RecordStore(checkpoints + "/tideline", lock);
    }
    return store;
  }

  RecordStore store() throws IOException, InterruptedException {
    RecordStore found = storeIfAny();
    if (found == null) {
      throw Exit.BAD_INPUT.because(
          "Flink at %s has no %s to keep feed records in. Give --records a directory that this machine and the cluster share."
              .formatted(flink().url(), CheckpointingOptions.CHECKPOINTS_DIRECTORY.key()));
    }
    return found;
  }

  @Nullable FeedRecord recordIfAny(String id) throws IOException, InterruptedException {
    RecordStore found = storeIfAny();
    return found == null ? null : found.read(id);
  }

  FeedRecord record(String id) throws IOException, InterruptedException {
    FeedRecord record = store().read(id);
    if (record == null) {
      throw Exit.NOT_FOUND.because(
          "Feed %s has no record in %s. See tideline list; a job submitted with Flink's own tools is stopped and restored with them."
              .formatted(id, store().location()));
    }
    return record;
  }

  TikvCluster cluster(ParsedFlags flags) {
    return clusters.computeIfAbsent(
        ClusterFlags.parse(flags), access -> new TikvCluster(access, PD_PATIENCE));
  }

  /** By {@code --pd} if that is given, else by the record; null if there is neither. */
  @Nullable TikvCluster clusterIfAny(@Nullable FeedRecord record) {
    return given.has(Flag.PD)
        ? cluster(given)
        : record == null ? null : cluster(record.settings().asGiven());
  }

  void confirm(String question) throws IOException {
    if (!given.has(Flag.NO_CONFIRM)) {
      terminal.confirm(question);
    }
  }

  /** Prints a command's result: a sentence, or with {@code --json} its facts. */
  void report(String sentence, Map<String, ?> facts) {
    if (given.has(Flag.JSON)) {
      terminal.json(new TreeMap<>(facts));
    } else {
      terminal.say(sentence);
    }
  }

  @Override
  public void close() {
    lock.close();
    clusters.values().forEach(TikvCluster::close);
  }

  private boolean answers(String address) throws InterruptedException {
    try {
      flinkAt(address).overview();
      return true;
    } catch (CommandException e) {
      terminal.warn(
          "The feed's last job was submitted to %s, which does not answer. Going by --flink."
              .formatted(address));
      return false;
    }
  }

  FlinkCluster flinkAt(String address) {
    return flinks.computeIfAbsent(address, unused -> new FlinkCluster(address, waiter.timeout()));
  }

  private @Nullable String place(Flag flag, @Nullable String fromEnvironment) {
    if (given.has(flag)) {
      return given.required(flag);
    }
    return fromEnvironment == null || fromEnvironment.isBlank() ? null : fromEnvironment;
  }

  private static RuntimeException badDuration(Flag flag) {
    return Exit.BAD_INPUT.because(
        flag + " must be a duration of a second or more, such as 90s or 6h.");
  }
}
