package io.tideline.job.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tideline.core.settings.BadInputException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ExternalizedCheckpointRetention;
import org.apache.flink.configuration.StateBackendOptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FlinkSettingsTest {
  private final List<String> warnings = new ArrayList<>();

  @Test
  void aBareClusterGetsTheDefaultsAndAWarning() {
    Configuration job = complete(Map.of());

    assertThat(job.get(StateBackendOptions.STATE_BACKEND)).isEqualTo("rocksdb");
    assertThat(job.get(CheckpointingOptions.CHECKPOINTING_INTERVAL)).hasSeconds(5);
    assertThat(job.get(CheckpointingOptions.EXTERNALIZED_CHECKPOINT_RETENTION))
        .isEqualTo(ExternalizedCheckpointRetention.RETAIN_ON_CANCELLATION);
    assertThat(warnings).singleElement().asString().contains("execution.checkpointing.dir");
  }

  @Test
  void retriesWaitTenSecondsDoublingToThirty() {
    assertThat(complete(Map.of()).toMap())
        .containsAllEntriesOf(
            Map.of(
                "restart-strategy.type",
                "exponential-delay",
                "restart-strategy.exponential-delay.initial-backoff",
                "10 s",
                "restart-strategy.exponential-delay.backoff-multiplier",
                "2.0",
                "restart-strategy.exponential-delay.max-backoff",
                "30 s",
                "restart-strategy.exponential-delay.jitter-factor",
                "0.1"));
    assertThat(complete(Map.of("restart-strategy.type", "fixed-delay")).toMap())
        .containsEntry("restart-strategy.type", "fixed-delay");
  }

  @Test
  void theClustersOwnChoicesStay() {
    Configuration job =
        complete(
            Map.of(
                "state.backend.type", "hashmap",
                "execution.checkpointing.interval", "1min",
                "state.checkpoints.dir", "file:/checkpoints"));

    assertThat(job.get(StateBackendOptions.STATE_BACKEND)).isEqualTo("hashmap");
    assertThat(job.get(CheckpointingOptions.CHECKPOINTING_INTERVAL)).hasMinutes(1);
    assertThat(job.get(CheckpointingOptions.INCREMENTAL_CHECKPOINTS)).isTrue();
    assertThat(warnings).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "execution.checkpointing.mode, AT_LEAST_ONCE",
    "execution.checkpointing.unaligned.enabled, true",
    "execution.checkpointing.max-concurrent-checkpoints, 2",
    "execution.checkpointing.externalized-checkpoint-retention, DELETE_ON_CANCELLATION",
    "execution.checkpointing.interval, 0s",
    "execution.checkpointing.interval, 15min",
    "execution.state-recovery.approximate-local-recovery, true",
    "execution.runtime-mode, BATCH",
  })
  void whatWouldBreakAGuaranteeIsRefusedByName(String key, String value) {
    assertThatThrownBy(() -> complete(Map.of(key, value)))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining(key);
  }

  @Test
  void aClusterThatForbidsChangesGetsOnlyThoseThatItLists() {
    Configuration job =
        complete(
            Map.of(
                "execution.program-config.enabled", "false",
                "execution.program-config.wildcards", "state.backend.type",
                "execution.checkpointing.interval", "1min",
                "execution.checkpointing.dir", "file:/checkpoints"));

    assertThat(job.toMap()).containsOnly(Map.entry("state.backend.type", "rocksdb"));
    assertThat(warnings).singleElement().asString().contains("Stop it with a savepoint");
  }

  @Test
  void aClusterThatForbidsChangesMustKeepThePromisesItself() {
    assertThatThrownBy(() -> complete(Map.of("execution.program-config.enabled", "false")))
        .hasMessageContaining("Set execution.checkpointing.interval");
    assertThatThrownBy(
            () ->
                complete(
                    Map.of(
                        "execution.program-config.enabled", "false",
                        "execution.checkpointing.interval", "1min",
                        "execution.checkpointing.unaligned.enabled", "true")))
        .hasMessageContaining("unaligned");
  }

  @Test
  void aRestoreIsExpectedWithASavepointOrInAHighlyAvailableApplication() {
    assertThat(settings(Map.of()).mayRestore()).isFalse();
    assertThat(settings(Map.of("high-availability.type", "kubernetes")).mayRestore()).isFalse();
    assertThat(settings(Map.of("execution.state-recovery.path", "file:/s")).mayRestore()).isTrue();
    assertThat(
            settings(
                    Map.of(
                        "high-availability.type", "kubernetes", "$internal.pipeline.job-id", "0"))
                .mayRestore())
        .isTrue();
  }

  private Configuration complete(Map<String, String> cluster) {
    return settings(cluster)
        .completed(
            FeedOutput.of("kafka://127.0.0.1:1/t?protocol=canal-json", FeedConfig.defaults())
                    .destination()
                ::refusalOfCheckpointGap,
            warnings::add);
  }

  private static FlinkSettings settings(Map<String, String> cluster) {
    return new FlinkSettings(Configuration.fromMap(cluster));
  }
}
