package io.tideline.source.settings;

import io.tideline.codec.catalog.ReloadRule;
import io.tideline.codec.filter.TableSelection;
import io.tideline.core.Failures;
import io.tideline.core.Remedies;
import io.tideline.core.RunListener;
import io.tideline.tikv.ClusterAccess;
import io.tideline.tikv.cluster.TikvCluster;
import java.io.Serializable;
import java.time.Duration;

/**
 * What a feed reads, fixed when its job graph is built.
 *
 * @param epoch PD's time at this submission, which tells it from others of the same feed
 * @param clusterId counts only when no state is restored; {@link #UNKNOWN_CLUSTER} if PD was down
 * @param judgesUpdates whether a value expression needs both rows of an update that is split
 */
public record SourceSettings(
    String feedId,
    long epoch,
    ClusterAccess access,
    long clusterId,
    ReadRange range,
    TableSelection tables,
    Limits limits,
    StartOptions start,
    Remedies remedies,
    RunListener listener,
    ReloadRule reloadRule,
    boolean judgesUpdates,
    Cutting cutting)
    implements Serializable {
  public static final long UNKNOWN_CLUSTER = 0;

  /** Continues "... must be ". */
  public static final String FEED_ID_RULE =
      "up to 128 letters and digits, with single hyphens between them";

  /** How long a running job retries a call. */
  public static final Duration PATIENCE = Duration.ofSeconds(30);

  /** For a destination that can apply every schema change. */
  public SourceSettings(
      String feedId,
      long epoch,
      ClusterAccess access,
      long clusterId,
      ReadRange range,
      TableSelection tables,
      Limits limits,
      StartOptions start,
      Remedies remedies,
      RunListener listener) {
    this(
        feedId,
        epoch,
        access,
        clusterId,
        range,
        tables,
        limits,
        start,
        remedies,
        listener,
        new ReloadRule.Never(),
        false,
        Cutting.OFF);
  }

  /** With what depends on the destination. */
  public SourceSettings with(ReloadRule rule, Cutting cuts) {
    return new SourceSettings(
        feedId,
        epoch,
        access,
        clusterId,
        range,
        tables,
        limits,
        start,
        remedies,
        listener,
        rule,
        judgesUpdates,
        cuts);
  }

  public static boolean isFeedId(String id) {
    return id.length() <= 128 && id.matches("[a-zA-Z0-9]+(-[a-zA-Z0-9]+)*");
  }

  public TikvCluster connect() {
    return new TikvCluster(access, PATIENCE);
  }

  /** What to throw on one of Flink's threads. The listener hears of it if it ends the job. */
  public RuntimeException reported(Throwable failure) {
    return listener.noting(Failures.forFlink(failure, remedies));
  }
}
