package io.tideline.job;

import io.tideline.codec.CodecException;
import io.tideline.codec.catalog.ReloadRule;
import io.tideline.core.destination.Destination;
import io.tideline.core.destination.DestinationException;
import io.tideline.core.destination.DestinationSink;
import io.tideline.core.destination.Feed;
import io.tideline.core.settings.BadInputException;
import io.tideline.job.config.ExpressionReview;
import io.tideline.job.config.FeedConfig;
import io.tideline.job.config.FeedOutput;
import io.tideline.job.config.FlagRemedies;
import io.tideline.job.config.FlinkSettings;
import io.tideline.job.config.JobArguments;
import io.tideline.job.config.RuleReview;
import io.tideline.source.enumerator.CatalogScan;
import io.tideline.source.gc.SafePointLease;
import io.tideline.source.settings.Cutting;
import io.tideline.source.settings.ReadRange;
import io.tideline.source.settings.SourceSettings;
import io.tideline.source.settings.StartOptions;
import io.tideline.tikv.TikvException;
import io.tideline.tikv.Tso;
import io.tideline.tikv.cluster.TikvCluster;
import io.tideline.tikv.pd.ClusterVersions;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.jspecify.annotations.Nullable;

/**
 * Checks a feed's input against PD and its destination, protects its start, and hands it to Flink.
 */
public final class Submission {
  public static final String JOB_NAME_PREFIX = "Tideline ";
  private static final Duration PD_PATIENCE = Duration.ofSeconds(10);

  private final JobArguments arguments;
  private final Consumer<String> warnings;
  private final FeedConfig config;
  private final FeedOutput output;

  public Submission(JobArguments arguments, Consumer<String> warnings) {
    this.arguments = arguments;
    this.warnings = warnings;
    config = arguments.config();
    output = FeedOutput.of(arguments.sinkUri(), config);
    output.notes().forEach(warnings);
  }

  /**
   * @throws BadInputException if the feed is refused; nothing of this start is then left in PD
   */
  public JobClient submit(StreamExecutionEnvironment env) throws Exception {
    config.rules().masks().requireSecrets();
    FlinkSettings flink = new FlinkSettings(env.getConfiguration());
    env.configure(flink.completed(output.destination()::refusalOfCheckpointGap, warnings));
    // The command line fixes the job id too, which otherwise marks application mode.
    boolean mayFailOver = arguments.epoch() == null && flink.mayRestore();
    try (TikvCluster cluster = new TikvCluster(arguments.access(), PD_PATIENCE)) {
      if (flink.hasSavepoint()) {
        return restore(env, cluster, null);
      }
      try {
        return refusing(() -> launchProtected(env, settings(cluster, false, null), cluster));
      } catch (BadInputException refusal) {
        if (!mayFailOver) {
          throw refusal;
        }
        // Only the job learns whether Flink has state for it, so the job has the last word.
        return restore(env, cluster, refusal.getMessage());
      }
    }
  }

  /** A restore goes on from its state, and GC may long have passed the old --start-ts. */
  private JobClient restore(
      StreamExecutionEnvironment env, TikvCluster cluster, @Nullable String refusalWithoutState)
      throws Exception {
    return refusing(
        () ->
            launch(
                env, settingsForRestore(cluster, refusalWithoutState), Destination.Start.RESTORE));
  }

  private static JobClient refusing(Callable<JobClient> launch) throws Exception {
    try {
      return launch.call();
    } catch (TikvException | DestinationException e) {
      throw new BadInputException(String.valueOf(e.getMessage()));
    } catch (CodecException e) {
      throw new BadInputException(
          "TiDB's catalog cannot be read: %s. Report this with the TiDB version."
              .formatted(e.getMessage()));
    }
  }

  /** A failover in application mode must get through an outage of PD. */
  private SourceSettings settingsForRestore(TikvCluster cluster, @Nullable String refusal) {
    if (arguments.range().overwrites()) {
      warnings.accept("--overwrite-checkpoint-ts counts only if no state is restored.");
    }
    try {
      return settings(cluster, true, refusal);
    } catch (TikvException e) {
      if (e instanceof TikvException.Permanent || !arguments.repairs().resnapshots().isEmpty()) {
        throw e;
      }
      warnings.accept(e.getMessage() + " The job will wait for it.");
      return settings(
          Tso.of(System.currentTimeMillis(), 0), SourceSettings.UNKNOWN_CLUSTER, true, refusal);
    }
  }

  private SourceSettings settings(
      TikvCluster cluster, boolean mayRestore, @Nullable String refusal) {
    SourceSettings settings =
        settings(cluster.pd().timestamp(), cluster.pd().clusterId(), mayRestore, refusal);
    ClusterVersions versions = ClusterVersions.of(cluster.pd());
    versions.requireSupported();
    versions.warnings().forEach(warnings);
    checkResnapshots(settings, cluster);
    return settings;
  }

  /** The start ts is fixed here: a restart before the first checkpoint must not pick a new one. */
  private SourceSettings settings(
      long now, long clusterId, boolean mayRestore, @Nullable String refusal) {
    long epoch = Objects.requireNonNullElse(arguments.epoch(), now);
    return new SourceSettings(
        arguments.feedId(),
        epoch,
        arguments.access(),
        clusterId,
        arguments.range().resolve(epoch, config.decoding().zone(), mayRestore),
        config.tables(),
        config.limits(),
        new StartOptions(
            Instant.now(),
            arguments.range().overwrites(),
            config.stuckAfter(),
            arguments.repairs().resnapshots(),
            now,
            arguments.journal().directory() != null,
            refusal),
        FlagRemedies.INSTANCE,
        arguments.journal(),
        new ReloadRule.Never(),
        config.rules().judgesUpdates(),
        Cutting.OFF);
  }

  private void checkResnapshots(SourceSettings source, TikvCluster cluster) {
    List<String> names = source.start().resnapshots();
    if (names.isEmpty()) {
      return;
    }
    long now = source.start().resnapshotFrom();
    if (source.range().startup() == ReadRange.Startup.SNAPSHOT
        || Tso.millis(source.range().targetTs()) <= Tso.millis(now)) {
      throw new BadInputException(
          "--resnapshot reads a table as it is now, and this feed ends before that. Give it a later --target-ts, or none.");
    }
    Set<String> captured = CatalogScan.at(now, cluster, source.tables()).tables().keySet();
    for (String name : names) {
      if (!captured.contains(name)) {
        throw new BadInputException(
            "--resnapshot %s names no table that the feed captures. Check the name and the filter rules. A routed table goes by its target's name."
                .formatted(name));
      }
    }
  }

  private JobClient launchProtected(
      StreamExecutionEnvironment env, SourceSettings source, TikvCluster cluster) throws Exception {
    SafePointLease lease = SafePointLease.of(source, cluster.pd());
    if (!source.start().overwrites()) {
      lease.requireUnused(lease.entries());
    }
    try {
      long position = source.range().firstPosition();
      lease.protectStart(position, source.limits());
      ExpressionReview.of(config, cluster, position).require(warnings);
      if (arguments.epoch() == null) {
        CatalogScan.warnings(CatalogScan.at(position, cluster, source.tables())).forEach(warnings);
        RuleReview.of(config, cluster, position).warnings().forEach(warnings);
      }
      return launch(
          env,
          source,
          arguments.range().isInitialByDefault()
              ? Destination.Start.NEW_WITH_ROWS_BY_DEFAULT
              : Destination.Start.NEW);
    } catch (Throwable failure) {
      // Errors too: the web UI's "Show Plan" ends a program with one.
      try {
        lease.withdrawStart();
      } catch (TikvException e) {
        warnings.accept(
            "The start's safe point could not be removed, and expires within %d minutes. %s"
                .formatted(SafePointLease.START_TTL.toMinutes(), e.getMessage()));
      }
      throw failure;
    }
  }

  private JobClient launch(
      StreamExecutionEnvironment env, SourceSettings source, Destination.Start start)
      throws Exception {
    Destination destination = output.destination();
    Feed feed =
        new Feed(
            source.feedId(),
            source.epoch(),
            config.decoding(),
            new TikvUpstream(source),
            source.listener());
    DestinationSink sink = destination.prepare(feed, start, warnings);
    FeedGraph.build(
        env,
        source.with(sink.reloadRule(), output.cutting(env.getMaxParallelism())),
        arguments.journal(),
        config.rules().skipping(arguments.repairs().skippedTxns()),
        config.filterRules(),
        destination.name(),
        sink);
    return env.executeAsync(JOB_NAME_PREFIX + source.feedId());
  }
}
