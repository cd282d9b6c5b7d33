package io.tideline.tikv.feed;

import io.tideline.tikv.KeyRange;
import io.tideline.tikv.TikvException;
import io.tideline.tikv.pd.PdClient;
import io.tideline.tikv.pd.Region;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Asks PD where regions are, on a thread of its own, and answers on the event thread. */
final class RegionLocator {
  private static final Logger LOG = LoggerFactory.getLogger(RegionLocator.class);

  private static final String NO_LEADER = "PD lists no leader for one of its regions";

  record Leader(Region region, String address) {}

  private record Lookup(KeyRange range, Consumer<List<Leader>> answer) {}

  private final Queue<Lookup> waiting = new ConcurrentLinkedQueue<>();
  private final PdClient pd;
  private final Executor lookupThread;
  private final Executor eventThread;
  private final FeedCounts counts;
  private volatile String problem = NO_LEADER;

  RegionLocator(PdClient pd, FeedCounts counts, Executor lookupThread, Executor eventThread) {
    this.counts = counts;
    this.pd = pd;
    this.lookupThread = lookupThread;
    this.eventThread = eventThread;
  }

  void covering(KeyRange range, Consumer<List<Leader>> answer) {
    waiting.add(new Lookup(range, answer));
    lookupThread.execute(this::lookUpWaiting);
  }

  void at(Region region, Consumer<List<Leader>> answer) {
    lookupThread.execute(() -> lookUp(() -> List.of(region), answer));
  }

  /** Why the last lookup found nothing. */
  String problem() {
    return problem;
  }

  private void lookUpWaiting() {
    List<Lookup> lookups = new ArrayList<>();
    while (!waiting.isEmpty() && lookups.size() < RegionPages.MOST_REGIONS) {
      lookups.add(waiting.remove());
    }
    if (lookups.isEmpty()) {
      return;
    }
    lookups.sort(Comparator.comparing(lookup -> lookup.range.start(), KeyRange.ORDER));
    RegionPages pages =
        new RegionPages(
            pd::regions,
            lookups.stream().map(lookup -> lookup.range.end()).max(KeyRange.ORDER).orElseThrow());
    lookups.forEach(lookup -> lookUp(() -> pages.covering(lookup.range), lookup.answer));
  }

  private void lookUp(Supplier<List<Region>> regions, Consumer<List<Leader>> answer) {
    List<Leader> leaders = leadersOf(regions);
    eventThread.execute(() -> answer.accept(leaders));
  }

  private List<Leader> leadersOf(Supplier<List<Region>> regions) {
    try {
      List<Leader> leaders =
          regions.get().stream()
              .map(region -> new Leader(region, pd.storeAddress(region.leader().getStoreId())))
              .toList();
      problem = NO_LEADER;
      return leaders;
    } catch (TikvException.Permanent e) {
      throw e;
    } catch (TikvException e) {
      LOG.warn("Regions cannot be located; retrying. {}", e.getMessage());
      counts.count(FeedCounts.ErrorKind.PD);
      problem = String.valueOf(e.getMessage());
      return List.of();
    }
  }
}
