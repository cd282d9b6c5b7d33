package io.tideline.e2e.monitoring;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.e2e.Checkout;
import io.tideline.job.config.FeedConfig;
import io.tideline.job.config.FeedOutput;
import io.tideline.job.config.FlinkSettings;
import io.tideline.job.config.JobArguments;
import java.io.IOException;
import java.lang.reflect.Field;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.configuration.BlobServerOptions;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.GlobalConfiguration;
import org.apache.flink.configuration.HeartbeatManagerOptions;
import org.apache.flink.configuration.HighAvailabilityOptions;
import org.apache.flink.configuration.JobManagerOptions;
import org.apache.flink.configuration.MetricOptions;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.configuration.WebOptions;
import org.apache.flink.metrics.prometheus.PrometheusReporterFactory;
import org.apache.flink.runtime.clusterframework.TaskExecutorProcessUtils;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import org.junit.jupiter.api.Test;

class DeployFilesIT {
  private static final String REPORTER = "metrics.reporter.prom.";

  @Test
  void theStandaloneSettingsSuitFlinkAndTheJob() throws Exception {
    assertUsable(
        GlobalConfiguration.loadConfiguration(Checkout.ROOT.resolve("deploy/flink").toString()));
  }

  @Test
  void theKubernetesFeedSuitsFlinkAndTheJob() throws Exception {
    List<JsonNode> documents = kubernetes();
    JsonNode spec = documents.get(1).required("spec");
    Configuration settings = new Configuration();
    for (Map.Entry<String, JsonNode> setting : spec.required("flinkConfiguration").properties()) {
      settings.setString(setting.getKey(), setting.getValue().asText());
    }
    settings.setString(
        TaskManagerOptions.TOTAL_PROCESS_MEMORY.key(),
        spec.requiredAt("/taskManager/resource/memory").asText());
    assertUsable(settings);
    // With last-state, the operator fills in five minutes.
    assertThat(settings.getOptional(CheckpointingOptions.CHECKPOINTING_INTERVAL))
        .hasValue(Duration.ofSeconds(5));

    String toml = documents.get(0).requiredAt("/data/feed.toml").asText();
    assertThat(FeedConfig.parse("feed.toml", toml).notes()).isEmpty();
    List<String> args = new ArrayList<>();
    spec.requiredAt("/job/args").forEach(arg -> args.add(arg.asText()));
    assertThat(args.removeIf(arg -> arg.startsWith("--config="))).isTrue();
    assertThat(JobArguments.parse(args.toArray(String[]::new)).access().tls()).isNotNull();
  }

  @Test
  void theImageIsOfThisRelease() throws IOException {
    String version = Files.readString(Checkout.ROOT.resolve("pom.xml")).split("</?version>", -1)[1];
    assertThat(Checkout.ROOT.resolve("deploy/Dockerfile"))
        .content()
        .contains("ARG VERSION=" + version);
    assertThat(kubernetes().get(1).requiredAt("/spec/image").asText())
        .isEqualTo("tideline:" + version);
  }

  /** Flink's image ends as the user flink, who may not write to /opt. */
  @Test
  void theImageIsBuiltAsRootAndRunsAsFlink() throws IOException {
    String user = "flink";
    for (String line : Files.readAllLines(Checkout.ROOT.resolve("deploy/Dockerfile"))) {
      if (line.startsWith("USER ")) {
        user = line.substring("USER ".length());
      } else if (line.startsWith("RUN ")) {
        assertThat(user).as(line).isEqualTo("root");
      }
    }
    assertThat(user).isEqualTo("flink");
  }

  private static void assertUsable(Configuration settings) throws IllegalAccessException {
    assertThat(settings.keySet()).isSubsetOf(knownKeys());
    assertThat(settings.getString(REPORTER + "factory.class", ""))
        .isEqualTo(PrometheusReporterFactory.class.getName());
    assertThat(
            TaskExecutorProcessUtils.processSpecFromConfig(settings)
                .getTaskHeapSize()
                .getMebiBytes())
        .isGreaterThan(512 * settings.get(TaskManagerOptions.NUM_TASK_SLOTS));
    // A restart that comes before the loss is noticed goes to the dead TaskManager's slots.
    assertThat(
            settings
                .get(HeartbeatManagerOptions.HEARTBEAT_INTERVAL)
                .multipliedBy(
                    settings.get(HeartbeatManagerOptions.HEARTBEAT_RPC_FAILURE_THRESHOLD)))
        .isLessThan(
            settings.get(
                RestartStrategyOptions.RESTART_STRATEGY_EXPONENTIAL_DELAY_INITIAL_BACKOFF));
    List<String> warnings = new ArrayList<>();
    new FlinkSettings(settings)
        .completed(
            FeedOutput.of("kafka://127.0.0.1:1/t?protocol=canal-json", FeedConfig.defaults())
                    .destination()
                ::refusalOfCheckpointGap,
            warnings::add);
    assertThat(warnings).isEmpty();
  }

  /** Flink ignores a key that it does not know. */
  private static Set<String> knownKeys() throws IllegalAccessException {
    Set<String> keys = new HashSet<>(Set.of(REPORTER + "factory.class", REPORTER + "port"));
    for (Class<?> options :
        List.of(
            BlobServerOptions.class,
            CoreOptions.class,
            HeartbeatManagerOptions.class,
            MetricOptions.class,
            RestartStrategyOptions.class,
            CheckpointingOptions.class,
            HighAvailabilityOptions.class,
            JobManagerOptions.class,
            TaskManagerOptions.class,
            WebOptions.class)) {
      for (Field field : options.getFields()) {
        if (field.get(null) instanceof ConfigOption<?> option) {
          keys.add(option.key());
        }
      }
    }
    return keys;
  }

  private static List<JsonNode> kubernetes() throws IOException {
    return new YAMLMapper()
        .readerFor(JsonNode.class)
        .<JsonNode>readValues(Checkout.ROOT.resolve("deploy/kubernetes/feed.yaml").toFile())
        .readAll();
  }
}
