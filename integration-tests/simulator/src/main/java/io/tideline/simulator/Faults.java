package io.tideline.simulator;

import com.google.protobuf.ByteString;
import io.tideline.simulator.core.Hold;
import io.tideline.simulator.core.KeySet;
import io.tideline.simulator.feed.FeedError;
import io.tideline.simulator.feed.Stall;
import io.tideline.simulator.region.Region;
import io.tideline.simulator.tidb.Table;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Things that go wrong. Each has happened when its call returns; a Hold lasts until released. */
public final class Faults {
  private final Parts parts;
  private final RandomFaults random;

  Faults(Parts parts, long seed) {
    this.parts = parts;
    this.random = new RandomFaults(parts, seed);
  }

  /** Makes a row the first of its region. Subscribers get epoch_not_match. */
  public void splitAt(Table table, Object key) {
    run(() -> parts.regions.split(table.recordKey(key)));
  }

  /** Merges a row's region with the one before it, which undoes {@link #splitAt}. */
  public void mergeAt(Table table, Object key) {
    run(() -> parts.regions.mergeWithLeft(parts.regions.containing(table.recordKey(key))));
  }

  /** Merges all regions from the first of these keys to the last, whichever tables they hold. */
  public void merge(KeySet... keys) {
    KeySet all = () -> Stream.of(keys).flatMap(one -> one.ranges().stream()).toList();
    run(
        () -> {
          for (List<Region> spread = parts.regions.overlapping(all);
              spread.size() > 1;
              spread = parts.regions.overlapping(all)) {
            parts.regions.mergeWithLeft(spread.get(spread.size() - 1));
          }
        });
  }

  /** Moves the leader of each region of these keys. Subscribers get not_leader, with a hint. */
  public void moveLeader(KeySet keys) {
    run(() -> parts.regions.overlapping(keys).forEach(region -> parts.moveLeader(region, true)));
  }

  /** Raises conf_ver, which no subscriber notices. */
  public void changePeers(KeySet keys) {
    run(() -> parts.regions.overlapping(keys).forEach(parts.regions::raiseConfVersion));
  }

  /** Ends the subscriptions of these keys with an error, though nothing has changed. */
  public void fail(KeySet keys, FeedError error) {
    run(() -> parts.hub.fail(keys, error));
  }

  /** Fails every feed stream with UNAVAILABLE. */
  public void breakStreams() {
    run(() -> parts.hub.breakStreams(store -> true));
  }

  /** Stops the store that leads the first of these keys. Other stores take over its regions. */
  public Hold stopStoreOf(KeySet keys) {
    return hold(() -> parts.stopStore(parts.regions.overlapping(keys).get(0).leader()));
  }

  /** Refuses the next registrations with server_is_busy. */
  public void busyRegistrations(int count) {
    run(() -> parts.hub.busy.set(count));
  }

  /** Refuses the reads that have a lower {@code busy_threshold_ms}, from now on. */
  public void readsQueueFor(int millis) {
    run(() -> parts.stores.readWaitMillis = millis);
  }

  /** Refuses the next reads and lock calls with server_is_busy. */
  public void busyReads(int count) {
    run(() -> parts.stores.busyReads.set(count));
  }

  /** The next scans that meet a lock report it for the whole page, not in a pair. */
  public void voidScanPagesOnLocks(int count) {
    run(() -> parts.stores.voidedPages.set(count));
  }

  /** As under a stream of async commits, KvScanLock fails for any version from now on. */
  public Hold prewritesInFlight() {
    return hold(
        () -> {
          parts.stores.prewritingSince = parts.simulation.oracle().next();
          return parts.simulation.hold(() -> parts.stores.prewritingSince = 0);
        });
  }

  /** New subscriptions wait for a scan slot, and get nothing meanwhile. */
  public Hold queueScans(KeySet keys) {
    return stall(Stall.SCAN_SLOT, keys);
  }

  /** New subscriptions take their snapshot and get live rows, but none of the scan's. */
  public Hold holdScans(KeySet keys) {
    return stall(Stall.SCAN_ROWS, keys);
  }

  /** Rows flow, but no resolved ts and no error. */
  public Hold silence(KeySet keys) {
    return stall(Stall.RESOLVED_TS, keys);
  }

  /** Rows and resolved ts wait, while other keys' feeds go on. */
  public Hold delay(KeySet keys) {
    return stall(Stall.DELIVERY, keys);
  }

  public void movePdLeader() {
    run(parts.pd::moveLeader);
  }

  /** PD has no leader until the release, and then another one. */
  public Hold pdElection() {
    return hold(parts.pd::holdElection);
  }

  /** Every member fails every call with UNAVAILABLE. */
  public Hold pdOutage() {
    return hold(parts.pd::outage);
  }

  /** Lists a task in PD, as a {@code restore} or {@code lightning} does while it ingests. */
  public Hold importTask(String kind) {
    return hold(
        () -> {
          parts.pd.importTasks.add(kind + "/task");
          return parts.simulation.hold(() -> parts.pd.importTasks.remove(kind + "/task"));
        });
  }

  /** The leader's next unary calls come back with an error in the header, and do nothing. */
  public void pdHeaderErrors(int count) {
    run(() -> parts.pd.headerErrors.set(count));
  }

  /** PD's next region answers show the regions as they are now: call it before changing them. */
  public void staleRegionAnswers(int count) {
    run(() -> parts.pd.answers.freeze(count));
  }

  /** PD's next region answers each lack a region. */
  public void gappedRegionAnswers(int count) {
    run(() -> parts.pd.answers.gapped.set(count));
  }

  /** PD's next region answers each lack a leader. */
  public void leaderlessRegionAnswers(int count) {
    run(() -> parts.pd.answers.leaderless.set(count));
  }

  /** Everything so far lies under the prefix of keyspace 1, as if TiDB had run in that. */
  public void moveIntoKeyspace() {
    run(() -> parts.mvcc.prefixKeys(ByteString.fromHex("78000001")));
  }

  /** Injects one seeded fault that a correct client survives, and describes it. */
  public String injectRandom() {
    synchronized (parts.simulation) {
      return random.inject();
    }
  }

  public Hold injectRandomEvery(Duration period) {
    return parts.simulation.every(period, random::inject);
  }

  /** The random faults so far, for the message of a failed test. */
  public List<String> history() {
    synchronized (parts.simulation) {
      return List.copyOf(random.history);
    }
  }

  private Hold stall(Stall point, KeySet keys) {
    return hold(() -> parts.hub.stall(point, keys));
  }

  private Hold hold(Supplier<Hold> begin) {
    synchronized (parts.simulation) {
      return begin.get();
    }
  }

  private void run(Runnable fault) {
    synchronized (parts.simulation) {
      fault.run();
    }
  }
}
