package io.tideline.source.gc;

import io.tideline.core.Remedies;
import io.tideline.source.gc.FeedEntry.Kind;
import io.tideline.source.request.RequestStore;
import io.tideline.source.settings.Limits;
import io.tideline.source.settings.SourceSettings;
import io.tideline.tikv.TikvException;
import io.tideline.tikv.Tso;
import io.tideline.tikv.pd.BehindGcException;
import io.tideline.tikv.pd.PdClient;
import io.tideline.tikv.pd.ServiceEntry;
import io.tideline.tikv.pd.ServiceSafePoint;
import java.time.Duration;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Writes a feed's service safe points for one of its starts. Nothing else writes them, so their
 * kinds, their lifetimes and the order of the writes are all here. Calls block. One that holds a
 * position throws {@link TikvException.Permanent} if GC has passed it.
 */
public final class SafePointLease {
  /** What a start that never gets going holds GC back for. */
  public static final Duration START_TTL = Duration.ofMinutes(10);

  private final PdClient pd;
  private final String feedId;
  private final long epoch;
  private final Remedies remedies;

  /** The position's entry as {@link #advance} last read it. */
  private @Nullable ServiceEntry lastSeen;

  public SafePointLease(PdClient pd, String feedId, long epoch, Remedies remedies) {
    this.pd = pd;
    this.feedId = feedId;
    this.epoch = epoch;
    this.remedies = remedies;
  }

  public static SafePointLease of(SourceSettings source, PdClient pd) {
    return new SafePointLease(pd, source.feedId(), source.epoch(), source.remedies());
  }

  /** Those of every start of the feed. */
  public List<FeedEntry> entries() {
    return FeedEntry.of(pd, feedId);
  }

  /** Whether this start has come as far as a checkpoint. */
  public boolean holdsPosition() {
    return ownPosition(entries()) != null;
  }

  /** Refuses a start without state while an earlier one still holds history. */
  public void requireUnused(List<FeedEntry> entries) {
    for (FeedEntry entry : entries) {
      if (entry.kind() != Kind.KEPT && entry.epoch() < epoch) {
        throw new TikvException.Permanent(
            "Feed %s exists: it holds GC at %s until %s, and a start without its state would skip or repeat changes. %s"
                .formatted(
                    feedId,
                    Tso.describe(entry.stored().safePoint()),
                    entry.stored().expiresAt(),
                    remedies.feedExists()));
      }
    }
  }

  /** Lets go and throws if a newer start has taken the feed over. */
  public void requireNewest(List<FeedEntry> entries) {
    for (FeedEntry entry : entries) {
      if (entry.kind() == Kind.POSITION && entry.epoch() > epoch) {
        releaseOwn();
        throw new TikvException.Permanent(
            "A newer job of feed %s, started at %s, has taken over from this one. %s"
                .formatted(feedId, Tso.describe(entry.epoch()), remedies.ownFeedId()));
      }
    }
  }

  /** Keeps a start's position readable for {@link #START_TTL}, and returns where GC is held. */
  public long protectStart(long position, Limits limits) {
    return hold(own(Kind.START), below(position, limits), position, START_TTL);
  }

  public void withdrawStart() {
    own(Kind.START).release();
  }

  /**
   * Moves a running job's position, and returns where GC is held. Throws if the feed is no longer
   * this job's.
   *
   * @param confirmed the destination has every change up to here
   * @param restorable what must still be readable, which can be above {@code confirmed}
   */
  long advance(long confirmed, long restorable, Limits limits, Duration ttl) {
    boolean first = lastSeen == null;
    List<FeedEntry> entries = requireOwnership();
    long safePoint = hold(own(Kind.POSITION), below(confirmed, limits), restorable, ttl);
    // The older entries go last: once the lowest is gone, PD may refuse its position for good.
    release(
        entries,
        entry ->
            entry.kind() == Kind.START
                ? entry.epoch() <= epoch
                : entry.kind() == Kind.POSITION && entry.epoch() < epoch);
    if (first) {
      requireOwnership();
    }
    return safePoint;
  }

  /** For a job that was stopped before its first checkpoint: holds its start for gc-ttl. */
  public void pause(long position, Limits limits) {
    hold(own(Kind.POSITION), below(position, limits), position, limits.gcTtl());
    withdrawStart();
  }

  /**
   * Keeps one savepoint restorable, in an entry named after this lease's epoch. Returns where GC is
   * held: at {@code wanted}, or as close above it as PD allows.
   */
  public long keep(long wanted, long needed, Duration ttl) {
    return hold(own(Kind.KEPT), wanted, needed, ttl);
  }

  public void releaseKept() {
    own(Kind.KEPT).release();
  }

  /** Removes this start's position and its protection, and nothing of any other start. */
  public void releaseOwn() {
    own(Kind.POSITION).release();
    withdrawStart();
  }

  /** For a finished feed: removes all its entries, unless a newer start needs them. */
  void finish() {
    releaseOwn();
    List<FeedEntry> entries = entries();
    if (entries.stream().noneMatch(entry -> entry.kind() != Kind.KEPT && entry.epoch() > epoch)) {
      release(entries, entry -> true);
      new RequestStore(pd, feedId).delete();
    }
  }

  /** For a removed feed: removes the entries of every start. Returns whether there were any. */
  public boolean releaseAll() {
    boolean found = false;
    // A job that still runs may write once more before it sees its entry gone, and ends.
    for (List<FeedEntry> left = entries(); !left.isEmpty(); left = entries()) {
      found = true;
      release(left, entry -> true);
    }
    new RequestStore(pd, feedId).delete();
    return found;
  }

  private List<FeedEntry> requireOwnership() {
    List<FeedEntry> entries = entries();
    requireNewest(entries);
    ServiceEntry own = ownPosition(entries);
    // If remove deleted the entry between our read and our write, the write recreated it. The
    // changed create revision reveals that.
    if (lastSeen != null
        && (own == null || own.createRevision() != lastSeen.createRevision())
        && lastSeen.isLiveAt(Tso.millis(pd.timestamp()))) {
      own(Kind.POSITION).release();
      throw new TikvException.Permanent(
          "Feed %s was removed: its safe point is gone from PD. To go on, restore its last checkpoint before GC passes it."
              .formatted(feedId));
    }
    lastSeen = own;
    return entries;
  }

  private @Nullable ServiceEntry ownPosition(List<FeedEntry> entries) {
    return entries.stream()
        .filter(entry -> entry.kind() == Kind.POSITION && entry.epoch() == epoch)
        .map(FeedEntry::stored)
        .findAny()
        .orElse(null);
  }

  private static long below(long position, Limits limits) {
    return Math.max(0, Tso.minus(position, limits.gcRetention()) - 1);
  }

  private long hold(ServiceSafePoint entry, long wanted, long needed, Duration ttl) {
    try {
      return entry.hold(wanted, needed, ttl);
    } catch (BehindGcException e) {
      throw new TikvException.Permanent(e.getMessage() + " " + remedies.behindGc());
    }
  }

  private void release(List<FeedEntry> entries, Predicate<FeedEntry> which) {
    entries.stream()
        .filter(which)
        .forEach(entry -> new ServiceSafePoint(pd, entry.stored().serviceId()).release());
  }

  private ServiceSafePoint own(Kind kind) {
    return new ServiceSafePoint(pd, kind.serviceId(feedId, epoch));
  }
}
