package io.tideline.state.store;

import io.tideline.state.RowBlock;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Knows what is on disk, and cuts logs when that is too much. It notes one block in every so many
 * bytes and lets it stand for them, so its own size does not depend on a backlog's. A log's oldest
 * transaction and the shelves are never dropped, since they would only come again. Thread-safe: a
 * log calls it with its own lock held, so it calls a log with none.
 */
final class DiskBudget {
  private static final Logger LOG = LoggerFactory.getLogger(DiskBudget.class);
  private static final int SAMPLES = 4096;

  private static final class Weight {
    long bytes;
    long rows;
  }

  private final long budget;
  private final Map<TableLog, NavigableMap<Long, Weight>> byLogAndCommitTs = new HashMap<>();
  private final Weight unsampled = new Weight();
  private final AtomicLong rows = new AtomicLong();
  private final AtomicLong cuts = new AtomicLong();
  private final AtomicLong used = new AtomicLong();
  private boolean exceeded;

  DiskBudget(long budget) {
    this.budget = budget;
  }

  long rows() {
    return rows.get();
  }

  long cuts() {
    return cuts.get();
  }

  long used() {
    return used.get();
  }

  /** A compaction rewrites the live rows, so it waits until they are few. For any thread. */
  long toleratedFileBytes() {
    long live = used();
    return live + Math.min(8 * live, budget / 4);
  }

  void onShelved(long bytes) {
    used.addAndGet(bytes);
  }

  synchronized void onSpilled(TableLog log, Spill.Written spilled) {
    unsampled.bytes += spilled.rowBytes();
    unsampled.rows += spilled.rows();
    if (unsampled.bytes >= budget / SAMPLES) {
      Weight sample =
          byLogAndCommitTs
              .computeIfAbsent(log, unused -> new TreeMap<>())
              .computeIfAbsent(spilled.first().commitTs(), unused -> new Weight());
      change(sample, unsampled.bytes, unsampled.rows);
      unsampled.bytes = 0;
      unsampled.rows = 0;
    }
  }

  /** Lets a huge transaction shrink as it is sent. */
  synchronized void onLoaded(TableLog log, RowBlock loaded) {
    NavigableMap<Long, Weight> samples = byLogAndCommitTs.get(log);
    Weight sample = samples == null ? null : samples.get(loaded.first().commitTs());
    if (sample != null) {
      change(
          sample,
          -Math.min(sample.bytes, loaded.rowBytes()),
          -Math.min(sample.rows, loaded.size()));
    }
  }

  synchronized void forgetUpTo(TableLog log, long commitTs) {
    NavigableMap<Long, Weight> samples = byLogAndCommitTs.get(log);
    if (samples != null) {
      forget(samples.headMap(commitTs, true));
      if (samples.isEmpty()) {
        byLogAndCommitTs.remove(log);
      }
    }
  }

  /** Forgets a log's newer half, and returns the ceiling that the log must take for it. */
  synchronized long forgetNewest(TableLog log) {
    NavigableMap<Long, Weight> samples = byLogAndCommitTs.get(log);
    if (samples == null || droppable(samples) == 0) {
      // Its rows were taken after it was chosen.
      return TableLog.NO_CEILING;
    }
    long ceiling = middle(samples);
    forget(samples.tailMap(ceiling, false));
    cuts.incrementAndGet();
    return ceiling;
  }

  /** For the I/O thread. */
  void enforce() {
    for (TableLog log = nextToCut(); log != null; log = nextToCut()) {
      log.cut();
    }
    if (used() > budget && !exceeded) {
      LOG.warn(
          "The event store exceeds event-store-disk ({} bytes): a transaction must be on disk in one piece.",
          budget);
    }
    exceeded = used() > budget;
  }

  /** Rows always get a quarter of the budget, or a huge transaction would starve all others. */
  private synchronized @Nullable TableLog nextToCut() {
    if (used() <= budget
        || byLogAndCommitTs.values().stream().mapToLong(DiskBudget::droppable).sum()
            <= budget / 4) {
      return null;
    }
    return Collections.max(
            byLogAndCommitTs.entrySet(), Comparator.comparingLong(log -> droppable(log.getValue())))
        .getKey();
  }

  /** The commit ts that keeps the oldest transaction and at most half of the rest. */
  private static long middle(NavigableMap<Long, Weight> samples) {
    long room = droppable(samples) / 2;
    long ceiling = samples.firstKey();
    for (Map.Entry<Long, Weight> sample : samples.tailMap(ceiling, false).entrySet()) {
      room -= sample.getValue().bytes;
      if (room < 0) {
        break;
      }
      ceiling = sample.getKey();
    }
    return ceiling;
  }

  private static long droppable(NavigableMap<Long, Weight> samples) {
    return samples.values().stream().skip(1).mapToLong(sample -> sample.bytes).sum();
  }

  private void forget(Map<Long, Weight> samples) {
    samples.values().forEach(sample -> change(sample, -sample.bytes, -sample.rows));
    samples.clear();
  }

  private void change(Weight sample, long moreBytes, long moreRows) {
    sample.bytes += moreBytes;
    sample.rows += moreRows;
    used.addAndGet(moreBytes);
    rows.addAndGet(moreRows);
  }
}
