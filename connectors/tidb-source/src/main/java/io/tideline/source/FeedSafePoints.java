package io.tideline.source;

import io.tideline.tikv.Tso;
import io.tideline.tikv.pd.PdClient;
import io.tideline.tikv.pd.ServiceSafePoint;
import java.time.Duration;

/**
 * A feed's two entries in PD: its own, and a short-lived one that bridges each start. Calls block,
 * and throw {@link io.tideline.tikv.pd.BehindGcException} if GC has passed the position.
 */
public final class FeedSafePoints {
  /** What a start that never gets going holds GC back for. */
  public static final Duration START_TTL = Duration.ofMinutes(10);

  private final SourceSettings settings;
  private final ServiceSafePoint own;
  private final ServiceSafePoint start;

  public FeedSafePoints(PdClient pd, SourceSettings settings) {
    this.settings = settings;
    String id = "tideline-" + settings.feedId();
    own = new ServiceSafePoint(pd, id);
    // A feed id has no dot, so this cannot be another feed's own entry.
    start = new ServiceSafePoint(pd, id + ".start-" + settings.epoch());
  }

  /** Returns where the entry stands. */
  public long protectStart(long position) {
    return start.hold(below(position), position, START_TTL);
  }

  public void releaseAll() {
    own.release();
    start.release();
  }

  public void releaseStart() {
    start.release();
  }

  /**
   * Moves and renews the feed's own entry, and returns where it stands.
   *
   * @param confirmed the position up to which Kafka has committed everything
   * @param restorable the position that the latest checkpoint would be restored at, or a lower one
   */
  public long follow(long confirmed, long restorable) {
    return own.hold(below(confirmed), restorable, settings.gcTtl());
  }

  private long below(long position) {
    return Math.max(0, Tso.minus(position, settings.gcRetention()) - 1);
  }
}
