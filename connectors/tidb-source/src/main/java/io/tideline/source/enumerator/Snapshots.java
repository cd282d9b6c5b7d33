package io.tideline.source.enumerator;

import io.tideline.codec.catalog.TableDefinition;
import io.tideline.codec.filter.TableSelection;
import io.tideline.codec.schema.TableInfo;
import io.tideline.source.split.FeedSplit;
import io.tideline.source.split.SnapshotId;
import io.tideline.source.split.SnapshotShare;
import io.tideline.source.split.TableSplit;
import io.tideline.source.split.TableSplit.Snapshot;
import io.tideline.source.transport.Messages;
import io.tideline.tikv.KeyRange;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Deals snapshots out to the readers, and tells a name's owner when checkpoints hold all of one.
 * Each start of the readers gets a new instance, which is rebuilt from their restored splits, so it
 * has no state of its own to checkpoint.
 */
final class Snapshots {
  private static final Logger LOG = LoggerFactory.getLogger(Snapshots.class);

  /**
   * Bounds the table definitions in all running shares. A restored reader reports its shares in one
   * message, which must fit an RPC frame.
   */
  private static final long MAX_RUNNING_BYTES = 4 << 20;

  private static final int RANGES_PER_MESSAGE = 2048;

  private static final class Running {
    /** The readers that have a share, and have not reported it as checkpointed. */
    final Set<Integer> holders = new HashSet<>();

    long bytes;
  }

  private final Readers readers;
  private final Map<SnapshotId, Running> running = new HashMap<>();

  /**
   * The snapshots that were begun. An owner asks at every checkpoint until it has the answer, and a
   * repeated request must not send the rows twice.
   */
  private final Set<SnapshotId> admitted = new HashSet<>();

  private final LoadMeter meter = new LoadMeter(InstantSource.system());

  /** How many running snapshots each reader has a share of. A reader with none is absent. */
  private final Map<Integer, Integer> sharesHeld = new HashMap<>();

  private int scannersAnnounced;
  private long runningBytes;
  private int nextReader;

  Snapshots(Readers readers) {
    this.readers = readers;
  }

  /**
   * Deals the restored shares out anew, and returns the restored table splits. A running snapshot
   * with no share left is done.
   *
   * @param isCaptured whether a name is captured at the global checkpoint. A table that has lost
   *     its key is, although {@code selection} would refuse it
   */
  List<TableSplit> resume(
      List<FeedSplit> restored, TableSelection selection, Predicate<String> isCaptured) {
    Set<String> abandoned = new HashSet<>();
    for (FeedSplit split : restored) {
      if (split instanceof SnapshotShare share) {
        TableDefinition table = share.definition();
        if (isCaptured.test(share.id().name())
            || selection.captures(table.database(), TableInfo.parse(table.json()))) {
          admit(share.id(), table);
          deal(share);
        } else {
          abandoned.add(share.id().name());
        }
      }
    }
    List<TableSplit> tables = new ArrayList<>();
    for (FeedSplit split : restored) {
      if (split instanceof TableSplit table) {
        boolean over =
            table.snapshot() == Snapshot.RUNNING
                && !running.containsKey(new SnapshotId(table.name(), table.snapshotPoint()));
        // The shares of a table that the filter now leaves out were dropped unread. Its snapshot
        // is wanted again, in case a later filter takes the table back.
        tables.add(
            over
                ? table.with(abandoned.contains(table.name()) ? Snapshot.WANTED : Snapshot.DONE)
                : table);
      }
    }
    return tables;
  }

  /**
   * Notes an owner's request, and returns whether to begin it: not if it was begun, or while too
   * many run. The owner of one that does not fit asks again at its next checkpoint.
   */
  boolean onWanted(SnapshotId id) {
    if (admitted.contains(id)) {
      return false;
    }
    meter.onOwed(id);
    return runningBytes < MAX_RUNNING_BYTES;
  }

  LoadMeter meter() {
    return meter;
  }

  /** Counts a snapshot as begun, and against the bound, while its regions are still looked up. */
  void admit(SnapshotId id, TableDefinition table) {
    if (admitted.add(id)) {
      charge(running.computeIfAbsent(id, unused -> new Running()), table);
    }
  }

  void begin(SnapshotShare whole) {
    LOG.info("Reading the rows of {} in {} region(s).", whole.id().name(), whole.ranges().size());
    readers.sendToOwner(
        whole.id().name(), new Messages.SnapshotMoved(whole.id(), Snapshot.RUNNING));
    deal(whole);
  }

  void onFinished(int subtask, SnapshotId id) {
    Running snapshot = running.get(id);
    if (snapshot == null || !snapshot.holders.remove(subtask)) {
      return;
    }
    sharesHeld.computeIfPresent(subtask, (unused, held) -> held == 1 ? null : held - 1);
    announceScanners();
    if (snapshot.holders.isEmpty()) {
      meter.onFinished(id);
      LOG.info("The rows of {} are read.", id.name());
      running.remove(id);
      runningBytes -= snapshot.bytes;
      readers.sendToOwner(id.name(), new Messages.SnapshotMoved(id, Snapshot.DONE));
    }
  }

  void forgetUpTo(long globalCheckpoint) {
    admitted.removeIf(id -> id.ts() <= globalCheckpoint);
  }

  private void deal(SnapshotShare share) {
    Map<Integer, List<KeyRange>> hands = new HashMap<>();
    for (KeyRange range : share.ranges()) {
      nextReader = (nextReader + 1) % readers.count();
      hands.computeIfAbsent(nextReader, unused -> new ArrayList<>()).add(range);
    }
    Running snapshot = running.computeIfAbsent(share.id(), unused -> new Running());
    for (int subtask : hands.keySet()) {
      if (snapshot.holders.add(subtask)) {
        sharesHeld.merge(subtask, 1, Integer::sum);
        if (snapshot.holders.size() > 1) {
          charge(snapshot, share.definition());
        }
      }
    }
    announceScanners();
    meter.onDealt(share.id(), share.ranges().size());
    hands.forEach(
        (subtask, ranges) -> {
          for (int from = 0; from < ranges.size(); from += RANGES_PER_MESSAGE) {
            List<KeyRange> piece =
                List.copyOf(
                    ranges.subList(from, Math.min(ranges.size(), from + RANGES_PER_MESSAGE)));
            readers.send(
                subtask,
                new Messages.Splits(
                    List.of(new SnapshotShare(share.id(), share.definition(), piece))));
          }
        });
  }

  private void announceScanners() {
    if (!sharesHeld.isEmpty() && sharesHeld.size() != scannersAnnounced) {
      scannersAnnounced = sharesHeld.size();
      readers.sendToAll(new Messages.Scanners(scannersAnnounced));
    }
  }

  private void charge(Running snapshot, TableDefinition table) {
    snapshot.bytes += table.jsonLength();
    runningBytes += table.jsonLength();
  }
}
