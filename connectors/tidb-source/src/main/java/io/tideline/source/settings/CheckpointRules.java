package io.tideline.source.settings;

import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.configuration.StateRecoveryOptions;

/** The settings of Flink's checkpoints that every job with this source needs. */
public final class CheckpointRules {
  private CheckpointRules() {}

  /**
   * Returns the settings with the values that they must have.
   *
   * @throws IllegalArgumentException if the job sets one otherwise
   */
  public static Configuration require(ReadableConfig job) {
    Configuration needed = new Configuration();
    require(
        job,
        needed,
        CheckpointingOptions.ENABLE_UNALIGNED,
        false,
        "let a change overtake its existing row, and let GC pass rows that are not delivered");
    require(
        job,
        needed,
        CheckpointingOptions.MAX_CONCURRENT_CHECKPOINTS,
        1,
        "let GC pass a checkpoint that can be restored");
    require(
        job,
        needed,
        CheckpointingOptions.ENABLE_CHECKPOINTS_AFTER_TASKS_FINISH,
        true,
        "stall the feed once any task has ended");
    require(
        job,
        needed,
        StateRecoveryOptions.APPROXIMATE_LOCAL_RECOVERY,
        false,
        "lose rows at a failure");
    return needed;
  }

  /**
   * Adds one setting to those that are needed.
   *
   * @param otherwise continues "Another value would "
   */
  public static <T> void require(
      ReadableConfig job, Configuration needed, ConfigOption<T> option, T value, String otherwise) {
    if (!job.getOptional(option).orElse(value).equals(value)) {
      throw new IllegalArgumentException(
          "Flink's setting %s: %s would %s; set it to %s for this job."
              .formatted(option.key(), job.get(option), otherwise, value));
    }
    needed.set(option, value);
  }
}
