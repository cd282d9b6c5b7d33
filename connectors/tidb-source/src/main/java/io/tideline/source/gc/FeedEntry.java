package io.tideline.source.gc;

import io.tideline.tikv.Tso;
import io.tideline.tikv.pd.PdClient;
import io.tideline.tikv.pd.ServiceEntry;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A service safe point of Tideline's. Each start has entries of its own, so that an older job
 * cannot move or remove a newer one's.
 *
 * @param epoch of the start that wrote it; zero for an entry named after the feed alone
 */
public record FeedEntry(String feedId, Kind kind, long epoch, ServiceEntry stored) {
  public enum Kind {
    /** Follows the feed's checkpoints. */
    POSITION(""),
    /** Bridges a start, and is short-lived. */
    START("start-"),
    /** Keeps one savepoint restorable. */
    KEPT("keep-");

    private final String tag;

    Kind(String tag) {
      this.tag = tag;
    }

    public String serviceId(String feedId, long epoch) {
      // A feed id has no dot, so no feed's ids begin another's.
      return "tideline-" + feedId + "." + tag + epoch;
    }
  }

  private static final Pattern ID =
      Pattern.compile("tideline-([a-zA-Z0-9-]+)(?:\\.(start-|keep-|)(\\d{1,18}))?");

  /** Those of every start of one feed. Blocks. */
  public static List<FeedEntry> of(PdClient pd, String feedId) {
    return pd.serviceEntries().stream()
        .map(FeedEntry::of)
        .flatMap(Optional::stream)
        .filter(entry -> entry.feedId().equals(feedId))
        .toList();
  }

  /**
   * A ts up to which a feed's destination has everything, and that GC has not passed. Blocks.
   *
   * @param retention how far the feed's safe points stand behind that
   */
  public static long confirmed(PdClient pd, String feedId, Duration retention) {
    return of(pd, feedId).stream()
        .filter(entry -> entry.kind() != Kind.KEPT)
        .mapToLong(entry -> entry.stored().safePoint() + 1 + Tso.of(retention.toMillis(), 0))
        .min()
        .orElseGet(pd::timestamp);
  }

  /** Empty for another service's entry. */
  public static Optional<FeedEntry> of(ServiceEntry stored) {
    Matcher id = ID.matcher(stored.serviceId());
    if (!id.matches()) {
      return Optional.empty();
    }
    for (Kind kind : Kind.values()) {
      if (kind.tag.equals(id.group(2))) {
        return Optional.of(new FeedEntry(id.group(1), kind, Long.parseLong(id.group(3)), stored));
      }
    }
    return Optional.of(new FeedEntry(id.group(1), Kind.POSITION, 0, stored));
  }
}
