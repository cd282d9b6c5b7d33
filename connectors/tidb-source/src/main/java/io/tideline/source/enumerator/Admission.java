package io.tideline.source.enumerator;

import io.tideline.core.Failures;
import io.tideline.source.gc.FeedEntry;
import io.tideline.source.gc.SafePointLease;
import io.tideline.source.settings.SourceSettings;
import io.tideline.tikv.TikvException;
import io.tideline.tikv.Tso;
import io.tideline.tikv.cluster.TikvCluster;
import io.tideline.tikv.pd.ClusterVersions;
import io.tideline.tikv.pd.PdClient;
import java.time.Duration;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What every start must pass before anything is read, however its job was submitted. */
final class Admission {
  private static final Logger LOG = LoggerFactory.getLogger(Admission.class);

  private static final Duration WITHDRAWAL_PATIENCE = Duration.ofSeconds(3);

  private Admission() {}

  /** Blocks. The position is protected once this returns. */
  static void admit(EnumeratorState from, SourceSettings settings, PdClient pd) {
    requireSameFeed(from, settings, pd);
    ClusterVersions versions = ClusterVersions.of(pd);
    versions.requireSupported();
    versions.warnings().forEach(LOG::warn);
    SafePointLease lease = SafePointLease.of(settings, pd);
    List<FeedEntry> entries = lease.entries();
    lease.requireNewest(entries);
    if (!from.admitted() && !settings.start().overwrites()) {
      // A checkpoint can precede the admission. Its restore must not be refused by the safe points
      // of the start that took it, or of earlier tries to restore it.
      lease.requireUnused(
          entries.stream().filter(entry -> entry.epoch() < from.firstEpoch()).toList());
    }
    long position = from.globalCheckpoint();
    lease.protectStart(position, settings.limits());
    for (FeedEntry entry : entries) {
      if (entry.kind() == FeedEntry.Kind.POSITION && entry.stored().safePoint() > position) {
        LOG.warn(
            "Feed {} had come further than this start: the changes from {} to at least {} are sent again.",
            settings.feedId(),
            Tso.describe(position),
            Tso.describe(entry.stored().safePoint()));
      }
    }
  }

  /**
   * Removes the safe point of a start that ends without a checkpoint, so that it leaves nothing in
   * PD. If Flink retries the start, {@link #admit} writes it again.
   */
  static void withdraw(SourceSettings settings) {
    try (TikvCluster cluster = new TikvCluster(settings.access(), WITHDRAWAL_PATIENCE)) {
      SafePointLease.of(settings, cluster.pd()).withdrawStart();
    } catch (TikvException e) {
      LOG.warn("The start's safe point is left to expire. {}", e.getMessage());
    }
  }

  private static void requireSameFeed(EnumeratorState from, SourceSettings settings, PdClient pd) {
    if (!from.feedId().equals(settings.feedId())) {
      throw Failures.permanent(
          "The restored state belongs to feed %s. %s"
              .formatted(from.feedId(), settings.remedies().stateOfAnotherFeed(from.feedId())));
    }
    if (from.clusterId() == SourceSettings.UNKNOWN_CLUSTER) {
      throw Failures.permanent(
          "PD did not answer when this job was submitted, and it has no state to go on from. Submit it again once PD is up.");
    }
    long clusterId = pd.clusterId();
    if (clusterId != from.clusterId()) {
      throw Failures.permanent(
          "The feed's position belongs to cluster %1$d, but %3$s leads to cluster %2$d. Correct %3$s, or start a new feed."
              .formatted(from.clusterId(), clusterId, settings.access().names().pd()));
    }
  }
}
