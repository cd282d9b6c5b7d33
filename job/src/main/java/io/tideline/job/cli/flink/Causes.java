package io.tideline.job.cli.flink;

import java.util.List;
import java.util.Objects;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Finds the sentence that matters in a stack trace from Flink. */
public final class Causes {
  /** One exception of a chain, with the class that threw it. */
  private record Cause(String type, String message, String thrower) {
    boolean isOurs(boolean passedOn) {
      // A library's exception that we only pass on, or a detail that we wrap, is no sentence.
      return type.startsWith("io.tideline.")
          || (thrower.startsWith("io.tideline.") && !passedOn && message.matches("[A-Z`].*\\."));
    }

    @Override
    public String toString() {
      return type.substring(type.lastIndexOf('.') + 1) + (message.isEmpty() ? "" : ": " + message);
    }
  }

  private static final Pattern HEADER =
      Pattern.compile(
          "(?m)^(?:Caused by: )?((?:[a-z]\\w*\\.)+[A-Z][\\w$]*)(?:: (.*))?$(?:\\R\\s+at (\\S+))?");

  /** Flink's copy of a foreign exception repeats the class name. */
  private static final Pattern REPEATED = Pattern.compile("^(?:(?:[a-z]\\w*\\.)+[A-Z][\\w$]*: )+");

  private static final Pattern LOST_TASK_MANAGER =
      Pattern.compile(
          "TaskManager with id .* (is no longer reachable|timed out)|RecipientUnreachableException"
              + "|RemoteTransportException|The TaskExecutor is shutting down"
              + "|TaskExecutor .* (has no more allocated slots|is shutting down)");

  private static final Pattern READING_STATE =
      Pattern.compile(
          "Checkpoints\\.load(AndValidateCheckpoint|CheckpointMetadata)|resolveCheckpointPointer"
              + "|Could not restore (keyed|operator) state backend");

  private static final Pattern FILE_FAULT =
      Pattern.compile(".*\\.(EOF|FileNotFound|NoSuchFile|StreamCorrupted|UTFDataFormat)Exception");

  private Causes() {}

  public static boolean isRefusal(String trace) {
    return trace.contains("io.tideline.core.settings.BadInputException");
  }

  public static String gist(String trace) {
    return gist(trace, null);
  }

  /**
   * What ended the job for good; else our own innermost message; else the thing that failed.
   *
   * @param restored the checkpoint or savepoint that the job starts from, if that is known
   */
  public static String gist(String trace, @Nullable String restored) {
    List<Cause> chain = HEADER.matcher(trace).results().map(Causes::causeOf).toList();
    if (chain.isEmpty()) {
      return trace.lines().findFirst().orElse("");
    }
    if (trace.contains("OutOfMemoryError: Metaspace")) {
      return "Flink has run out of metaspace. Raise jobmanager.memory.jvm-metaspace.size and taskmanager.memory.jvm-metaspace.size, and restart it.";
    }
    for (int at = chain.size() - 1; at >= 0; at--) {
      Cause cause = chain.get(at);
      boolean endedJob = at > 0 && chain.get(at - 1).type.endsWith(".SuppressRestartsException");
      boolean passedOn = at + 1 < chain.size() && chain.get(at + 1).message.equals(cause.message);
      if (!cause.message.isEmpty() && (endedJob || cause.isOurs(passedOn))) {
        return cause.message;
      }
    }
    Cause root = chain.get(chain.size() - 1);
    if (LOST_TASK_MANAGER.matcher(trace).find()) {
      return "A TaskManager was lost, so see that another has free slots, and its log if this recurs.";
    }
    if (READING_STATE.matcher(trace).find()
        && (FILE_FAULT.matcher(root.type).matches() || trace.contains("unexpected magic number"))) {
      return unreadableState(Objects.requireNonNullElse(restored, "of this start"));
    }
    if (chain.stream().anyMatch(cause -> cause.type.startsWith("org.apache.kafka."))) {
      return "A call to Kafka failed (%s). Check the brokers, and the route to them from the TaskManagers."
          .formatted(root);
    }
    return root.toString();
  }

  public static String unreadableState(String path) {
    return "The checkpoint or savepoint %s cannot be read: a file of it is missing, cut short or damaged. Put it back whole, or resume with --from-savepoint or --overwrite-checkpoint-ts."
        .formatted(path);
  }

  private static Cause causeOf(MatchResult header) {
    return new Cause(
        header.group(1),
        REPEATED.matcher(Objects.requireNonNullElse(header.group(2), "")).replaceFirst(""),
        Objects.requireNonNullElse(header.group(3), ""));
  }
}
