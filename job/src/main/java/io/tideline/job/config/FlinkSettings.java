package io.tideline.job.config;

import io.tideline.core.settings.BadInputException;
import io.tideline.source.lifecycle.Lifecycle;
import io.tideline.source.settings.CheckpointRules;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.DeploymentOptions;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.configuration.ExternalizedCheckpointRetention;
import org.apache.flink.configuration.HighAvailabilityOptions;
import org.apache.flink.configuration.PipelineOptionsInternal;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.configuration.StateBackendOptions;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.core.execution.CheckpointingMode;
import org.jspecify.annotations.Nullable;

/** Fills in what the cluster leaves unset, and refuses what would break a guarantee. */
public final class FlinkSettings {
  private static final Duration DEFAULT_INTERVAL = Duration.ofSeconds(5);

  private static final ConfigOption<ExternalizedCheckpointRetention> RETENTION =
      CheckpointingOptions.EXTERNALIZED_CHECKPOINT_RETENTION;
  private static final ExternalizedCheckpointRetention RETAINED =
      ExternalizedCheckpointRetention.RETAIN_ON_CANCELLATION;

  private final ReadableConfig cluster;

  public FlinkSettings(ReadableConfig cluster) {
    this.cluster = cluster;
  }

  public boolean hasSavepoint() {
    return cluster.getOptional(StateRecoveryOptions.SAVEPOINT_PATH).isPresent();
  }

  /** Also true in application mode with high availability, where a failover reruns the program. */
  public boolean mayRestore() {
    return hasSavepoint()
        || (!cluster.get(HighAvailabilityOptions.HA_MODE).equalsIgnoreCase("none")
            && cluster.getOptional(PipelineOptionsInternal.PIPELINE_FIXED_JOB_ID).isPresent());
  }

  /**
   * The settings to lay over the cluster's.
   *
   * @param refusalOfGap says why checkpoints must not be so far apart, or gives null
   */
  public Configuration completed(
      Function<Duration, @Nullable String> refusalOfGap, Consumer<String> warnings) {
    Configuration job = required();
    if (cluster.get(ExecutionOptions.RUNTIME_MODE) == RuntimeExecutionMode.BATCH) {
      throw refusal(ExecutionOptions.RUNTIME_MODE, "turn checkpoints off", "set it to STREAMING");
    }
    job.set(CheckpointingOptions.CHECKPOINTING_INTERVAL, interval(refusalOfGap));
    completeRestarts(job);
    fill(job, StateBackendOptions.STATE_BACKEND, "rocksdb");
    if (cluster.getOptional(CheckpointingOptions.CHECKPOINTS_DIRECTORY).isPresent()) {
      fill(job, CheckpointingOptions.INCREMENTAL_CHECKPOINTS, true);
    } else {
      warnings.accept(
          "%s is not set, so checkpoints stay in the JobManager's memory and end with the job. Set it for anything but a trial."
              .formatted(CheckpointingOptions.CHECKPOINTS_DIRECTORY.key()));
    }
    job.keySet().stream().filter(key -> !maySet(key)).toList().forEach(job::removeKey);
    if (!maySet(RETENTION.key()) && cluster.get(RETENTION) != RETAINED) {
      warnings.accept(
          "%s is %s, so a feed that is cancelled has only its savepoints to resume from, and an older one repeats rows. Stop it with a savepoint."
              .formatted(RETENTION.key(), cluster.get(RETENTION)));
    }
    return job;
  }

  /** Managed services fail a job that changes a setting, except for those that they list. */
  private boolean maySet(String key) {
    return cluster.get(DeploymentOptions.PROGRAM_CONFIG_ENABLED)
        || cluster.get(DeploymentOptions.PROGRAM_CONFIG_WILDCARDS).contains(key);
  }

  /** The lifecycle's backoff, unless the cluster has chosen another strategy or other numbers. */
  private void completeRestarts(Configuration job) {
    fill(job, RestartStrategyOptions.RESTART_STRATEGY, "exponential-delay");
    fill(
        job,
        RestartStrategyOptions.RESTART_STRATEGY_EXPONENTIAL_DELAY_INITIAL_BACKOFF,
        Lifecycle.FIRST_BACKOFF);
    fill(
        job,
        RestartStrategyOptions.RESTART_STRATEGY_EXPONENTIAL_DELAY_MAX_BACKOFF,
        Lifecycle.LONGEST_BACKOFF);
    fill(
        job,
        RestartStrategyOptions.RESTART_STRATEGY_EXPONENTIAL_DELAY_BACKOFF_MULTIPLIER,
        Lifecycle.BACKOFF_FACTOR);
    fill(
        job,
        RestartStrategyOptions.RESTART_STRATEGY_EXPONENTIAL_DELAY_JITTER_FACTOR,
        Lifecycle.BACKOFF_JITTER);
    fill(
        job,
        RestartStrategyOptions.RESTART_STRATEGY_EXPONENTIAL_DELAY_RESET_BACKOFF_THRESHOLD,
        Lifecycle.LONGEST_BACKOFF);
  }

  private <T> void fill(Configuration job, ConfigOption<T> option, T fallback) {
    job.set(option, cluster.getOptional(option).orElse(fallback));
  }

  private Duration interval(Function<Duration, @Nullable String> refusalOfGap) {
    ConfigOption<Duration> option = CheckpointingOptions.CHECKPOINTING_INTERVAL;
    if (!maySet(option.key()) && cluster.getOptional(option).isEmpty()) {
      throw new BadInputException(
          "A feed needs checkpoints, and this cluster forbids a job to turn them on. Set %s in its configuration, for example to '5 s'."
              .formatted(option.key()));
    }
    Duration interval = cluster.getOptional(option).orElse(DEFAULT_INTERVAL);
    if (interval.isZero()) {
      throw refusal(option, "turn checkpoints off", "remove it");
    }
    Duration longestGap =
        interval.plus(cluster.get(CheckpointingOptions.MIN_PAUSE_BETWEEN_CHECKPOINTS));
    String refusal = refusalOfGap.apply(longestGap);
    if (refusal != null) {
      throw new BadInputException(refusal);
    }
    return interval;
  }

  private Configuration required() {
    try {
      Configuration job = CheckpointRules.require(cluster);
      CheckpointRules.require(
          cluster,
          job,
          CheckpointingOptions.CHECKPOINTING_CONSISTENCY_MODE,
          CheckpointingMode.EXACTLY_ONCE,
          "repeat or lose rows");
      if (maySet(RETENTION.key())) {
        CheckpointRules.require(
            cluster,
            job,
            RETENTION,
            RETAINED,
            "leave a cancelled feed with nothing to resume from");
      }
      return job;
    } catch (IllegalArgumentException e) {
      throw new BadInputException(String.valueOf(e.getMessage()));
    }
  }

  private BadInputException refusal(ConfigOption<?> option, String effect, String remedy) {
    return new BadInputException(
        "Flink's setting %s: %s would %s; %s."
            .formatted(option.key(), cluster.get(option), effect, remedy));
  }
}
