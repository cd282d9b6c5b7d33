package io.tideline.tikv.feed;

import io.tideline.proto.Cdcpb;
import io.tideline.tikv.Backoff;
import io.tideline.tikv.KeyRange;
import io.tideline.tikv.feed.FeedCounts.ErrorKind;
import io.tideline.tikv.pd.Region;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps one key range covered with registrations while its regions split, merge and move. */
public final class Subscription {
  private static final Logger LOG = LoggerFactory.getLogger(Subscription.class);

  /** Region errors are routine; only a run of them is worth a line in the log. */
  private static final int FAILURES_PER_WARNING = 20;

  final long startTs;
  private final FeedListener listener;

  private final ChangeLogClient feed;
  private final int number;
  private final Parts parts = new Parts();

  private RequestIds requestIds;
  private volatile long resolvedTs;
  private boolean closed;
  private List<CommittedWrite> gathered = new ArrayList<>();
  private long gatheredBytes;
  private volatile Supplier<String> holder = () -> "its subscription is being opened";

  Subscription(ChangeLogClient feed, int number, long startTs, FeedListener listener) {
    this.feed = feed;
    this.number = number;
    this.startTs = startTs;
    this.listener = listener;
    this.resolvedTs = startTs;
    requestIds = new RequestIds(number);
  }

  /** Callable on any thread. The listener may hear a little more before it takes effect. */
  public void close() {
    feed.execute(
        () -> {
          closed = true;
          feed.open.remove(this);
          for (Part part : parts.all()) {
            Registration open = part.registration;
            if (open != null) {
              open.stream.remove(open);
              open.end();
            }
          }
        });
  }

  /**
   * The region, store or lock that held the resolved ts back a second or so ago. It shows no key or
   * value. Callable on any thread.
   */
  public String holder() {
    return holder.get();
  }

  long resolvedTs() {
    return resolvedTs;
  }

  void survey(Consumer<FeedCounts.RegionState> count) {
    parts.all().forEach(part -> count.accept(part.state()));
    Supplier<String> next = Holders.describe(parts.all(), feed.stallLimit);
    // Keep an equal holder: replacing it in every long-lived subscription at each survey would load
    // the JVM's garbage collector.
    if (!next.equals(holder)) {
      holder = next;
    }
  }

  void open(KeyRange range) {
    feed.open.add(this);
    if (feed.open.size() > RequestIds.MOST_UNSHARED) {
      requestIds = feed.sharedRequestIds;
    }
    locate(parts.whole(range, startTs));
  }

  /**
   * Takes a region's writes. Those of one message go to the listener together, since a live
   * region's event has only a few.
   */
  void gather(List<CommittedWrite> writes, long bytes) {
    if (gathered.isEmpty()) {
      feed.gathering.add(this);
    }
    gathered.addAll(writes);
    gatheredBytes += bytes;
    if (gatheredBytes >= Registration.HAND_OVER_BYTES) {
      handOver();
    }
  }

  void handOver() {
    if (!gathered.isEmpty()) {
      List<CommittedWrite> writes = gathered;
      gathered = new ArrayList<>();
      gatheredBytes = 0;
      listener.onWrites(writes);
    }
  }

  boolean advance(Part part, long ts) {
    handOver();
    boolean moved = parts.advance(part, ts);
    if (parts.resolvedTs() > resolvedTs) {
      resolvedTs = parts.resolvedTs();
      listener.onResolved(resolvedTs);
    }
    return moved;
  }

  void onError(Registration failed, Cdcpb.Error error) {
    String kind = RegionErrors.retryableKind(error, failed.region.id());
    feed.counts()
        .count(error.hasServerIsBusy() || error.hasCongested() ? ErrorKind.BUSY : ErrorKind.REGION);
    failed.end();
    if (failed.part.failures == 0 && error.getNotLeader().getLeader().getStoreId() != 0) {
      // The old leader knows its successor before PD does.
      failed.part.failures++;
      feed.locator.at(
          failed.region.ledBy(error.getNotLeader().getLeader()),
          leaders -> register(failed.part, leaders));
    } else {
      retry(failed.part, failed.place() + " gave " + kind);
    }
  }

  void onStreamBroken(Registration failed, String reason) {
    failed.end();
    retry(failed.part, failed.place() + " cannot be reached: " + reason);
  }

  /** Gives up a registration that TiKV still serves, and starts over from its resolved ts. */
  void restart(Registration registration, String reason) {
    LOG.warn("Subscribing to region {} again: {}.", registration.region.id(), reason);
    feed.counts().count(ErrorKind.RESUBSCRIBE);
    registration.stream.remove(registration);
    registration.end();
    retry(registration.part, registration.place() + " was given up because " + reason);
  }

  private void retry(Part part, String reason) {
    part.trouble = reason;
    if (++part.failures % FAILURES_PER_WARNING == 0) {
      LOG.warn("A key range has had no feed for {} tries; last, {}.", part.failures, reason);
    }
    parts.vacate(part);
    feed.schedule(
        () -> {
          Part claimed = closed ? null : parts.claim(part);
          if (claimed != null) {
            locate(claimed);
          }
        },
        Backoff.delayMillis(part.failures));
  }

  private void locate(Part part) {
    feed.locator.covering(part.range, leaders -> register(part, leaders));
  }

  /** The leaders cover a prefix of the part, which may be empty. */
  private void register(Part part, List<RegionLocator.Leader> leaders) {
    if (closed) {
      return;
    }
    Part rest = part;
    for (RegionLocator.Leader leader : leaders) {
      KeyRange covered = rest.range.intersect(leader.region().range());
      if (covered.equals(rest.range)) {
        registerAt(rest, leader);
        return;
      }
      Parts.Halves halves = parts.split(rest, covered.end());
      registerAt(halves.lower(), leader);
      rest = halves.upper();
    }
    retry(rest, feed.locator.problem());
  }

  private void registerAt(Part part, RegionLocator.Leader leader) {
    Region region = leader.region();
    long requestId = requestIds.next(region.id());

    Registration registration =
        new Registration(
            requestId,
            this,
            part,
            region,
            feed.streamTo(leader, number),
            new PendingRows(feed.scratch.get(), feed.allowance, feed.oversized));
    part.registration = registration;
    registration.stream.add(registration);
  }
}
