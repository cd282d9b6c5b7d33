package io.tideline.source.lifecycle;

import io.tideline.source.SourceSettings;
import io.tideline.source.lifecycle.FeedEntry.Kind;
import io.tideline.tikv.TikvException;
import io.tideline.tikv.Tso;
import io.tideline.tikv.pd.PdClient;
import io.tideline.tikv.pd.ServiceEntry;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes a running job's own entry, for as long as the feed is this job's. Calls block. */
final class PositionEntry {
  private final PdClient pd;
  private final SourceSettings settings;
  private final FeedSafePoints safePoints;
  private @Nullable ServiceEntry lastSeen;

  PositionEntry(PdClient pd, SourceSettings settings) {
    this.pd = pd;
    this.settings = settings;
    safePoints = settings.safePoints(pd);
  }

  /** Returns where the entry stands. */
  long store(long confirmed, long restorable, Duration ttl) {
    boolean first = lastSeen == null;
    List<FeedEntry> entries = look();
    long safePoint =
        safePoints.hold(Kind.POSITION, confirmed, restorable, settings.gcRetention(), ttl);
    // Only now: once the lowest entry is gone, PD may refuse its position for good.
    safePoints.release(
        entries,
        entry ->
            entry.kind() == Kind.START
                ? entry.epoch() <= settings.epoch()
                : entry.kind() == Kind.POSITION && entry.epoch() < settings.epoch());
    if (first) {
      look();
    }
    return safePoint;
  }

  /** For a finished feed. A newer start keeps what it holds. */
  void releaseAll() {
    safePoints.releaseOwn();
    List<FeedEntry> entries = safePoints.entries();
    if (entries.stream()
        .noneMatch(entry -> entry.kind() != Kind.KEPT && entry.epoch() > settings.epoch())) {
      safePoints.release(entries, entry -> true);
    }
  }

  private List<FeedEntry> look() {
    List<FeedEntry> entries = safePoints.entries();
    safePoints.requireNewest(entries);
    ServiceEntry own =
        entries.stream()
            .filter(entry -> entry.kind() == Kind.POSITION && entry.epoch() == settings.epoch())
            .map(FeedEntry::stored)
            .findAny()
            .orElse(null);
    // A removal between a look and its write leaves an entry, but a newly created one.
    if (lastSeen != null
        && (own == null || own.createRevision() != lastSeen.createRevision())
        && lastSeen.isLiveAt(Tso.millis(pd.timestamp()))) {
      safePoints.release(Kind.POSITION);
      throw new TikvException.Permanent(
          "Feed %s was removed: its safe point is gone from PD. To go on, restore its last checkpoint before GC passes it."
              .formatted(settings.feedId()));
    }
    lastSeen = own;
    return entries;
  }
}
