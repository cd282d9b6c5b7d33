package io.tideline.job.cli;

import io.tideline.codec.filter.TableSelection;
import io.tideline.job.cli.terminal.Exit;
import io.tideline.source.gc.FeedEntry;
import io.tideline.source.request.Request;
import io.tideline.source.request.RequestLog;
import io.tideline.source.request.RequestStore;
import io.tideline.tikv.cluster.TikvCluster;
import java.io.IOException;
import java.util.List;

/** Leaves one command's requests in PD, where the feed's job takes them up. */
final class Requests {
  private final Invocation invocation;
  private final FeedStatus feed;
  private final RequestStore store;
  private final long madeTs;

  Requests(Invocation invocation, FeedStatus feed, TikvCluster cluster) {
    if (feed.entry() == null || feed.entry().kind() != FeedEntry.Kind.POSITION) {
      throw Exit.REFUSED.because(
          "Feed %s is unchanged: PD shows no position of it. If it is starting, try again after its first checkpoint; see tideline query."
              .formatted(feed.id()));
    }
    this.invocation = invocation;
    this.feed = feed;
    store = new RequestStore(cluster.pd(), feed.id());
    madeTs = cluster.pd().timestamp();
  }

  /** The tables that the feed has been asked for last, given those of its config file. */
  TableSelection selection(TableSelection configured) {
    RequestLog log = store.read();
    List<String> rules =
        feed.record() != null ? null : log.rulesAt(Long.MAX_VALUE, log.owner().epoch());
    return rules == null ? configured : configured.withRules(rules);
  }

  void submit(List<Request.Ask> asks) {
    store.submit(asks, madeTs);
  }

  /** Returns the ts from which the last of them counts; zero if the feed is not running. */
  long awaitPlaced() throws IOException, InterruptedException {
    if (feed.record() != null && !feed.state().isActive()) {
      return 0;
    }
    if (!invocation.waiter.until("the job to take the request up", () -> placedTs() != 0)) {
      throw Exit.TIMED_OUT.because(
          "The request is stored, and no job has taken it up. The feed's next job will, so do not repeat it. A job takes none if it is of an earlier release, has read to its target ts, or is a SQL or DataStream job.");
    }
    return placedTs();
  }

  /** A request that is gone was placed, and GC has passed it since. */
  private long placedTs() {
    List<Request> own = store.read().madeAt(madeTs);
    return own.isEmpty() ? madeTs : own.get(own.size() - 1).placedTs();
  }
}
