package io.tideline.job;

import io.tideline.codec.CodecException;
import io.tideline.job.config.BadInputException;
import io.tideline.job.config.FeedConfig;
import io.tideline.job.config.FlinkSettings;
import io.tideline.job.config.JobArguments;
import io.tideline.kafka.config.SinkUri;
import io.tideline.kafka.delivery.KafkaSetup;
import io.tideline.kafka.delivery.KafkaSetupException;
import io.tideline.kafka.delivery.KafkaTarget;
import io.tideline.source.FeedSafePoints;
import io.tideline.source.SourceSettings;
import io.tideline.source.enumerator.CatalogScan;
import io.tideline.tikv.TikvCluster;
import io.tideline.tikv.TikvException;
import java.time.Duration;
import java.util.function.Consumer;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** Checks a feed's input against PD and Kafka, protects its start, and hands the job to Flink. */
public final class Submission {
  private static final Duration PD_PATIENCE = Duration.ofSeconds(10);

  private final JobArguments arguments;
  private final Consumer<String> warnings;
  private final FeedConfig config;
  private final SinkUri uri;

  public Submission(JobArguments arguments, Consumer<String> warnings) {
    this.arguments = arguments;
    this.warnings = warnings;
    config =
        arguments.config() == null ? FeedConfig.defaults() : FeedConfig.read(arguments.config());
    try {
      uri = SinkUri.parse(arguments.sinkUri(), config.protocol());
    } catch (IllegalArgumentException e) {
      throw new BadInputException(String.valueOf(e.getMessage()));
    }
    config.notes().forEach(warnings);
    uri.notes().forEach(warnings);
  }

  /**
   * @throws BadInputException if the feed is refused; nothing is then left in PD
   */
  public JobClient submit(StreamExecutionEnvironment env) throws Exception {
    FlinkSettings flink = new FlinkSettings(env.getConfiguration());
    env.configure(flink.completed(uri.transactionTimeout(), warnings));
    try (TikvCluster cluster = new TikvCluster(arguments.pdAddresses(), PD_PATIENCE)) {
      SourceSettings source = sourceSettings(cluster, flink.mayRestore());
      // A restore goes on from its state, and GC may long have passed the old --start-ts.
      return flink.mayRestore()
          ? launch(env, source, false)
          : launchProtected(env, source, cluster);
    } catch (TikvException | KafkaSetupException e) {
      throw refusal(e);
    } catch (CodecException e) {
      throw new BadInputException(
          "TiDB's catalog cannot be read: %s. Report this with the TiDB version."
              .formatted(e.getMessage()));
    }
  }

  /** The start ts is fixed here: a restart before the first checkpoint must not pick a new one. */
  private SourceSettings sourceSettings(TikvCluster cluster, boolean mayRestore) {
    long now = cluster.pd().timestamp();
    return new SourceSettings(
        arguments.feedId(),
        now,
        arguments.pdAddresses(),
        cluster.pd().clusterId(),
        arguments.extent().resolve(now, config.decoding().zone(), mayRestore),
        config.tables(),
        config.gcTtl(),
        config.gcRetention(),
        config.eventStoreBytes(),
        config.snapshotBytesPerSecond());
  }

  private JobClient launchProtected(
      StreamExecutionEnvironment env, SourceSettings source, TikvCluster cluster) throws Exception {
    FeedSafePoints safePoints = new FeedSafePoints(cluster.pd(), source);
    try {
      long position = source.extent().firstPosition();
      safePoints.protectStart(position);
      CatalogScan.warnings(CatalogScan.at(position, cluster, source.tables())).forEach(warnings);
      return launch(env, source, arguments.extent().isInitialByDefault());
    } catch (Throwable failure) {
      // Errors too: the web UI's "Show Plan" ends a program with one.
      try {
        safePoints.releaseStart();
      } catch (TikvException e) {
        warnings.accept(
            "The start's safe point could not be removed, and expires within %d minutes. %s"
                .formatted(FeedSafePoints.START_TTL.toMinutes(), e.getMessage()));
      }
      throw failure;
    }
  }

  private JobClient launch(
      StreamExecutionEnvironment env, SourceSettings source, boolean needsEmptyTopic)
      throws Exception {
    KafkaTarget kafka = new KafkaTarget(uri, source.feedId(), source.epoch());
    KafkaSetup.Topic topic = KafkaSetup.prepare(kafka);
    if (needsEmptyTopic && topic.holdsMessages()) {
      // TiCDC starts from now, and whoever takes over its topic may expect the same.
      throw new BadInputException(
          "Topic %s already holds messages, and a new feed sends every existing row by default. Give --startup initial to do that, or --startup latest for changes only."
              .formatted(uri.topic()));
    }
    FeedGraph.build(env, source, config.decoding(), kafka, topic.partitions());
    return env.executeAsync("Tideline " + source.feedId());
  }

  private static BadInputException refusal(Exception cause) {
    return new BadInputException(String.valueOf(cause.getMessage()));
  }
}
