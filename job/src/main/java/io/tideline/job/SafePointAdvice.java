package io.tideline.job;

import io.tideline.source.gc.FeedEntry;
import io.tideline.source.gc.SafePointLease;
import io.tideline.source.request.RequestStore;
import io.tideline.source.settings.SourceSettings;
import io.tideline.tikv.TikvException;
import io.tideline.tikv.Tso;
import io.tideline.tikv.cluster.TikvCluster;
import io.tideline.tikv.pd.ServiceEntry;
import java.time.Duration;
import java.util.Comparator;
import java.util.Optional;
import org.slf4j.LoggerFactory;

/** Points to the feed's safe point: all up to it is confirmed, and GC keeps all after it. */
record SafePointAdvice(SourceSettings settings) {
  private static final Duration PD_PATIENCE = Duration.ofSeconds(10);

  String text() {
    return fromSafePoint()
        .orElseGet(
            () ->
                "Run `tideline resume -c %s --overwrite-checkpoint-ts TS` with the safe point that `tideline query` shows; the changes after it that did arrive repeat. If existing rows were still being sent, add 1 to it and give --startup initial."
                    .formatted(settings.feedId()));
  }

  private String from(ServiceEntry entry, boolean sliced) {
    long ts = entry.safePoint();
    String changes =
        "--overwrite-checkpoint-ts %d repeats only the changes after %s that did arrive"
            .formatted(ts, Tso.describe(ts));
    // The choice that cannot lose a row comes first. A sliced load leaves its start behind, so the
    // safe point does not tell whether it has ended.
    String choices =
        sliced || (settings.range().sendsExistingRows() && ts < settings.range().startTs())
            ? "--overwrite-checkpoint-ts %d --startup initial repeats every existing row, which may not all have arrived. If you know that they have, %s"
                .formatted(ts + 1, changes)
            : changes;
    return "Run `tideline resume -c %s`, or start the job without a savepoint, before %s: %s. Give --resnapshot for any table that was being sent anew or backfilled."
        .formatted(settings.feedId(), entry.expiresAt(), choices);
  }

  private Optional<String> fromSafePoint() {
    try (TikvCluster cluster = new TikvCluster(settings.access(), PD_PATIENCE)) {
      boolean sliced =
          new RequestStore(cluster.pd(), settings.feedId()).read().owner().sliceSteps() > 0;
      // A restored job may fail before it has replaced the entry of the one before.
      return SafePointLease.of(settings, cluster.pd()).entries().stream()
          .filter(
              entry -> entry.kind() == FeedEntry.Kind.POSITION && entry.epoch() <= settings.epoch())
          .max(Comparator.comparingLong(FeedEntry::epoch))
          .map(entry -> from(entry.stored(), sliced));
    } catch (TikvException e) {
      LoggerFactory.getLogger(SafePointAdvice.class)
          .warn("The safe point cannot be read. {}", e.getMessage());
      return Optional.empty();
    }
  }
}
