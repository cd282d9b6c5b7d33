package io.tideline.source.enumerator;

import io.tideline.codec.catalog.TableDefinition;
import io.tideline.source.event.LoadProgress;
import io.tideline.source.split.FeedSplit;
import io.tideline.source.split.KeySpans;
import io.tideline.source.split.Need;
import io.tideline.source.split.Owed;
import io.tideline.source.split.SnapshotId;
import io.tideline.source.split.SnapshotShare;
import io.tideline.source.split.TableLoad;
import io.tideline.source.split.TableSplit;
import io.tideline.source.split.TableSplit.Snapshot;
import io.tideline.source.transport.Messages;
import io.tideline.tikv.KeyRange;
import io.tideline.tikv.Tso;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs the slices that names wait for: deals their ranges out, takes back what is unread when their
 * time is up, and tells a name's owner when checkpoints hold all of one. Each start of the readers
 * gets a new instance, which is rebuilt from their restored splits.
 *
 * <p>Ranges move between a name's split and the readers' shares in messages of one call, so each
 * checkpoint has every unread key once.
 */
final class Snapshots {
  private static final Logger LOG = LoggerFactory.getLogger(Snapshots.class);

  /** Bounds the table definitions in all shares, which each checkpoint stores. */
  private static final long MAX_RUNNING_BYTES = 4 << 20;

  /** What the first window takes a region to hold. */
  private static final long REGION_BYTES = 128 << 20;

  /** What slices need of the enumerator. */
  interface Host {
    /** Of a name that stands at the slice's point. */
    TableDefinition definitionOf(SnapshotId id);

    /** Whether a later slice could follow this one, as far as the catalog is known. */
    boolean mayEndEarly(SnapshotId id);

    /** Answers on the coordinator thread, unless the readers restart first. */
    void findRegions(TableDefinition table, Consumer<List<KeyRange>> answer);

    /** A table that lacks rows has come further, in a way that depends on the clock. */
    void onStep();
  }

  private record Waiting(Need.Rows need, long dueMillis) {}

  private final Readers readers;
  private final Host host;
  private final Shares shares;
  private final InstantSource clock;
  private final Duration length;
  private final long endTs;
  private final LoadMeter meter;
  private final Map<SnapshotId, RunningSlice> running = new HashMap<>();
  private final Map<String, Waiting> waiting = new LinkedHashMap<>();
  private long runningBytes;

  Snapshots(
      Readers readers, Host host, long rate, Duration length, long endTs, InstantSource clock) {
    this.readers = readers;
    this.host = host;
    this.length = length;
    this.endTs = endTs;
    this.clock = clock;
    shares = new Shares(readers, rate);
    meter = new LoadMeter(clock);
  }

  /**
   * Deals the restored shares out anew, and returns the restored table splits.
   *
   * @param isCaptured whether the feed still has a share's table
   */
  List<TableSplit> resume(List<FeedSplit> restored, Predicate<SnapshotShare> isCaptured) {
    Map<String, List<SnapshotShare>> left = new HashMap<>();
    for (FeedSplit split : restored) {
      if (split instanceof SnapshotShare share) {
        left.computeIfAbsent(share.id().name(), name -> new ArrayList<>()).add(share);
      }
    }
    List<TableSplit> tables = new ArrayList<>();
    for (FeedSplit split : restored) {
      if (split instanceof TableSplit table) {
        tables.add(
            table.snapshot() == Snapshot.RUNNING
                ? resume(table, left.getOrDefault(table.name(), List.of()), isCaptured)
                : table);
      }
    }
    return tables;
  }

  LoadProgress progress() {
    return meter.progress();
  }

  /** Whether the name has said that it has rows to read, and has not read them all. */
  boolean owes(String name) {
    return meter.owes(name);
  }

  /** Whether a further slice would begin at once. */
  boolean hasRoom() {
    return runningBytes < MAX_RUNNING_BYTES;
  }

  void setRate(long bytesPerSecond) {
    shares.setRate(bytesPerSecond);
  }

  void onNeed(Need need) {
    if (need instanceof Need.Nothing) {
      meter.onFinished(need.name());
      return;
    }
    meter.onOwed(need.name());
    if (need instanceof Need.Rows rows) {
      waiting.put(rows.name(), new Waiting(rows, dueMillis(rows.id())));
      beginWaiting();
    }
  }

  void onReport(int subtask, Messages.ReaderCheckpointed report) {
    Set<RunningSlice> touched = new LinkedHashSet<>();
    report
        .scanned()
        .forEach(
            (id, scanned) -> {
              RunningSlice slice = Objects.requireNonNull(running.get(id));
              touched.add(slice);
              meter.onScanned(id.name(), scanned);
              if (slice.onScanned(subtask, scanned)) {
                shares.onShareDone(subtask);
              }
            });
    for (SnapshotId id : report.loads().allDealt()) {
      RunningSlice slice = running.get(id);
      if (slice != null) {
        slice.allDealtStored = true;
        touched.add(slice);
      }
    }
    touched.forEach(this::advance);
    beginWaiting();
    if (subtask == 0) {
      List.copyOf(running.values()).forEach(this::advance);
      skipOverdue();
    }
  }

  void onGivenBack(int subtask, Messages.GivenBack given) {
    RunningSlice slice = Objects.requireNonNull(running.get(given.id()));
    slice.unread = slice.unread.plus(given.ranges());
    readers.send(subtask, new Messages.TakenBack(slice.id));
    tellOwner(slice, Snapshot.RUNNING);
  }

  private TableSplit resume(
      TableSplit table, List<SnapshotShare> left, Predicate<SnapshotShare> isCaptured) {
    TableLoad load = table.load();
    if (left.isEmpty()) {
      return table.with(load.isAllDealt() ? Snapshot.DONE : Snapshot.WANTED);
    }
    SnapshotShare first = left.get(0);
    if (!isCaptured.test(first)) {
      // The shares are dropped unread. The slice is wanted again, in case a later filter takes the
      // table back.
      return table.with(Snapshot.WANTED).with(load.withSliceUndone());
    }
    Owed owed = Objects.requireNonNullElse(load.owed(), Owed.missing(KeySpans.NONE));
    RunningSlice slice = begin(first.id(), first.definition(), owed, dueMillis(first.id()));
    slice.closed = load.closed();
    left.forEach(share -> shares.deal(slice, share.ranges(), true));
    findRegions(slice);
    return table;
  }

  /** A slice whose ts is old when it begins still gets half its time, or no load might end. */
  private long dueMillis(SnapshotId id) {
    return Math.max(
        Tso.millis(id.ts()) + length.toMillis(), clock.millis() + length.toMillis() / 2);
  }

  private void beginWaiting() {
    for (Iterator<Waiting> all = waiting.values().iterator(); all.hasNext() && hasRoom(); ) {
      Waiting next = all.next();
      all.remove();
      findRegions(begin(next));
    }
  }

  /** A table that has found no room reads nothing this time, so that it holds GC no longer. */
  private void skipOverdue() {
    for (Iterator<Waiting> all = waiting.values().iterator(); all.hasNext(); ) {
      Waiting next = all.next();
      if (clock.millis() >= next.dueMillis && host.mayEndEarly(next.need.id())) {
        all.remove();
        close(begin(next));
      }
    }
  }

  private RunningSlice begin(Waiting next) {
    SnapshotId id = next.need.id();
    return begin(id, host.definitionOf(id), next.need.owed(), next.dueMillis);
  }

  private RunningSlice begin(
      SnapshotId id, TableDefinition table, @Nullable Owed owed, long dueMillis) {
    RunningSlice slice = new RunningSlice(id, table, owed, dueMillis);
    running.put(id, slice);
    runningBytes += table.jsonLength();
    meter.onOwed(id.name());
    return slice;
  }

  private void findRegions(RunningSlice slice) {
    host.findRegions(
        slice.table,
        regions -> {
          if (slice.equals(running.get(slice.id))) {
            int left = slice.onRegions(regions);
            LOG.info(
                "Reading the rows of {} at {}; {} region(s) are left.",
                slice.id.name(),
                slice.id.ts(),
                left);
            meter.onPlanned(slice.id.name(), slice.withholds ? regions.size() : left, left);
            deal(slice);
            tellOwner(slice, Snapshot.RUNNING);
          }
        });
  }

  private void advance(RunningSlice slice) {
    if (slice.isOver()) {
      end(slice);
    } else if (slice.closed || !slice.hasRegions()) {
      return;
    } else if (slice.moved && clock.millis() >= slice.dueMillis && host.mayEndEarly(slice.id)) {
      close(slice);
    } else if (deal(slice)) {
      tellOwner(slice, Snapshot.RUNNING);
    }
  }

  /** Returns whether there was anything to deal. The caller must then tell the owner. */
  private boolean deal(RunningSlice slice) {
    List<KeyRange> ranges = slice.take(slice.id.ts() >= endTs ? Integer.MAX_VALUE : firstWindow());
    shares.deal(slice, ranges, false);
    if (slice.partial && !ranges.isEmpty()) {
      host.onStep();
    }
    return !ranges.isEmpty();
  }

  /** The running slices share what one store gives in a slice's time. */
  private int firstWindow() {
    double regions = shares.baseRate() * length.toSeconds() / REGION_BYTES;
    return (int)
        Math.max(2, Math.max(4 * readers.count(), Math.min(regions, 1024)) / running.size());
  }

  private void close(RunningSlice slice) {
    slice.closed = true;
    tellOwner(slice, Snapshot.RUNNING);
    slice.held.keySet().forEach(subtask -> readers.send(subtask, new Messages.TimeUp(slice.id)));
    if (slice.withholds) {
      host.onStep();
    }
  }

  private void end(RunningSlice slice) {
    running.remove(slice.id);
    runningBytes -= slice.table.jsonLength();
    if (slice.unread.isEmpty()) {
      LOG.info("The rows of {} are read.", slice.id.name());
      meter.onFinished(slice.id.name());
    }
    if (slice.partial) {
      host.onStep();
    }
    tellOwner(slice, Snapshot.DONE);
  }

  private void tellOwner(RunningSlice slice, Snapshot phase) {
    readers.sendToOwner(slice.id.name(), slice.moved(phase));
  }
}
