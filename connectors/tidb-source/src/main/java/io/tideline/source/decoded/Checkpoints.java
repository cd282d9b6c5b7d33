package io.tideline.source.decoded;

import io.tideline.source.settings.CheckpointRules;
import java.time.Duration;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** What the source needs of a job that is not ours. Without checkpoints it would never begin. */
@Internal
public final class Checkpoints {
  /** Short, since someone may be waiting for a SELECT, whose first row takes two of them. */
  private static final Duration DEFAULT_INTERVAL = Duration.ofSeconds(1);

  private static final ConfigOption<Duration> INTERVAL =
      CheckpointingOptions.CHECKPOINTING_INTERVAL;

  private Checkpoints() {}

  public static void enable(StreamExecutionEnvironment env) {
    requireSafe(env.getConfiguration());
    if (!env.getCheckpointConfig().isCheckpointingEnabled()) {
      // The planner's stand-in for the environment allows no other way.
      env.getCheckpointConfig().setCheckpointInterval(DEFAULT_INTERVAL.toMillis());
    }
  }

  /** For a caller that cannot change the job's settings. */
  public static void requireEnabled(ReadableConfig job) {
    if (job.getOptional(INTERVAL).isEmpty()) {
      throw new IllegalArgumentException(
          "Tideline needs checkpoints. Set %s in Flink's configuration, for example to 5s."
              .formatted(INTERVAL.key()));
    }
  }

  public static void requireSafe(ReadableConfig job) {
    if (job.get(ExecutionOptions.RUNTIME_MODE) == RuntimeExecutionMode.BATCH) {
      throw new IllegalArgumentException(
          "Only SQL can read TiDB in batch mode. Run in streaming mode; with scan.startup.mode set to snapshot, the job still ends.");
    }

    CheckpointRules.require(job);
  }
}
